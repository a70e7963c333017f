#include "client/cpp/addresses.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "transport/unix_address.h"

namespace warpcalc::client {

std::vector<std::string> AddressesIn(const std::string& list) {
  if (list.starts_with("ipv4:") || list.starts_with("ipv6:")) return {list};  // gRPC's own lists
  std::vector<std::string> addresses = absl::StrSplit(list, ',', absl::SkipWhitespace());
  for (std::string& address : addresses) absl::StripAsciiWhitespace(&address);
  return addresses;
}

absl::StatusOr<std::string> TargetOf(const std::string& address) {
  if (!transport::IsUnix(address)) return address;
  const absl::StatusOr<std::string> path = transport::SocketPathOf(address);
  if (!path.ok())
    return absl::InvalidArgumentError(absl::StrCat("server: ", path.status().message()));
  std::string target = "unix:";
  for (const unsigned char byte : *path) {
    if (absl::ascii_isalnum(byte) || byte == '/')
      target += static_cast<char>(byte);
    else
      absl::StrAppend(&target, "%", absl::Hex(byte, absl::kZeroPad2));
  }
  return target;
}

bool IsThisHost(const std::string& address) {
  if (transport::IsUnix(address)) return true;
  const std::string lower = absl::AsciiStrToLower(address);
  absl::string_view host = lower;
  for (const char* scheme : {"dns:///", "dns:", "ipv4:", "ipv6:"})
    absl::ConsumePrefix(&host, scheme);
  if (absl::StartsWith(host, "[::1]") || absl::StartsWith(host, "[::]")) return true;
  host = host.substr(0, host.find(':'));
  return host == "localhost" || host == "0.0.0.0" ||
         (absl::StartsWith(host, "127.") &&
          host.find_first_not_of("0123456789.") == absl::string_view::npos);
}

}  // namespace warpcalc::client
