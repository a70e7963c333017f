// What a method finds out about an option, in the option's own currency, and the Greeks from that.
#pragma once

#include "gpu/pricing/model/option.h"

namespace warpcalc::pricing {

// A method that is smooth to rounding gives a derivative to six digits from this one-sided bump.
inline constexpr double kTinyBump = 1e-7;

struct Worth {
  double price = 0;
  double delta = 0;
  double gamma = 0;
  double vega = 0;
  double rho = 0;
  bool exercised = false;  // it is best to exercise at this instant
};

struct Greeks {
  double delta;
  double gamma;
  double theta;  // a year
  double vega;   // for 1.00 of volatility
  double rho;    // for 1.00 of rate
};

// An option worth its exercise value gets exactly that, which scaling by the strike would spoil.
WARPCALC_HD double PriceOf(const Option& o, double put_value) {
  const double strike = o.call ? o.spot : o.strike;
  if (strike == 0) return 0;
  const double exercise = o.exercise_value();
  const bool can_exercise = (o.american || o.expiry_years == 0) && exercise > 0;
  const double moneyness = (o.call ? o.strike : o.spot) / strike;
  return can_exercise && put_value <= 1 - moneyness + 2e-16 ? exercise : strike * put_value;
}

// Undoes the put's scaling and, for a call, its exchange of spot and strike.
WARPCALC_HD Worth WorthOf(const Option& o, const Valuation& v, double vega = 0, double rho = 0) {
  const double strike = o.call ? o.spot : o.strike;
  if (strike == 0) return {};
  const double moneyness = (o.call ? o.strike : o.spot) / strike;
  return {.price = PriceOf(o, v.value),
          .delta = o.call ? v.value - moneyness * v.delta : v.delta,
          .gamma = (o.call ? moneyness * moneyness * v.gamma : v.gamma) / strike,
          .vega = vega * strike,
          .rho = rho * strike,
          .exercised = v.exercised};
}

// Theta follows from the pricing equation, which holds wherever the option is not exercised.
WARPCALC_HD Greeks GreeksOf(const Option& o, const Worth& w) {
  if (w.exercised) return {o.call ? 1.0 : -1.0};
  const double rate = o.rates().Today();
  const double theta = rate * w.price - (rate - o.yields().Today()) * o.spot * w.delta -
                       o.volatility * o.volatility / 2 * o.spot * (o.spot * w.gamma);
  return {w.delta, w.gamma, theta, w.vega, w.rho};
}

// The spot less these dividends, grown back to today. It can be negative.
WARPCALC_HD double SpotLess(const Option& o, Schedule dividends) {
  double spot = o.spot;
  for (const auto& [years, amount] : dividends)
    spot -= amount * std::exp((o.yields().Mean(0, years) - o.rates().Mean(0, years)) * years);
  return spot;
}

// In the model a call is exercised at the last instant before an ex-date, but a holder's last
// chance is the day before. So on that day it is exercised if the same option held through the
// ex-date is worth no more than exercising.
inline constexpr double kOneDay = 1.02 / 365;  // also of a 360-day year, or rounded

WARPCALC_HD bool IsCallOnEve(const Option& o) {
  return o.american && o.call && o.exercise_value() > 0 && !o.dividends.empty() &&
         o.dividends[0].years <= kOneDay;
}

WARPCALC_HD Option HeldThroughEve(Option o) {
  size_t count = 0;
  while (count < o.dividends.size() && o.dividends[count].years <= kOneDay) ++count;
  o.spot = std::fmax(SpotLess(o, o.dividends.first(count)), 0.0);
  o.dividends = o.dividends.subspan(count);
  return Trimmed(o);
}

}  // namespace warpcalc::pricing
