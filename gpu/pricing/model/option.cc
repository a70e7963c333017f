#include "gpu/pricing/model/option.h"

#include <algorithm>
#include <cmath>

#include "gpu/pricing/implied/search.h"

namespace warpcalc::pricing {
namespace {

// Together these keep every product of prices and growth factors finite.
constexpr double kSmallestPrice = 1e-30;
constexpr double kLargestPrice = 1e30;
constexpr double kMaxRate = 10;
constexpr double kMaxYears = 200;
constexpr double kMaxGrowth = 200;  // of rate * years

// Each test is written so that NaN fails it.
bool IsPrice(double x) { return x == 0 || (x >= kSmallestPrice && x <= kLargestPrice); }
bool IsRate(double x) { return std::fabs(x) <= kMaxRate; }
bool IsBetween(double x, double low, double high) { return x >= low && x <= high; }

bool IsSound(const Dividend& d) { return std::isfinite(d.years) && IsPrice(d.amount); }

}  // namespace

size_t Tidy(std::span<Dividend> schedule) {
  if (const auto bad = std::ranges::find_if_not(schedule, IsSound); bad != schedule.end()) {
    schedule[0] = *bad;
    return 1;
  }
  std::ranges::stable_sort(schedule, {}, &Dividend::years);
  size_t kept = 0;
  for (const Dividend& dividend : schedule) {
    if (dividend.years <= 0 || dividend.amount == 0) continue;
    if (kept > 0 && schedule[kept - 1].years == dividend.years) {
      schedule[kept - 1].amount += dividend.amount;
    } else {
      schedule[kept++] = dividend;
    }
  }
  return kept;
}

std::span<const Dividend> DividendsDue(const Option& o) {
  if (o.spot == 0) return {};
  return {o.dividends.begin(),
          std::ranges::upper_bound(o.dividends, o.expiry_years, {}, &Dividend::years)};
}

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
  if (!o.dividends.empty() && !IsSound(o.dividends[0])) return RowStatus::kInvalidDividends;
  // A call is priced per unit of the spot, in units of its strike.
  if (o.call && o.strike == 0 && !DividendsDue(o).empty()) return RowStatus::kInvalidStrike;
  return RowStatus::kOk;
}

}  // namespace warpcalc::pricing
