#pragma once

#include <array>

#include "gpu/pricing/boundary/boundary.h"

namespace warpcalc::pricing {

// A put's exercise boundary, as one core finds it.
struct BoundaryOnCpu {
  explicit BoundaryOnCpu(const Put& put);

  BoundaryPut problem;
  std::array<double, kBoundaryNodes> squares;
};

}  // namespace warpcalc::pricing
