// Calls whose answers can be checked with no help from the server's code.
#pragma once

#include <array>
#include <string_view>

#include "warpcalc/client.h"

namespace warpcalc::load {

inline constexpr std::array<std::string_view, 5> kWorkloads = {"price", "implied-vol", "pi", "scan",
                                                               "bigint"};

// Makes the call. A wrong answer is DATA_LOSS. Thread-safe.
using Case = std::function<absl::Status(const client::Client&)>;

// `size` is the rows, the items, or thousands of samples. Odd seeds use the streaming call.
Case MakeCase(std::string_view workload, uint64_t size, uint64_t seed);

}  // namespace warpcalc::load
