#include "gpu/pi/estimate.h"

#include <algorithm>
#include <cmath>

namespace warpcalc::pi {

Estimate EstimateFromHits(uint64_t hits, uint64_t samples) {
  constexpr double kZ = 1.959963984540054;  // the normal distribution's 97.5% point
  const auto n = static_cast<double>(samples);
  const double p = static_cast<double>(hits) / n;
  const double pull = kZ * kZ / n;
  const double centre = (p + pull / 2) / (1 + pull);
  const double half_width = kZ * std::sqrt((p * (1 - p) + pull / 4) / n) / (1 + pull);
  return {.value = 4 * p,
          .low = 4 * std::clamp(centre - half_width, 0.0, p),
          .high = 4 * std::clamp(centre + half_width, p, 1.0)};
}

}  // namespace warpcalc::pi
