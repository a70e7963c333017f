// Finding the volatility at which an option has a quoted price.
#pragma once

#include "gpu/pricing/formula/certain.h"
#include "gpu/pricing/grid/range.h"
#include "gpu/pricing/row.h"

namespace warpcalc::pricing {

// The most by which a price can jump as the volatility changes, per unit of strike.
inline constexpr double kMostJump = 5e-6;

// Whether a put's value, per unit of strike, can tell a volatility at all. `lowest` is its value
// with none, and `error` that of the method.
WARPCALC_HD RowStatus JudgeBounds(const Put& put, bool american, double value, double lowest,
                                  double error = 0) {
  const double discount = std::exp(-put.rate * put.years);
  const bool fixed = put.years == 0 || put.spot == 0;
  const double slack = error + (lowest > 0 ? 1e-15 * std::fmax(discount, 1.0) : 0);
  if (value < lowest - slack) return RowStatus::kBelowLowerBound;
  if (value <= lowest + slack) return RowStatus::kNotIdentifiable;
  return fixed || value >= (american ? std::fmax(discount, 1.0) : discount)
             ? RowStatus::kAboveUpperBound
             : RowStatus::kOpen;
}

// For a value strictly between a European put's bounds. It works on the time value, whose logarithm
// is concave in the deviation, so Newton's method climbs to the root from any start below it.
WARPCALC_HD double EuropeanVolatility(const Put& put, double value) {
  const double distance = std::log(Moneyness(put)) + (put.rate - put.yield) * put.years;
  const double x = std::fabs(distance);
  const double target =
      (value - CertainAt(put, put.years).value) * std::exp(put.rate * put.years - distance / 2);
  const double near = std::exp(-x / 2);
  double deviation = std::fmax(x / std::sqrt(-2 * std::log(target)), target / NormalDensity(0));
  for (int i = 0; i < 200; ++i) {
    const double d = deviation / 2 - x / deviation;
    const double time_value = near * Normal(d) - Normal(d - deviation) / near;
    const double step = time_value > 0
                            ? std::log(target / time_value) * time_value / (near * NormalDensity(d))
                            : 0.01 * deviation;
    if (!(step > 1e-14 * deviation)) break;
    deviation += step;
  }
  return deviation / std::sqrt(put.years);
}

WARPCALC_HD Implied ImpliedByFormula(const Put& put, bool american, double value) {
  const RowStatus status = JudgeBounds(put, american, value, CertainAt(put, put.years).value);
  if (status != RowStatus::kOpen) return {status};
  const double volatility = EuropeanVolatility(put, value);
  if (volatility > kMaxVolatility * (1 + 1e-9)) return {RowStatus::kAboveUpperBound};
  if (!std::isfinite(volatility)) return {RowStatus::kNotConverged};
  return {RowStatus::kOk, std::fmin(volatility, kMaxVolatility)};
}

// How far a probe's price can be trusted, per unit of the strike or of a larger price. Both are 0
// for a method that is smooth, and right even in a tiny time value.
struct Accuracy {
  double error = 0;
  double rounding = 0;
};

// A search that asks for one price at a time, so that a kernel or the host can drive it. It takes
// secant steps inside a bracket, on the square root of the price above the lowest: next to the
// volatility at which an American is exercised, that is linear.
class VolatilitySearch {
 public:
  // For a trimmed option with something at stake. If bounds() is kOpen, there is a first probe.
  WARPCALC_HD VolatilitySearch(const Option& o, double price)
      : unit_(o.call ? o.spot : o.strike),
        scale_(std::fmax(o.strike, price) / unit_),
        lowest_(OnCertainPath(o).price / unit_),
        target_(std::sqrt(std::fmax(price / unit_ - lowest_, 0.0))),
        bounds_(JudgeBounds(AsPut(o), o.american, price / unit_, lowest_,
                            o.is_plain() ? 0 : grid::ErrorOf(o) * scale_)) {
    if (bounds_ != RowStatus::kOpen) return;
    // The first guess is the European's, on what is left of the spot after its dividends.
    Option net = o;
    net.spot = std::fmax(SpotLess(o, o.dividends), o.spot / 100);
    Put guess = AsPut(net);
    // Early exercise has a value with no volatility, which fades as that rises. Taking half of it
    // off the quote saves the most probes on the listed market.
    const double early =
        o.is_plain()
            ? 0
            : std::fmax(lowest_ * unit_ / guess.strike - CertainAt(guess, guess.years).value, 0.0);
    const Implied european = ImpliedByFormula(guess, false, price / guess.strike - early / 2);
    guess.volatility = european.status == RowStatus::kOk                ? european.volatility
                       : european.status == RowStatus::kAboveUpperBound ? 1
                                                                        : 0.2;
    slope_ = EuropeanVega(guess, European(guess)) * guess.strike / unit_;
    // Probes below the range of the quickest method cost more, so the search goes there only once
    // it has to.
    cheap_floor_ = o.is_plain()
                       ? std::fmin(LeastBoundaryVolatility(guess) * (1 + 1e-12), kMaxVolatility)
                       : grid::kLeastVolatility;
    probe_ = std::fmax(guess.volatility, cheap_floor_);
  }

