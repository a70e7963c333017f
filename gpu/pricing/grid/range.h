// Which options the grid takes, how short their steps must be, and what they cost.
#pragma once

#include <algorithm>
#include <cmath>

#include "gpu/pricing/model/option.h"

namespace warpcalc::pricing::grid {

inline constexpr int kMostNodes = 512;
inline constexpr int kMostDividends = 63;
inline constexpr float kMostWork = 1.5e7F;  // steps of one node, in one solve
inline constexpr double kLeastVolatility = 0.03;

// The price's error, and its rounding, per unit of the strike or of a larger price.
WARPCALC_HD double ErrorOf(const Option& o) { return o.is_plain() ? 2e-6 : 5e-6; }
inline constexpr double kRounding = 6e-8;

// What the choice of steps and nodes needs to know of an option, over its whole life.
struct Outlook {
  WARPCALC_HD explicit Outlook(const Option& o)
      : rates(o.rates().RangeUntil(o.expiry_years)),
        yields(o.yields().RangeUntil(o.expiry_years)),
        volatility(static_cast<float>(o.volatility)),
        variance(volatility * volatility),
        least_drift(static_cast<float>(rates.least - yields.most) - variance / 2),
        most_drift(static_cast<float>(rates.most - yields.least) - variance / 2),
        moneyness(static_cast<float>(o.spot) / static_cast<float>(o.strike)) {
    if (!o.american) return;
    const auto earned = static_cast<float>(o.call ? yields.most * moneyness : rates.most);
    const auto saved = static_cast<float>(o.call ? -rates.least : -yields.least);
    gain = std::max(earned, 0.0F) + std::max(saved, 0.0F);
  }

  // The error beside the exercise boundary is a few percent of the carry, gain * step. This limit
  // leaves the listed market within 0.7 of its bound.
  WARPCALC_HD static float MostCarry(const Option& o) { return o.is_plain() ? 3.2e-5F : 8e-5F; }

  // For the nodes to lie at most 7% apart, and for the drift to be small beside the diffusion.
  WARPCALC_HD float LongestStep() const {
    const float drift = std::max(-least_drift, most_drift + variance);
    return std::min(0.07F * 0.07F / (3 * variance), 0.005F * variance / (drift * drift));
  }

  RateRange rates;
  RateRange yields;
  float volatility;
  float variance;
  float least_drift;  // of the spot's logarithm
  float most_drift;
  float moneyness;
  float gain =
      0;  // about what exercising gains in a year, where the spot is likely to be exercised
};

// The range over which the grid has been checked against an independent solver. An option inside it
// may still turn out to need too many nodes or steps.
WARPCALC_HD bool Suits(const Option& o, const Outlook& outlook) {
  const auto years = static_cast<float>(o.expiry_years);
  const float variance = outlook.variance * years;
  if (!(o.volatility >= kLeastVolatility && o.volatility <= 2.5 && years >= 1e-4F && years <= 5 &&
        variance <= 12 && outlook.moneyness >= 0.01F && outlook.moneyness <= 100 &&
        outlook.rates.least >= -0.05 && outlook.rates.most <= 0.25 &&
        outlook.yields.least >= -0.05 && outlook.yields.most <= 0.45 &&
        o.dividends.size() <= kMostDividends)) {
    return false;
  }
  if (o.dividends.empty()) return true;

  // Dividends per unit of strike, and the times between them.
  const float per_strike = 1 / static_cast<float>(o.strike);
  float total = 0;
  float least = 1;
  float most = 0;
  auto longest = static_cast<float>(o.expiry_years - o.dividends.back().years);
  double last = 0;
  for (const auto& [ex_date, amount] : o.dividends) {
    const auto gap = static_cast<float>(ex_date - last);
    if (last > 0 && gap < 1e-4F) return false;
    const float share = static_cast<float>(amount) * per_strike;
    total += share;
    least = std::min(least, share);
    most = std::max(most, share);
    longest = std::max(longest, gap);
    last = ex_date;
  }
  if (!(most <= 0.15F * std::min(outlook.moneyness, 1.0F) && total <= 0.5F)) return false;

  // The value is rough where a dividend takes nearly the whole spot. That must be unlikely, or else
  // the dividends small, alike and frequent.
  const float room =
      std::log(outlook.moneyness / total) + std::min(outlook.least_drift, 0.0F) * years;
  const float risk = room > 0 ? most * std::exp(-room * room / (2 * variance)) : most;
  return risk <= 1e-4F ||
         (risk <= 0.04F && most <= 3 * least && outlook.variance * longest <= 1.25F);
}

// About how many steps of one node a price takes, with each span's set-up counted as some more.
inline double WorkOf(const Option& o) {
  const Outlook outlook(o);
  const size_t points = o.rate_curve.size() / 2 + o.yield_curve.size() / 2;
  const auto spans = static_cast<float>(2 + o.dividends.size() + points);
  const float rate = std::max(outlook.gain / Outlook::MostCarry(o), 1 / outlook.LongestStep());
  const float steps = 300 + rate * static_cast<float>(o.expiry_years);
  const float work = steps * std::min<float>(4.5F * std::sqrt(steps), kMostNodes) + 8000 * spans;
  return work > 0 && work < kMostWork ? work : kMostWork;
}

}  // namespace warpcalc::pricing::grid
