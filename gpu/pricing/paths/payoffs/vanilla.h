// A call or a put on one asset. Its exact prices come from the Pricer.
#pragma once

#include "gpu/pricing/paths/payoffs/payoff.h"

namespace warpcalc::pricing::paths {

struct Vanilla : Payoff {
  static constexpr bool kHasDates = false;

  template <class Real>
  struct Terms : Strike<Real> {
    using Strike<Real>::Strike;

    template <class Path>
    WARPCALC_HD Offer<Real> OfferOn(const Path& path) const {
      return {this->On(path.price()), path.hint()};
    }
  };

  template <class Real>
  using Tally = AtExpiry<Terms<Real>>;
};

}  // namespace warpcalc::pricing::paths
