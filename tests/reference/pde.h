#pragma once

#include <array>
#include <vector>

#include "gpu/pricing/model/option.h"

namespace warpcalc::reference {

struct Estimate {
  double value;
  double uncertainty;
};

// Any option, by implicit finite differences on a stretched grid of forward prices. It shares no
// method with the product, and prices calls as calls. The result is extrapolated from `nodes` and
// half as many, and the uncertainty is its change from the level before.
Estimate SolvePde(const pricing::Option& option, int nodes = 3200);

// Delta, gamma, theta, vega and rho, from the same solver's nodes around the spot and from small
// bumps. The uncertainty is the change from half as many nodes.
using GreekEstimates = std::array<Estimate, 5>;
GreekEstimates SolvePdeForGreeks(const pricing::Option& option, int nodes = 1600);

// The error that docs/pricing.md allows the Greek at that index, whose true value is given.
double BoundOfGreek(size_t index, const pricing::Option& option, double value);

// Those solvers for each option, on every core.
std::vector<Estimate> SolveAll(const std::vector<pricing::Option>& options);
std::vector<GreekEstimates> SolveAllForGreeks(const std::vector<pricing::Option>& options);

// As SolveAll, but in a quarter of the time where half the nodes already show that a price is well
// within `bound` per 100 of strike.
std::vector<Estimate> SolveToJudge(const std::vector<pricing::Option>& options,
                                   const std::vector<double>& prices, double bound);

}  // namespace warpcalc::reference
