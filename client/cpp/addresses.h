// Reads servers' addresses, as a user writes them.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace warpcalc::client {

// Splits a list at its commas, unless it is one of gRPC's own, such as "ipv4:A:1,B:2".
std::vector<std::string> AddressesIn(const std::string& list);
// The address as gRPC wants it, which would read a path's %, ? and # as those of a URI.
absl::StatusOr<std::string> TargetOf(const std::string& address);
// Whether the address can only mean the caller's own host. It looks up no name.
bool IsThisHost(const std::string& address);

}  // namespace warpcalc::client
