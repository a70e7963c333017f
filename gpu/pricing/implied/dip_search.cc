#include "gpu/pricing/implied/dip_search.h"

#include <algorithm>

namespace warpcalc::pricing {

// The value dips when the spot is nearer, in logarithms, to the dividends than to the strike plus
// the dividends. That is exact for one dividend at expiry; a factor of two covers the rest.
bool MayDip(const Option& o) {
  const double growth = o.rate - o.dividend_yield;
  double paid = 0;
  for (const Dividend& d : DividendsDue(o)) paid += d.amount * std::exp(-growth * d.years);
  const double strike = o.strike * std::max(1.0, std::exp(-growth * o.expiry_years));
  return !o.call && o.spot < 2 * std::sqrt(paid * (strike + paid));
}

Implied DipSearch::Tell(double value) {
  if (std::fabs(value - target_) <= 1e-10) return {Finding::kFound, probe_};
  if (value < target_ || under_ > 0) return Bisect(value);

  const double next_rung = std::min(1.5 * probe_, kMaxVolatility);
  if (value < least_value_) {
    before_ = over_;
    after_ = climbing_ ? next_rung : probe_ > least_ ? after_ : least_;
    least_ = probe_;
    least_value_ = value;
  } else if (!climbing_) {
    (probe_ > least_ ? after_ : before_) = probe_;
  }
  climbing_ = climbing_ && probe_ < kMaxVolatility;
  if (!climbing_) return CloseIn();
  over_ = probe_;
  probe_ = next_rung;
  return {};
}

Implied DipSearch::Bisect(double value) {
  (value < target_ ? under_ : over_) = probe_;
  if (under_ - over_ <= 1e-9) {
    if (std::fabs(value - target_) <= kMostEngineError) return {Finding::kFound, probe_};
    return {Finding::kNotConverged};
  }
  probe_ = (over_ + under_) / 2;
  return {};
}

Implied DipSearch::CloseIn() {
  if (after_ - before_ <= 1e-4 * least_) {
    if (least_ > 0 && least_value_ - target_ <= 1e-7) return {Finding::kFound, least_};
    return {Finding::kBelowLowerBound};
  }
  const bool upwards = after_ - least_ > least_ - before_;
  over_ = upwards ? least_ : before_;
  probe_ = (least_ + (upwards ? after_ : before_)) / 2;
  return {};
}

}  // namespace warpcalc::pricing
