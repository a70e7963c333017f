#pragma once

#include "gpu/pricing/model/option.h"

namespace warpcalc::reference {

struct Estimate {
  double price;
  double uncertainty;
};

// Any option, by implicit finite differences on a stretched grid of forward prices. It shares no
// method with the product, and prices calls as calls. The result is extrapolated from `nodes` and
// half as many, and the uncertainty is its change from the level before.
Estimate SolvePde(const pricing::Option& option, int nodes = 3200);

}  // namespace warpcalc::reference
