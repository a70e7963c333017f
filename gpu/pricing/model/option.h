// An option as callers describe it, and the range that can be priced.
#pragma once

#include <cstdint>
#include <span>

#include "gpu/pricing/model/put.h"

namespace warpcalc::pricing {

inline constexpr uint32_t kMaxSteps = 65536;
inline constexpr uint32_t kDefaultSteps = 2048;

struct Option {
  bool american = false;
  bool call = false;
  double spot = 0;
  double strike = 0;
  double rate = 0;
  double dividend_yield = 0;
  double volatility = 0;
  double expiry_years = 0;
  std::span<const Dividend> dividends;  // as Tidy leaves them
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
};

// Sorts a schedule, adds up dividends that share a date, and drops those that are zero or went ex
// by today. Returns how many are left at the front. One that is negative or not finite is left
// alone there, for Check to find.
size_t Tidy(std::span<Dividend> schedule);

// The dividends that go ex by expiry.
std::span<const Dividend> DividendsDue(const Option& option);

// The first thing wrong with the option, whatever the method.
RowStatus Check(const Option& option);

inline Put AsPut(const Option& o) {
  if (o.call) return {o.strike, o.spot, o.dividend_yield, o.rate, o.volatility, o.expiry_years};
  return {o.spot, o.strike, o.rate, o.dividend_yield, o.volatility, o.expiry_years};
}

inline Contract AsContract(const Option& o) {
  const Put put = AsPut(o);
  return {put, o.american, o.call, put.strike == 0 ? 0 : static_cast<int>(DividendsDue(o).size())};
}

}  // namespace warpcalc::pricing
