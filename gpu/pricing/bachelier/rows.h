// Bachelier's model, in which a future's price at expiry is normal: a row's price, Greeks or
// implied volatility, all by formula.
#pragma once

#include "gpu/pricing/formula/closed_form.h"
#include "gpu/pricing/row.h"

namespace warpcalc::pricing::bachelier {

// In the spot's currency, for the square root of a year.
inline constexpr double kMostVolatility = 1e30;

// As Check, but the spot and the strike may be negative, and the volatility is an amount.
WARPCALC_HD RowStatus CheckNormal(Option o) {
  o.spot = std::fabs(o.spot);
  o.strike = std::fabs(o.strike);
  o.volatility = o.volatility >= 0 && o.volatility <= kMostVolatility ? 0 : -1;
  return Check(o);
}

WARPCALC_HD double Discount(const Option& o) {
  return std::exp(-o.rates().Mean(0, o.expiry_years) * o.expiry_years);
}

// What a call or a put is worth at expiry above its exercise value, at a `distance` from the
// strike.
WARPCALC_HD double TimeValue(double distance, double deviation) {
  const double d = distance / deviation;
  return std::fmax(deviation * NormalDensity(d) - distance * Normal(-d), 0.0);
}

// For a positive time value. Its logarithm is concave in the deviation, so Newton's method climbs
// to the root from a start below it.
WARPCALC_HD double DeviationFor(double distance, double time_value) {
  const double most_d = std::sqrt(std::fmax(2 * (std::log(distance) - std::log(time_value)), 1.0));
  double deviation = std::fmax(distance / most_d, time_value / NormalDensity(0));
  for (int i = 0; i < 200; ++i) {
    const double reached = TimeValue(distance, deviation);
    const double step =
        reached > 0 ? std::log(time_value / reached) * reached / NormalDensity(distance / deviation)
                    : 0.01 * deviation;
    if (!(step > 1e-14 * deviation)) break;
    deviation += step;
  }
  return deviation;
}

WARPCALC_HD void AnswerPrice(const Row& row, const Option& o) {
  const double root_years = std::sqrt(o.expiry_years);
  const double deviation = o.volatility * root_years;
  const bool certain = deviation < 1e-100;
  const double gain = o.exercise_value();
  const double discount = Discount(o);
  const double price =
      discount * (std::fmax(gain, 0.0) + (certain ? 0 : TimeValue(std::fabs(gain), deviation)));
  row.SetPrice(price, Method::kFormula);
  if (row.question() == Question::kPrice) return;
  if (o.expiry_years == 0) {
    return row.SetGreeks(o, {.price = price, .exercised = gain > 0});
  }
  const double chance = certain ? (gain > 0 ? 1 : 0) : Normal(gain / deviation);
  const double density = certain ? 0 : discount * NormalDensity(gain / deviation);
  row.SetGreeks({.delta = (o.call ? discount : -discount) * chance,
                 .gamma = certain ? 0 : density / deviation,
                 .theta = o.rates().Today() * price - density * o.volatility / (2 * root_years),
                 .vega = density * root_years,
                 .rho = -o.expiry_years * price});
}

WARPCALC_HD Implied FindVolatility(const Option& o, double price) {
  if (!(std::isfinite(price) && price >= 0)) return {RowStatus::kInvalidPrice};
  const double gain = o.exercise_value();
  const double time_value = price / Discount(o) - std::fmax(gain, 0.0);
  const double rounding = gain > 0 ? 1e-15 * std::fmax(std::fabs(o.spot), std::fabs(o.strike)) : 0;
  if (time_value < -rounding) return {RowStatus::kBelowLowerBound};
  if (time_value <= rounding) return {RowStatus::kNotIdentifiable};
  const double volatility = DeviationFor(std::fabs(gain), time_value) / std::sqrt(o.expiry_years);
  if (!(volatility <= kMostVolatility * (1 + 1e-9))) return {RowStatus::kAboveUpperBound};
  return {RowStatus::kOk, std::fmin(volatility, kMostVolatility)};
}

WARPCALC_HD void AnswerRow(const Row& row) {
  Option o = row.given();
  const bool implied = row.question() == Question::kVolatility;
  const double price = o.volatility;
  if (implied) o.volatility = 0;
  if (row.FailsOn(CheckNormal(o)) || row.FailsOn(row.CheckAgainstModel())) return;
  implied ? row.SetImplied(FindVolatility(o, price)) : AnswerPrice(row, o);
}

}  // namespace warpcalc::pricing::bachelier
