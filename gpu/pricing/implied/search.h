// Finding the volatility at which a put has a given value, per unit of strike.
#pragma once

#include <cstdint>

#include "gpu/pricing/formula/closed_form.h"

namespace warpcalc::pricing {

inline constexpr double kMaxVolatility = 10;
inline constexpr double kMostEngineError = 5e-6;

enum class Finding : uint8_t {
  kFound,
  kBelowLowerBound,
  kAboveUpperBound,
  kNotIdentifiable,
  kNotConverged,
  kOpen,  // the search goes on
};

struct Implied {
  Finding finding = Finding::kOpen;
  double volatility = 0;
};

// Whether a value can tell a volatility at all. `lowest` is the put's value with none, to within
// `uncertainty`.
WARPCALC_HD Finding JudgeBounds(const Contract& contract, double value, double lowest,
                                double uncertainty) {
  const Put& put = contract.put;
  const double discount = std::exp(-put.rate * put.years);
  const bool fixed = put.years == 0 || put.spot == 0;
  const double slack = lowest > 0 ? (uncertainty + 1e-15) * std::fmax(discount, 1.0) : 0;
  if (value < lowest - slack) return Finding::kBelowLowerBound;
  if (value <= lowest + slack) return Finding::kNotIdentifiable;
  return fixed || value >= (contract.american ? std::fmax(discount, 1.0) : discount)
             ? Finding::kAboveUpperBound
             : Finding::kOpen;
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

// A search that asks for one valuation at a time, so that a kernel or the host can drive it. It
// takes secant steps inside a bracket, on the square root of the value above `lowest`: next to the
// volatility at which an American is exercised, that is linear.
class VolatilitySearch {
 public:
  // The first guess is the volatility at which `european` has `european_value`.
  WARPCALC_HD VolatilitySearch(const Put& european, double european_value, double value,
                               double lowest)
      : lowest_(lowest), target_(std::sqrt(value - lowest)) {
    const Contract contract{european, false, false, 0};
    const Finding finding =
        JudgeBounds(contract, european_value, CertainAt(european, european.years).value, 0);
    Put guess = european;
    guess.volatility = finding == Finding::kOpen ? EuropeanVolatility(european, european_value)
                       : finding == Finding::kAboveUpperBound ? 1
                                                              : 0.2;
    probe_ = guess.volatility = std::fmin(guess.volatility, kMaxVolatility);
    vega_ = EuropeanVega(guess, European(guess));
  }

  WARPCALC_HD double probe() const { return probe_; }

  // Probes below `volatility` cost far more, so the search goes there only once it has to.
  WARPCALC_HD void AvoidBelow(double volatility) {
    cheap_floor_ = std::fmin(volatility, kMaxVolatility);
    probe_ = std::fmax(probe_, cheap_floor_);
  }

  // Takes the value at probe(). While the finding is kOpen there is a new probe.
  WARPCALC_HD Implied Tell(double value) {
    if (!std::isfinite(value)) return {Finding::kNotConverged};
    const double root = std::sqrt(std::fmax(value - lowest_, 0.0));
    const double miss = root - target_;
    const double value_miss = std::fabs(miss) * (root + target_);
    if (std::fabs(miss) <= 1e-9 * target_ || (lowest_ > 0 && value_miss <= 1e-15))
      return {Finding::kFound, probe_};
    if (miss < 0 && probe_ == kMaxVolatility) return {Finding::kAboveUpperBound};
    (miss < 0 ? low_ : high_) = probe_;
    // The engine's error can step over the target. Beyond that error, something is wrong.
    if (high_ - low_ <= 1e-10 * high_ || ++count_ == kMostProbes) {
      if (value_miss > kMostEngineError) return {Finding::kNotConverged};
      return std::fabs(miss) < target_ / 10 ? Implied{Finding::kFound, probe_}
                                            : Implied{Finding::kNotIdentifiable};
    }

    const double slope =
        count_ == 1 ? vega_ / (2 * root) : (miss - last_miss_) / (probe_ - last_probe_);
    double next = probe_ - miss / slope;
    // A secant step misses by about the product of the last two misses, so it needs no probe.
    if (count_ > 1 && next > low_ && next < std::fmin(high_, kMaxVolatility) &&
        std::fabs(miss) <= 1e-6 * target_ &&
        std::fabs(miss * last_miss_) <= 1e-9 * target_ * target_)
      return {Finding::kFound, next};
    const bool stalling = count_ > kPatientProbes && count_ % 2 == 0;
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
  static constexpr int kMostProbes = 80;

  double lowest_;
  double target_;
  double vega_;  // the European's, at the first probe
  double probe_;
  double cheap_floor_ = 0;
  double low_ = 0;
  double high_ = 2 * kMaxVolatility;  // until a probe overshoots
  double last_probe_ = 0;
  double last_miss_ = 0;
  int count_ = 0;
};

}  // namespace warpcalc::pricing
