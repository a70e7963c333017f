// A lognormal spot. Its steps are exact, however long they are.
#pragma once

#include "gpu/pricing/paths/models/spot.h"

namespace warpcalc::pricing::paths {

template <class RealType, bool kMayPay>
class BlackScholesPath : public Spot<RealType> {
 public:
  using Real = RealType;
  static constexpr int kMostFactors = 1;
  WARPCALC_HD static int Factors(const Run& /*run*/) { return 1; }

  struct Motion {
    Real centre;  // the logarithm's mean at the step's end
    Real variance;
  };

  WARPCALC_HD static Motion MotionOver(const Run& run, const Interval& interval) {
    const Contract& c = run.contract;
    const double variance = c.option.volatility * c.option.volatility;
    const double drift = c.Growth(interval.to) - variance / 2 * (interval.to + c.lead);
    return {static_cast<Real>(LogOf<double>(run, c.option.spot) + kLog2E * drift),
            static_cast<Real>(kLog2E * kLog2E * variance * interval.years())};
  }

  WARPCALC_HD BlackScholesPath(const Run& run, const Spot<Real>::Terms& /*terms*/)
      : Spot<Real>(run), volatility_(static_cast<Real>(kLog2E * run.contract.option.volatility)) {}

  WARPCALC_HD void Advance(const Step<Real, Motion>& step, const Real* motions) {
    this->template MoveTo<kMayPay>(step.motion.centre + volatility_ * motions[0],
                                   step.motion.variance, step.dividend);
  }

  // What else an exercise rule should know.
  WARPCALC_HD Real hint() const { return 0; }

 private:
  Real volatility_;
};

}  // namespace warpcalc::pricing::paths
