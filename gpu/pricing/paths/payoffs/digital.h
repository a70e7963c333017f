// Pays cash, or the asset itself, if the spot ends beyond the strike.
#pragma once

#include "gpu/pricing/paths/payoffs/payoff.h"

namespace warpcalc::pricing::paths {

struct Digital : Payoff {
  static constexpr bool kHasDates = false;

  WARPCALC_HD static bool PaysCash(const Contract& c) { return c.product == Product::kDigitalCash; }

  static RowStatus Check(const Contract& c) {
    return !PaysCash(c) || (IsPrice(c.cash) && c.cash > 0) ? RowStatus::kOk
                                                           : RowStatus::kInvalidCash;
  }

  static std::optional<double> Formula(const Contract& c) {
    const double centre = std::log(c.forward() / c.option.strike) / c.deviation();
    const double d = centre + (PaysCash(c) ? -c.deviation() : c.deviation()) / 2;
    return c.discount() * (PaysCash(c) ? c.cash : c.forward()) * Normal(c.sign() * d);
  }

  static bool IsUnbounded(const Contract& c) { return c.option.call && !PaysCash(c); }
  static double Jump(const Contract& c) { return PaysCash(c) ? c.cash : c.option.strike; }

  template <class Real>
  class Terms {
   public:
    WARPCALC_HD explicit Terms(const Run& run)
        : sign_(static_cast<Real>(run.contract.sign())),
          level_(LogOf<Real>(run, run.contract.option.strike)),
          cash_(static_cast<Real>(run.contract.cash / run.money)),
          pays_cash_(PaysCash(run.contract)) {}

    WARPCALC_HD Offer<Real> OfferOn(const Spot<Real>& spot) const {
      return {sign_ * (spot.now - level_) <= 0 ? 0 : pays_cash_ ? cash_ : spot.price()};
    }

   private:
    Real sign_;
    Real level_;
    Real cash_;
    bool pays_cash_;
  };

  template <class Real>
  using Tally = AtExpiry<Terms<Real>>;
};

}  // namespace warpcalc::pricing::paths
