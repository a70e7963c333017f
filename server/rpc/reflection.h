// gRPC's reflection protocol, v1 and v1alpha. The library's own service would parse a message of
// any size from anyone, and hold a thread for each open stream.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace warpcalc::server {

inline constexpr const char* kServiceName = "warpcalc.v1.WarpcalcService";

// From the bytes of a ServerReflectionRequest to those of its ServerReflectionResponse.
absl::StatusOr<std::string> Reflect(const std::string& request);

}  // namespace warpcalc::server
