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

Estimate EstimateFromReplicates(std::span<const Tally, 32> replicates) {
  constexpr double kT = 2.0395134463964077;  // the 97.5% point, with 31 degrees of freedom
  constexpr uint64_t kFewestEach = 16;
  Tally all;
  for (const Tally& tally : replicates) all = {all.hits + tally.hits, all.samples + tally.samples};
  const Estimate pooled = EstimateFromHits(all.hits, all.samples);
  if (all.samples < kFewestEach * replicates.size()) return pooled;

  double squares = 0;
  for (const Tally& tally : replicates) {
    const double off =
        4 * (static_cast<double>(tally.hits) / static_cast<double>(tally.samples)) - pooled.value;
    squares += off * off;
  }
  if (squares == 0) return pooled;
  const double half_width = kT * std::sqrt(squares / (replicates.size() * (replicates.size() - 1)));
  return {pooled.value, pooled.value - half_width, pooled.value + half_width};
}

}  // namespace warpcalc::pi
