#include "gpu/pricing/implied/dip_search.h"

#include <algorithm>

namespace warpcalc::pricing {

Implied DipSearch::Tell(double value) {
  if (std::fabs(value - target_) <= 1e-10) return {RowStatus::kOk, probe_};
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
    if (std::fabs(value - target_) <= kMostJump) return {RowStatus::kOk, probe_};
    return {RowStatus::kNotConverged};
  }
  probe_ = (over_ + under_) / 2;
  return {};
}

Implied DipSearch::CloseIn() {
  if (after_ - before_ <= 1e-4 * least_) {
    if (least_ > 0 && least_value_ - target_ <= 1e-7) return {RowStatus::kOk, least_};
    return {RowStatus::kBelowLowerBound};
  }
  const bool upwards = after_ - least_ > least_ - before_;
  over_ = upwards ? least_ : before_;
  probe_ = (least_ + (upwards ? after_ : before_)) / 2;
  return {};
}

}  // namespace warpcalc::pricing
