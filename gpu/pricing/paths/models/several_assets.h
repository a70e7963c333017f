// Correlated lognormal spots. A path keeps only their independent Brownian motions, and works out
// the spots when a payoff asks for them.
#pragma once

#include "gpu/pricing/paths/timeline.h"

namespace warpcalc::pricing::paths {

// What does not change along a path. It is in the memory that a team shares.
template <class Real, int kMostAssets>
struct AssetTerms {
  WARPCALC_HD void Fill(const Run& run, int asset) {
    const Asset given = run.contract.AssetAt(asset);
    const auto count = static_cast<int>(run.contract.assets.size());
    holdings[asset] = static_cast<Real>(given.weight * given.spot / run.money);
    drags[asset] =
        static_cast<Real>(given.dividend_yield + given.volatility * given.volatility / 2);
    for (int f = 0; f <= asset; ++f)
      loadings[asset][f] = static_cast<Real>(given.volatility * run.loadings[asset * count + f]);
  }

  Real holdings[kMostAssets];
  Real drags[kMostAssets];
  Real loadings[kMostAssets][kMostAssets];
};

template <class RealType, int kMostAssets>
class SeveralAssetsPath {
 public:
  using Real = RealType;
  using Terms = AssetTerms<Real, kMostAssets>;
  static constexpr int kMostFactors = kMostAssets;
  WARPCALC_HD static int Factors(const Run& run) {
    return static_cast<int>(run.contract.assets.size());
  }

  struct Motion {
    Real years;     // from the valuation to the step's end
    Real interest;  // over those years
  };

  WARPCALC_HD static Motion MotionOver(const Run& run, const Interval& interval) {
    return {static_cast<Real>(interval.to + run.contract.lead),
            static_cast<Real>(run.contract.Interest(interval.to))};
  }

  WARPCALC_HD SeveralAssetsPath(const Run& run, const Terms& terms)
      : terms_(terms), count_(Factors(run)) {}

  WARPCALC_HD void Advance(const Step<Real, Motion>& step, const Real* motions) {
    motion_ = step.motion;
    WARPCALC_UNROLL
    for (int f = 0; f < kMostAssets; ++f) motions_[f] = motions[f];
  }

  // Calls f with each asset's weight times its spot, in the run's money.
  template <class Function>
  WARPCALC_HD void ForEachHolding(Function f) const {
    WARPCALC_UNROLL
    for (int asset = 0; asset < kMostAssets; ++asset) {
      if (asset == count_) break;
      Real growth = motion_.interest - terms_.drags[asset] * motion_.years;
      WARPCALC_UNROLL
      for (int factor = 0; factor <= asset; ++factor)
        growth += terms_.loadings[asset][factor] * motions_[factor];
      f(terms_.holdings[asset] * Exp(growth));
    }
  }

 private:
  const Terms& terms_;
  int count_;
  Motion motion_{};
  Real motions_[kMostAssets] = {};
};

}  // namespace warpcalc::pricing::paths
