#include "client/cpp/addresses.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace warpcalc::client {

std::vector<std::string> AddressesIn(const std::string& list) {
  if (list.starts_with("ipv4:") || list.starts_with("ipv6:")) return {list};  // gRPC's own lists
  std::vector<std::string> addresses = absl::StrSplit(list, ',', absl::SkipWhitespace());
  for (std::string& address : addresses) absl::StripAsciiWhitespace(&address);
  return addresses;
}

bool IsThisHost(const std::string& address) {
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
