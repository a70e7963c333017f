// An option as callers describe it, and the range that can be priced.
#pragma once

#include <cstdint>
#include <span>

#include "gpu/pricing/model/put.h"
#include "gpu/pricing/model/rates.h"

namespace warpcalc::pricing {

inline constexpr int kMaxDividends = 256;  // in one schedule
inline constexpr double kMaxVolatility = 10;
inline constexpr double kMaxYears = 200;

// At `years` from today the spot drops by `amount`, but not below zero.
struct Dividend {
  double years;
  double amount;
};

using Schedule = std::span<const Dividend>;

struct Option {
  bool american = false;
  bool call = false;
  double spot = 0;
  double strike = 0;
  double rate = 0;
  double dividend_yield = 0;
  double volatility = 0;
  double expiry_years = 0;
  Schedule dividends;  // as Tidy leaves them
  Curve rate_curve;    // added to the rate
  Curve yield_curve;   // added to the dividend yield

  WARPCALC_HD Rates rates() const { return {rate, rate_curve}; }
  WARPCALC_HD Rates yields() const { return {dividend_yield, yield_curve}; }
  WARPCALC_HD bool has_curve() const { return !rate_curve.empty() || !yield_curve.empty(); }
  WARPCALC_HD bool is_plain() const { return dividends.empty() && !has_curve(); }
  WARPCALC_HD double exercise_value() const { return call ? spot - strike : strike - spot; }

  // When the rate or the yield changes; see Rates.
  WARPCALC_HD double ChangeBefore(double years) const {
    return std::fmax(rates().ChangeBefore(years), yields().ChangeBefore(years));
  }
  WARPCALC_HD double ChangeAfter(double years) const {
    return std::fmin(rates().ChangeAfter(years), yields().ChangeAfter(years));
  }
};

enum class RowStatus : uint8_t {
  kOk,
  kInvalidSpot,
  kInvalidStrike,
  kInvalidRate,
  kInvalidDividendYield,
  kInvalidVolatility,
  kVolatilityTooHigh,
  kInvalidExpiry,
  kOutOfRange,
  kTooFewSteps,
  kInvalidDividends,
  kDividendsNeedAuto,
  kNotConverged,
  kInvalidPrice,
  kBelowLowerBound,
  kAboveUpperBound,
  kNotIdentifiable,
  kInvalidQuantity,
  kInvalidVariance,
  kInvalidMeanReversion,
  kInvalidLongVariance,
  kInvalidVolOfVariance,
  kInvalidVarianceCorrelation,
  kAmericanNotInModel,
  kDividendsNotInModel,
  kYieldNotInModel,
  kInvalidStyle,
  kInvalidDates,
  kInvalidBarrier,
  kInvalidCash,
  kInvalidHistory,
  kInvalidAssets,
  kInvalidCorrelation,
  kTargetNotMet,
  kOpen,  // no answer yet; callers never see it
};

// Sorts a schedule, adds up dividends that share a date, and drops those that are zero or went ex
// by today. Returns how many are left at the front. One that is negative or not finite is left
// alone there, for Check to find.
size_t Tidy(std::span<Dividend> schedule);

// Each test here is written so that NaN fails it. Together the limits keep every product of prices
// and growth factors finite.
WARPCALC_HD bool IsPrice(double x) { return x == 0 || (x >= 1e-30 && x <= 1e30); }
WARPCALC_HD bool IsSound(const Dividend& d) { return std::isfinite(d.years) && IsPrice(d.amount); }

// The first thing wrong with the option, whatever the method.
WARPCALC_HD RowStatus Check(const Option& o) {
  constexpr double kMaxGrowth = 200;  // of rate * years
  if (!IsPrice(o.spot)) return RowStatus::kInvalidSpot;
  if (!IsPrice(o.strike)) return RowStatus::kInvalidStrike;
  if (!(std::fabs(o.rate) <= kMaxRate)) return RowStatus::kInvalidRate;
  if (!(std::fabs(o.dividend_yield) <= kMaxRate)) return RowStatus::kInvalidDividendYield;
  if (!std::isfinite(o.volatility) || o.volatility < 0) return RowStatus::kInvalidVolatility;
  if (o.volatility > kMaxVolatility) return RowStatus::kVolatilityTooHigh;
  const double years = o.expiry_years;
  if (!(years >= 0 && years <= kMaxYears)) return RowStatus::kInvalidExpiry;
  const double largest =
      std::fmax(o.rates().RangeUntil(years).largest(), o.yields().RangeUntil(years).largest());
  if (largest * years > kMaxGrowth) return RowStatus::kOutOfRange;
  if (!o.dividends.empty() && !IsSound(o.dividends[0])) return RowStatus::kInvalidDividends;
  return RowStatus::kOk;
}

// The same option with only what affects its value: the dividends that go ex by expiry, and a curve
// only if its forward rate changes by then. The methods take options in this form.
WARPCALC_HD Option Trimmed(Option o) {
  size_t due = 0;
  if (o.spot > 0 && (o.call || o.strike > 0)) {
    while (due < o.dividends.size() && o.dividends[due].years <= o.expiry_years) ++due;
  }
  o.dividends = o.dividends.first(due);
  const auto trim = [years = o.expiry_years](double& flat, Curve& curve) {
    if (curve.empty()) return;
    const int last = Rates(flat, curve).PointFor(years);
    if (last == 0) flat += curve[0].forward;
    curve = curve.first(last == 0 ? 0 : last + 1);
  };
  trim(o.rate, o.rate_curve);
  trim(o.dividend_yield, o.yield_curve);
  return o;
}

// With no cash dividends, and the rates that hold on average until expiry.
WARPCALC_HD Put AsPut(const Option& o) {
  const double rate = o.rates().Mean(0, o.expiry_years);
  const double yield = o.yields().Mean(0, o.expiry_years);
  if (o.call) return {o.strike, o.spot, yield, rate, o.volatility, o.expiry_years};
  return {o.spot, o.strike, rate, yield, o.volatility, o.expiry_years};
}

}  // namespace warpcalc::pricing
