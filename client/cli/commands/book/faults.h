// Why the server gave an option no result, in words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "warpcalc/client.h"

namespace warpcalc::cli {

// Empty for a row that is OK.
std::string_view Fault(v1::PriceStatus status, v1::Model model = v1::MODEL_BLACK_SCHOLES);

inline constexpr std::string_view kTargetNotMet = "target not met";

// The same for a simulated row.
std::string_view FaultOfSimulation(v1::PriceStatus status);

// The same for each row of a reply, which answers the request's rows from `first` on. A quote
// outside its bounds is told the bound, which takes one more call.
absl::StatusOr<std::vector<std::string>> Faults(const client::Client& client,
                                                const v1::ImpliedVolRequest& request, int first,
                                                const v1::ImpliedVolResponse& reply);

}  // namespace warpcalc::cli
