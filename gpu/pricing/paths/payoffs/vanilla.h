// A call or a put on one asset. Its exact prices come from the Pricer.
//
// A call that is in the money, or whose spot has a heavy tail, has a forward contract for its
// control variate. What is left to simulate is then a put.
#pragma once

#include "gpu/pricing/paths/payoffs/payoff.h"

namespace warpcalc::pricing::paths {

struct Vanilla : Payoff {
  static constexpr bool kHasDates = false;

  static bool IsUnbounded(const Contract& /*c*/) { return false; }

  static double ControlScale(const Contract& c) {
    return c.option.call && (c.forward() > c.option.strike || HasHeavyTail(c)) ? 1 : 0;
  }

  static double ControlMean(const Contract& c, double /*scale*/) {
    return c.discount() * (c.forward() - c.option.strike);
  }

  template <class Real>
  struct Terms : Strike<Real> {
    using Strike<Real>::Strike;

    template <class Path>
    WARPCALC_HD Offer<Real> OfferOn(const Path& path) const {
      return {this->On(path.price()), path.hint()};
    }
  };

  template <class Real>
  struct Tally : AtExpiry<Terms<Real>> {
    WARPCALC_HD explicit Tally(const Run& run)
        : AtExpiry<Terms<Real>>(run), controlled(run.control_scale > 0) {}

    template <class Step>
    WARPCALC_HD Real Paid(const Step& last, const Spot<Real>& spot) const {
      const Real price = spot.price();
      if (!controlled) return last.discount * this->On(price);
      return last.discount * (AboveZero(this->level - price) + (price - Exp2(spot.unpaid)));
    }

    bool controlled;
  };
};

}  // namespace warpcalc::pricing::paths
