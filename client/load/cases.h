// Calls whose answers can be checked with no help from the server's code.
#pragma once

#include <string>
#include <string_view>

#include "warpcalc/client.h"

namespace warpcalc::load {

bool IsWorkload(std::string_view name);
// Their names in a list, with `between` between them but `before_last` before the last.
std::string WorkloadNames(std::string_view between, std::string_view before_last);

// Makes the call. A wrong answer is DATA_LOSS. Thread-safe.
using Case = std::function<absl::Status(const client::Client&)>;

// `size` is the rows, the items, or thousands of samples. Odd seeds use the streaming call.
Case MakeCase(std::string_view workload, uint64_t size, uint64_t seed);

}  // namespace warpcalc::load
