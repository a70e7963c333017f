// What a payoff consists of. Each is a struct in a file of its own, which catalogue.h lists. It
// derives from Payoff, and replaces what does not suit it.
//
// It also has a class template Tally<Real>, which follows one path. That is made from the run, and
// has
//   See(step, path, chance)   called after each step; chance() draws what happened within the step
//   Paid(last step, path)     the discounted payoff less any control variate, in the run's money
#pragma once

#include <algorithm>
#include <optional>

#include "gpu/pricing/paths/models/spot.h"

namespace warpcalc::pricing::paths {

// A spot at which the price is not smooth, and the direction, 1 or -1, of today's side of it.
struct Edge {
  double spot;
  double side;
};

struct Payoff {
  static constexpr bool kOnSeveralAssets = false;
  static constexpr bool kHasDates = true;
  static constexpr bool kWatches = false;  // at all times, if it has no dates
  static constexpr bool kExercisedEarly = false;

  // The first thing wrong with the columns that only this payoff reads.
  static RowStatus Check(const Contract& /*c*/) { return RowStatus::kOk; }
  // The exact price, if there is one. It is asked only under Black-Scholes, with some volatility
  // and no cash dividends.
  static std::optional<double> Formula(const Contract& /*c*/) { return std::nullopt; }
  // For Run::control_scale, and the control variate's mean with that scale.
  static double ControlScale(const Contract& /*c*/) { return 0; }
  static double ControlMean(const Contract& /*c*/, double /*scale*/) { return 0; }
  static std::optional<Edge> EdgeOf(const Contract& /*c*/) { return std::nullopt; }
  // Whether what it pays, less any control variate, rises with the spot without limit.
  static bool IsUnbounded(const Contract& c) { return c.option.call; }
  // What it pays all at once, as a digital does, and not gradually.
  static double Jump(const Contract& /*c*/) { return 0; }
};

// Whether the spot's mean comes from paths so rare that a sample would miss them, and understate
// its own error. Under Heston's model the spot's variance can even be infinite: from the time that
// Andersen and Piterbarg give (Finance Stoch. 11, 2007).
inline bool HasHeavyTail(const Contract& c) {
  constexpr double kMostDeviation = 2;
  if (c.largest_deviation() > kMostDeviation) return true;
  if (c.model != Model::kHeston) return false;
  const Heston& h = c.heston;
  const double drift = 2 * h.variance_correlation * h.vol_of_variance - h.mean_reversion;
  const double square = drift * drift - 2 * h.vol_of_variance * h.vol_of_variance;
  const double root = std::sqrt(std::fabs(square));
  if (square < 0) return c.years() * root >= 2 * std::atan2(root, drift);
  return drift > 0 && c.years() * root >= 2 * std::atanh(root / drift);
}

// Black's formula without the discount. The strike may be negative.
inline double Black(double sign, double forward, double strike, double deviation) {
  if (strike <= 0 || forward == 0 || deviation == 0) return AboveZero(sign * (forward - strike));
  const double d1 = std::log(forward / strike) / deviation + deviation / 2;
  return sign * (forward * Normal(sign * d1) - strike * Normal(sign * (d1 - deviation)));
}

// What a call or a put pays on some level.
template <class Real>
struct Strike {
  WARPCALC_HD explicit Strike(const Run& run)
      : sign(static_cast<Real>(run.contract.sign())),
        level(static_cast<Real>(run.contract.option.strike / run.money)) {}

  WARPCALC_HD Real On(Real underlying) const { return AboveZero(sign * (underlying - level)); }

  Real sign;
  Real level;
};

// What exercising gives, and one more number from -1 to 1 that bears on whether to wait.
template <class Real>
struct Offer {
  Real value;
  Real hint;
};

// The tally of a payoff that looks only at expiry. `Terms` has OfferOn(path).
template <class Terms>
struct AtExpiry : Terms {
  using Terms::Terms;

  template <class Step, class Path, class Chance>
  WARPCALC_HD void See(const Step& /*step*/, const Path& /*path*/, Chance /*chance*/) {}

  template <class Step, class Path>
  WARPCALC_HD auto Paid(const Step& last, const Path& path) const {
    return last.discount * this->OfferOn(path).value;
  }
};

}  // namespace warpcalc::pricing::paths
