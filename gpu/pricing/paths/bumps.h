// The copies of a contract that are priced on the same paths, and the differences between them that
// give its Greeks.
#pragma once

#include <array>

#include "gpu/pricing/paths/contract.h"

namespace warpcalc::pricing::paths {

// The Greeks are in the order of pricing::Greeks.
enum Figure : uint8_t { kPrice, kDelta, kGamma, kTheta, kVega, kRho, kFigures };

class Bumps {
 public:
  // The contract itself; four other spots; two earlier days; two volatilities; two rates.
  static constexpr int kCopies = 11;
  using Weights = std::array<double, kCopies>;

  // Paths need wide bumps, so that a digital's or a barrier's differences are not all noise. The
  // spot's differences are of the fourth order to make up for that.
  static constexpr double kForPaths = 1;
  static constexpr double kForFormula = 0.02;
  // The share of a Greek by which differences of that width may be off, where the price is smooth.
  static constexpr double kErrorForPaths = 5e-4;

  Bumps(const Contract& c, double width);

  Contract Copy(Contract c, int copy) const;
  // A figure is the sum of the copies' prices times these.
  // Rough ones are of a lower order, where the copies allow it, and so show the bumps' own error.
  Weights WeightsOf(Figure figure, bool rough = false) const;

 private:
  bool one_sided_ = false;  // for a spot beside a barrier, or beside a lookback's extreme
  double spot_;
  double years_;
  double volatility_;
  double rate_;
};

}  // namespace warpcalc::pricing::paths