  WARPCALC_HD RowStatus bounds() const { return bounds_; }
  WARPCALC_HD double probe() const { return probe_; }

  // Takes the price at probe(). While the status is kOpen there is a new probe.
  WARPCALC_HD Implied Tell(double price, const Accuracy& accuracy = {}) {
    if (!std::isfinite(price)) return {RowStatus::kNotConverged};
    if (target_ * target_ <= accuracy.error * scale_) return {RowStatus::kNotIdentifiable};
    const double root = std::sqrt(std::fmax(price / unit_ - lowest_, 0.0));
    const double miss = root - target_;
    const double value_miss = std::fabs(miss) * (root + target_);
    const double rounding = accuracy.rounding * scale_;
    if (std::fabs(miss) <= 1e-9 * target_ ||
        value_miss <= std::fmax(1.6 * rounding, lowest_ > 0 ? 1e-15 : 0))
      return {RowStatus::kOk, probe_};
    if (miss < 0 && probe_ == kMaxVolatility) return {RowStatus::kAboveUpperBound};
    ++count_;
    if (value_miss < best_value_miss_) {
      best_value_miss_ = value_miss;
      best_probe_ = probe_;
    }

    // Within a method's rounding, or its small jumps, a miss says nothing of the bracket.
    const bool blurred = value_miss <= 10 * rounding;
    if (!blurred) (miss < 0 ? low_ : high_) = probe_;
    if (high_ - low_ <= (rounding > 0 ? 1e-6 : 1e-10) * high_ || count_ == kMostProbes ||
        (blurred && ++blurred_count_ == kMostBlurredProbes)) {
      // The method's error can step over the target. Beyond that error, something is wrong.
      if (best_value_miss_ > kMostJump * scale_) return {RowStatus::kNotConverged};
      if (best_value_miss_ > target_ * target_ / 5) return {RowStatus::kNotIdentifiable};
      return {RowStatus::kOk, best_probe_};
    }

    // A change that rounding could have made only shows how steep the slope is at most.
    const double change = std::fabs(miss - last_miss_) * (root + target_);
    if (count_ == 1) {
      slope_ /= 2 * root;
    } else if (change >= 30 * rounding) {
      slope_ = (miss - last_miss_) / (probe_ - last_probe_);
    } else if (!blurred) {
      slope_ = std::fmin(
          slope_, (change + 2 * rounding) / (root + target_) / std::fabs(probe_ - last_probe_));
    }
    // Whole steps within the rounding would go back and forth between two probes.
    double next = probe_ - miss / slope_ / (blurred_count_ > 1 ? blurred_count_ : 1);
    // A smooth secant step misses by about the product of the last two misses, so it needs no
    // probe.
    if (rounding == 0 && count_ > 1 && next > low_ && next < std::fmin(high_, kMaxVolatility) &&
        std::fabs(miss) <= 1e-6 * target_ &&
        std::fabs(miss * last_miss_) <= 1e-9 * target_ * target_)
      return {RowStatus::kOk, next};
    const bool stalling = !blurred && count_ > kPatientProbes && count_ % 2 == 0;
    const double ceiling = std::fmin(high_, 3 * probe_);
    if (root == 0 || stalling || !(next > low_ && next < ceiling))
      next = miss < 0 && high_ > kMaxVolatility ? 2 * probe_ : (low_ + high_) / 2;
    if (high_ > cheap_floor_) next = std::fmax(next, cheap_floor_);
    last_probe_ = probe_;
    last_miss_ = miss;
    probe_ = std::fmin(next, kMaxVolatility);
    return {};
  }

 private:
  static constexpr int kPatientProbes = 10;
  static constexpr int kMostBlurredProbes = 8;
  static constexpr int kMostProbes = 80;

  double unit_;   // prices are held per unit of the put's strike
  double scale_;  // of an Accuracy, in that unit
  double lowest_;
  double target_;
  RowStatus bounds_;
  uint8_t count_ = 0;
  uint8_t blurred_count_ = 0;
  double slope_ = 0;  // of the root; until the first probe, the European's vega
  double probe_ = 0;
  double cheap_floor_ = 0;
  double low_ = 0;
  double high_ = 2 * kMaxVolatility;  // until a probe overshoots
  double last_probe_ = 0;
  double last_miss_ = 0;
  double best_probe_ = 0;
  double best_value_miss_ = INFINITY;
};

// A dividend cannot take the spot below zero, so where it may exceed the spot, volatility first
// lowers a put's value and only later raises it. It takes away a call on the dividends, struck at
// the spot, and adds at least about a call on what they leave of the spot, struck at the strike.
// The second is worth more at any volatility if it is nearer the money.
WARPCALC_HD bool MayDip(const Option& o) {
  constexpr double kMargin = 1.1;
  const Put put = AsPut(o);
  const double paid = o.spot - SpotLess(o, o.dividends);
  const double strike = o.strike * std::fmax(1.0, std::exp((put.yield - put.rate) * put.years));
  return !o.call && o.spot * (o.spot - paid) < kMargin * paid * std::fmax(strike, o.spot);
}

}  // namespace warpcalc::pricing
