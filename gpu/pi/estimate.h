#pragma once

#include <cstdint>
#include <span>

namespace warpcalc::pi {

struct Estimate {
  double value = 0;
  double low = 0;  // the 95% interval
  double high = 0;

  double half_width() const { return (high - low) / 2; }
};

// 4 * hits / samples with Wilson's interval, which stays inside [0, 4] and keeps a width when every
// sample hit or missed. `samples` is at least 1.
Estimate EstimateFromHits(uint64_t hits, uint64_t samples);

struct Tally {
  uint64_t hits = 0;
  uint64_t samples = 0;
};

// The same estimate, with Student's interval from the spread of 32 independent replicates. While
// they are too small to show a spread it is Wilson's, which is wider.
Estimate EstimateFromReplicates(std::span<const Tally, 32> replicates);

}  // namespace warpcalc::pi
