#include "client/cpp/addresses.h"

#include <sys/un.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace warpcalc::client {

std::vector<std::string> AddressesIn(const std::string& list) {
  if (list.starts_with("ipv4:") || list.starts_with("ipv6:")) return {list};  // gRPC's own lists
  std::vector<std::string> addresses = absl::StrSplit(list, ',', absl::SkipWhitespace());
  for (std::string& address : addresses) absl::StripAsciiWhitespace(&address);
  return addresses;
}

bool IsUnix(const std::string& address) { return address.starts_with("unix:"); }

absl::StatusOr<std::string> TargetOf(const std::string& address) {
  constexpr size_t kLongestPath = sizeof(sockaddr_un::sun_path) - 1;
  absl::string_view path = address;
  if (!absl::ConsumePrefix(&path, "unix:")) return address;
  if (absl::StartsWith(path, "///")) path.remove_prefix(2);
  if (path.empty() || absl::StartsWith(path, "//") || path.size() > kLongestPath) {
    return absl::InvalidArgumentError(absl::StrCat(
        "server: got ", address, ", expected unix:PATH, of 1 to ", kLongestPath, " bytes"));
  }
  std::string target = "unix:";
  for (const unsigned char byte : path) {
    if (absl::ascii_isalnum(byte) || byte == '/')
      target += static_cast<char>(byte);
    else
      absl::StrAppend(&target, "%", absl::Hex(byte, absl::kZeroPad2));
  }
  return target;
}

bool IsThisHost(const std::string& address) {
  if (IsUnix(address)) return true;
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
