#pragma once

#include <cstdint>

namespace warpcalc::pi {

struct Estimate {
  double value = 0;
  double low = 0;  // the 95% interval
  double high = 0;
};

// 4 * hits / samples with Wilson's interval, which stays inside [0, 4] and keeps a width when every
// sample hit or missed. `samples` is at least 1.
Estimate EstimateFromHits(uint64_t hits, uint64_t samples);

}  // namespace warpcalc::pi
