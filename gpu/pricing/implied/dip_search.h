// Implied volatility for a put that is quoted below its value with no volatility; see MayDip.
#pragma once

#include "gpu/pricing/implied/search.h"

namespace warpcalc::pricing {

// Climbs a ladder of volatilities, then closes in on the lowest rung. Once a probe is under the
// quote it bisects, and so finds the lower of the two volatilities that give it.
class DipSearch {
 public:
  // Values are per unit of strike.
  DipSearch(double value, double lowest) : target_(value), least_value_(lowest) {}

  double probe() const { return probe_; }
  // Takes the value at probe(). While the status is kOpen there is a new probe.
  Implied Tell(double value);

 private:
  Implied Bisect(double value);
  Implied CloseIn();

  double target_;
  double probe_ = 0.01;
  bool climbing_ = true;
  double over_ = 0;   // a volatility below the probe whose value is over the target
  double under_ = 0;  // the least whose value is under it; 0 until there is one
  // The volatility of the least value so far, and its neighbours among those probed.
  double least_ = 0;
  double least_value_;
  double before_ = 0;
  double after_ = 0;
};

}  // namespace warpcalc::pricing
