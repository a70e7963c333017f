#include "server/observe/call_id.h"

#include <algorithm>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace warpcalc::server {
namespace {

constexpr size_t kLongestId = 128;

// From VERSION-TRACE-PARENT-FLAGS, in hexadecimal; empty if that is not what it is.
std::string_view TraceId(std::string_view traceparent) {
  constexpr std::string_view kShape = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
  const auto fits = [](char shape, char c) {
    return shape == 'x' ? absl::ascii_isxdigit(c) : c == shape;
  };
  if (!std::ranges::equal(kShape, traceparent.substr(0, kShape.size()), fits)) return {};
  const std::string_view trace = traceparent.substr(3, 32);
  return trace.find_first_not_of('0') == std::string_view::npos ? std::string_view() : trace;
}

uint64_t RandomBits() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    return std::mt19937_64(uint64_t{device()} << 32 | device());
  }();
  return generator();
}

}  // namespace

std::string CallId(std::string_view request_id, std::string_view traceparent) {
  if (!request_id.empty() && request_id.size() <= kLongestId &&
      std::ranges::all_of(request_id, absl::ascii_isgraph))
    return std::string(request_id);
  if (const std::string_view trace = TraceId(traceparent); !trace.empty())
    return std::string(trace);
  return absl::StrCat(absl::Hex(RandomBits(), absl::kZeroPad16));
}

}  // namespace warpcalc::server
