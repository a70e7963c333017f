// The address of a Unix socket, as the server's --listen and the C++ client take it.
#pragma once

#include <sys/un.h>

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace warpcalc::transport {

inline bool IsUnix(const std::string& address) { return address.starts_with("unix:"); }

// The path in unix:PATH, or in gRPC's other spelling, unix:///PATH. It may have no comma, since a
// client's list of servers is split there.
inline absl::StatusOr<std::string> SocketPathOf(const std::string& address) {
  constexpr size_t kLongestPath = sizeof(sockaddr_un::sun_path) - 1;
  std::string path = IsUnix(address) ? address.substr(address.find(':') + 1) : "";
  if (path.starts_with("///")) path.erase(0, 2);
  if (path.empty() || path.starts_with("//") || path.size() > kLongestPath ||
      path.find(',') != std::string::npos) {
    return absl::InvalidArgumentError(absl::StrCat(
        "got ", address, ", expected unix:PATH, of 1 to ", kLongestPath, " bytes with no comma"));
  }
  return path;
}

}  // namespace warpcalc::transport
