// The puts that have a formula: Europeans, and any whose spot has a known path.
#pragma once

#include <cmath>

#include "gpu/core/portable.h"
#include "gpu/pricing/model/put.h"

namespace warpcalc::pricing {

inline constexpr double kSqrtHalf = 0.70710678118654752;

WARPCALC_HD double Normal(double x) { return 0.5 * std::erfc(-x * kSqrtHalf); }
WARPCALC_HD double NormalDensity(double x) { return 0.39894228040143268 * std::exp(-0.5 * x * x); }

WARPCALC_HD double Moneyness(const Put& put) { return put.spot / put.strike; }
WARPCALC_HD double Deviation(const Put& put) { return put.volatility * std::sqrt(put.years); }

// With no variance to speak of, or nothing at stake, the spot follows its forward.
WARPCALC_HD bool IsCertain(const Put& put) {
  return Deviation(put) < 1e-14 || put.spot == 0 || put.strike == 0;
}

// Waiting always beats exercise when the strike earns nothing and no more than the spot does.
WARPCALC_HD bool IsNeverExercisedEarly(const Put& put) {
  return put.rate <= 0 && put.rate <= put.yield;
}

WARPCALC_HD Valuation ExerciseNow(const Put& put) { return {1 - Moneyness(put), -1, 0, true}; }

// The right to exercise at `time`, on a certain path.
WARPCALC_HD Valuation CertainAt(const Put& put, double time) {
  const double growth = std::exp(-put.yield * time);
  const double value = std::exp(-put.rate * time) - Moneyness(put) * growth;
  return value > 0 ? Valuation{value, -growth, 0, time == 0} : Valuation{};
}

// When the worth of exercising on a certain path stops rising or falling; NaN if it never does.
WARPCALC_HD double TurningTime(const Put& put) {
  return std::log(put.yield * Moneyness(put) / put.rate) / (put.yield - put.rate);
}

WARPCALC_HD Valuation Better(const Valuation& a, const Valuation& b) {
  return a.value >= b.value ? a : b;
}

// The right to exercise at any time from `from` to `to`.
WARPCALC_HD Valuation CertainBetween(const Put& put, double from, double to) {
  const Valuation at_an_end = Better(CertainAt(put, from), CertainAt(put, to));
  const double turn = TurningTime(put);
  if (!(turn > from && turn < to)) return at_an_end;
  Valuation at_turn = CertainAt(put, turn);
  at_turn.gamma = -at_turn.delta * put.yield / (Moneyness(put) * (put.yield - put.rate));
  return Better(at_an_end, at_turn);
}

WARPCALC_HD Valuation CertainAmerican(const Put& put) { return CertainBetween(put, 0, put.years); }

WARPCALC_HD Valuation European(const Put& put) {
  if (IsCertain(put)) return CertainAt(put, put.years);
  const double moneyness = Moneyness(put);
  const double deviation = Deviation(put);
  const double d1 =
      (std::log(moneyness) + (put.rate - put.yield) * put.years) / deviation + deviation / 2;
  const double growth = std::exp(-put.yield * put.years);
  const double delta = -growth * Normal(-d1);
  const double value = std::exp(-put.rate * put.years) * Normal(deviation - d1) + moneyness * delta;
  return {std::fmax(value, 0.0), delta, growth * NormalDensity(d1) / (moneyness * deviation)};
}

// By volatility, per unit of strike.
WARPCALC_HD double EuropeanVega(const Put& put, const Valuation& european) {
  if (european.gamma == 0) return 0;
  return european.gamma * Moneyness(put) * Moneyness(put) * put.volatility * put.years;
}

}  // namespace warpcalc::pricing
