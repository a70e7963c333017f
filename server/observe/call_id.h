#pragma once

#include <string>
#include <string_view>

namespace warpcalc::server {

// The header that may bring a call's id, and the trailer that returns it.
inline constexpr const char* kCallIdKey = "x-request-id";

// The caller's request id if it is up to 128 visible ASCII characters, or else the trace id in its
// W3C traceparent, or else a random one. Thread-safe.
std::string CallId(std::string_view request_id, std::string_view traceparent);

}  // namespace warpcalc::server
