// A call or a put on the sum, the worst or the best of several holdings, each a weight times a
// spot. A spread is a sum with a negative weight.
#pragma once

#include "gpu/pricing/paths/payoffs/payoff.h"

namespace warpcalc::pricing::paths {

struct Basket : Payoff {
  static constexpr bool kOnSeveralAssets = true;
  static constexpr bool kHasDates = false;

  static bool IsUnbounded(const Contract& c) {
    return std::ranges::any_of(c.assets, [&](const Asset& a) { return c.sign() * a.weight > 0; });
  }

  // For two assets: Margrabe's for an exchange, and Stulz's for the worst and the best.
  static std::optional<double> Formula(const Contract& c);

  template <class Real>
  class Terms {
   public:
    WARPCALC_HD explicit Terms(const Run& run)
        : strike_(run),
          sums_(run.contract.product == Product::kBasket),
          seeks_(run.contract.product == Product::kWorstOf ? -1 : 1) {}

    // The hint for a sum is the holdings' gross size, which sets a spread's volatility. For the
    // worst or the best, it is the lead over the runner-up.
    template <class Path>
    WARPCALC_HD Offer<Real> OfferOn(const Path& path) const {
      Real sum = 0;
      Real size = 0;
      Real first = Real{-1e30F};
      Real second = first;
      path.ForEachHolding([&](Real holding) {
        sum += holding;
        size += std::fabs(holding);
        second = Most(second, -Most(-first, -seeks_ * holding));
        first = Most(first, seeks_ * holding);
      });
      if (sums_) return {strike_.On(sum), (size - 1) * Inverse(size + 1)};
      const Real lead = first - second;
      const Real typical = std::fabs(first) / 4 + kTiny<Real>;
      return {strike_.On(seeks_ * first), (lead - typical) * Inverse(lead + typical)};
    }

   private:
    Strike<Real> strike_;
    bool sums_;
    Real seeks_;
  };

  template <class Real>
  using Tally = AtExpiry<Terms<Real>>;
};

}  // namespace warpcalc::pricing::paths
