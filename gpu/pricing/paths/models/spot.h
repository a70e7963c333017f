// What a payoff sees of a path on one asset. Prices are logarithms in the run's money, and in
// base 2, which is a card's own.
#pragma once

#include "gpu/pricing/paths/timeline.h"

namespace warpcalc::pricing::paths {

template <class Real>
WARPCALC_HD Real LogOf(const Run& run, double price) {
  constexpr double kLeast = 1e-35;  // stands for a price of 0
  return static_cast<Real>(std::log2(std::fmax(price / run.money, kLeast)));
}

template <class Real>
class Spot {
 public:
  struct Terms {
    WARPCALC_HD void Fill(const Run& /*run*/, int /*factor*/) {}
  };

  WARPCALC_HD explicit Spot(const Run& run)
      : now(LogOf<Real>(run, run.contract.option.spot)), unpaid(now) {}

  WARPCALC_HD Real price() const { return Exp2(now); }

  // Over the latest step it went from `start` to `end`, and then dropped by any dividend.
  Real start = 0;
  Real end = 0;
  Real now;
  Real variance = 0;  // of the logarithm over that step
  Real unpaid;        // where it would be if it had paid no dividends

 protected:
  template <bool kMayPay>
  WARPCALC_HD void MoveTo(Real next_unpaid, Real step_variance, Real dividend) {
    start = now;
    variance = step_variance;
    unpaid = next_unpaid;
    now = end = kMayPay ? unpaid + drop_ : unpaid;
    if (kMayPay && dividend > 0) {
      now = Log2(Most(price() - dividend, kTiny<Real>));
      drop_ = now - unpaid;
    }
  }

 private:
  Real drop_ = 0;
};

}  // namespace warpcalc::pricing::paths
