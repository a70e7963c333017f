#include "gpu/pricing/option.h"

#include <algorithm>
#include <cmath>

namespace warpcalc::pricing {
namespace {

// Together these keep every product of prices and growth factors finite.
constexpr double kSmallestPrice = 1e-30;
constexpr double kLargestPrice = 1e30;
constexpr double kMaxRate = 10;
constexpr double kMaxVolatility = 10;
constexpr double kMaxYears = 200;
constexpr double kMaxGrowth = 200;  // of rate * years

// Each test is written so that NaN fails it.
bool IsPrice(double x) { return x == 0 || (x >= kSmallestPrice && x <= kLargestPrice); }
bool IsRate(double x) { return std::fabs(x) <= kMaxRate; }
bool IsBetween(double x, double low, double high) { return x >= low && x <= high; }

}  // namespace

RowStatus Check(const Option& o) {
  if (!IsPrice(o.spot)) return RowStatus::kInvalidSpot;
  if (!IsPrice(o.strike)) return RowStatus::kInvalidStrike;
  if (!IsRate(o.rate)) return RowStatus::kInvalidRate;
  if (!IsRate(o.dividend_yield)) return RowStatus::kInvalidDividendYield;
  if (!std::isfinite(o.volatility) || o.volatility < 0) return RowStatus::kInvalidVolatility;
  if (o.volatility > kMaxVolatility) return RowStatus::kVolatilityTooHigh;
  if (!IsBetween(o.expiry_years, 0, kMaxYears)) return RowStatus::kInvalidExpiry;
  if (std::max(std::fabs(o.rate), std::fabs(o.dividend_yield)) * o.expiry_years > kMaxGrowth) {
    return RowStatus::kOutOfRange;
  }
  return RowStatus::kOk;
}

}  // namespace warpcalc::pricing
