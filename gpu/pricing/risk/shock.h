// What one scenario does to one underlying.
#pragma once

#include "gpu/pricing/model/option.h"

namespace warpcalc::pricing::risk {

// Scenarios are taken in blocks. Within a block, a *ladder* is neighbours that differ only in the
// spot, so that one solve serves them all, and an *age* is neighbours in which as many days pass.
struct Shock {
  double growth;  // of the spot
  double volatility;
  double rate;
  double years;
  uint16_t ladder;  // the length of the one that starts here, or 0
  uint16_t age;     // counted from the block's start

  WARPCALC_HD bool is_none() const {
    return growth == 1 && volatility == 0 && rate == 0 && years == 0;
  }
};

// Writes the dividends as they are once `years` have passed.
inline void Age(Schedule dividends, double years, Dividend* aged) {
  for (const Dividend& dividend : dividends) *aged++ = {dividend.years - years, dividend.amount};
}

// The option under all of a shock but its move of the spot. Its dividends have been aged.
WARPCALC_HD Option Shifted(Option o, const Shock& shock) {
  o.volatility = std::fmax(o.volatility + shock.volatility, 0.0);
  o.rate += shock.rate;
  o.expiry_years = std::fmax(o.expiry_years - shock.years, 0.0);
  size_t past = 0;
  while (past < o.dividends.size() && o.dividends[past].years <= 0) ++past;
  o.dividends = o.dividends.subspan(past);
  return o;
}

}  // namespace warpcalc::pricing::risk
