// An option as callers describe it, and the range that can be priced.
#pragma once

#include <cstdint>

#include "gpu/pricing/put.h"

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
};

// The first thing wrong with the option, whatever the method.
RowStatus Check(const Option& option);

inline Put AsPut(const Option& o) {
  if (o.call) return {o.strike, o.spot, o.dividend_yield, o.rate, o.volatility, o.expiry_years};
  return {o.spot, o.strike, o.rate, o.dividend_yield, o.volatility, o.expiry_years};
}

}  // namespace warpcalc::pricing
