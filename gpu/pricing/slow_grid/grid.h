// A put with cash dividends or awkward rates, by explicit finite differences in log-moneyness.
//
// The option's life is cut into spans: at each ex-date, and at quarters of the time from today, so
// that the first weeks get as many steps as the last years. Each span has its own uniform grid,
// just wide enough for where the spot can be by its end, and the grid moves with the drift. So
// every step is the same average of three nodes, whatever the rates and the volatility. Values pass
// from one span's grid to the next by interpolation.
//
// Errors fall as the square of the spacing. A result is extrapolated from two grids, and their
// difference says how far to trust it.
#pragma once

#include <cstdint>

#include "gpu/pricing/kernels.h"

namespace warpcalc::pricing {

// Where the option's own log(spot / strike) can be.
struct Reach {
  double low;
  double high;
};

// One span. Node j is at log-moneyness centre + (j - nodes / 2) * spacing at its start, and moves
// by `drift` a step.
struct Span {
  double start;
  double end;
  double centre;
  double spacing;
  int today;  // the spot's node, in the span that starts today
  int steps;
  double drift;
  double up;  // the discounted weights of the node above, the node itself and the one below
  double own;
  double down;
  int samples;  // at its end each cell is averaged in so many parts; 0 is exactly, and 1 not at all
  double blur;  // the variance that this adds
};

class GridPlan {
 public:
  WARPCALC_HD GridPlan(const Contract& option, const Dividend* dividends)
      : option_(option), put_(option.put), dividends_(dividends), sign_(option.call ? -1 : 1) {}

  WARPCALC_HD const Contract& option() const { return option_; }
  WARPCALC_HD double ExDate(int index) const { return index < 0 ? 0 : dividends_[index].years; }
  // Per unit of the option's own strike.
  WARPCALC_HD double Amount(int index) const {
    return dividends_[index].amount / (option_.call ? put_.spot : put_.strike);
  }

  // reach[i] is the reach just after i dividends.
  WARPCALC_HD void FindReach(Reach* reach) const {
    const double today = sign_ * std::log(Moneyness(put_));
    reach[0] = {today, today};
    for (int i = 0; i < option_.dividends; ++i) {
      const Reach before = Widen(reach[i], ExDate(i - 1), ExDate(i));
      // A spot just above the dividend falls without limit in logarithms. Below this floor the
      // value is so nearly linear in the spot, and so seldom needed, that no nodes are spent there.
      const double floor = std::fmin(std::sqrt(kFloor * Amount(i)), 0.05 * Amount(i));
      reach[i + 1] = {std::log(std::fmax(std::exp(before.low) - Amount(i), floor)),
                      std::log(std::fmax(std::exp(before.high) - Amount(i), floor))};
    }
  }

  // Where the span that ends at `end`, after `paid` dividends, starts.
  WARPCALC_HD double StartBefore(double end, int paid) const {
    const double carry = std::fmax(std::fabs(put_.rate), std::fabs(put_.yield)) * end;
    const double deviation = put_.volatility * std::sqrt(end);
    const bool drifts =
        std::fabs(Drift()) * end > kMostDrift * deviation && deviation > kLeastWidth / 10;
    const bool coarse =
        deviation > kMostDeviation || (option_.american && (carry > kMostCarry || drifts));
    return std::fmax(ExDate(paid - 1), coarse ? end / 4 : 0);
  }

  WARPCALC_HD Span SpanOf(double start, double end, int paid, const Reach* reach, int nodes,
                          int samples) const {
    const double length = end - start;
    const double deviation = put_.volatility * std::sqrt(end);
    const Reach at_end = Widen(reach[paid], ExDate(paid - 1), end);
    const double width =
        std::fmax(at_end.high - at_end.low, std::fmax(2 * kDeviations * deviation, kLeastWidth));
    const double h = width / nodes;
    Span span{.start = start,
              .end = end,
              .spacing = h,
              .steps = StepsOf(start, end, nodes),
              .samples = samples};
    span.blur = h * h / 12 * (samples == 0 ? 1 : samples == 1 ? 0 : 1 + 2.0 / (samples * samples));

    // The moves of the whole span, in nodes: their variance, and how far the spot outruns the grid.
    const double variance =
        std::fmax(put_.volatility * put_.volatility * length - span.blur, 0.0) / (h * h);
    const int grain = nodes / 32;  // so that both grids of a pair slip the same distance
    const double slip =
        std::round(std::fmin(Slip(deviation / end) * length / h, variance / 2) / grain) * grain;
    span.centre = (start == 0 ? std::log(Moneyness(put_))
                              : sign_ * (at_end.low + at_end.high) / 2 - Drift() * length) +
                  slip * h;
    span.today = nodes / 2 - static_cast<int>(slip);
    if (span.steps == 0) return span;

    const double dt = length / span.steps;
    const double lean = slip / span.steps;
    const double up = (variance / span.steps + lean * lean + lean) / 2;
    const double down = up - lean;
    const double discount = std::exp(-put_.rate * dt);
    span.drift = (put_.rate - put_.yield) * dt -
                 std::log1p(up * std::expm1(h) + down * std::expm1(-h));  // keeps the forward exact
    span.up = discount * up;
    span.own = discount * (1 - up - down);
    span.down = discount * down;
    return span;
  }

  // Enough for each neighbour to weigh a sixth, where the scheme is most accurate, and exactly four
  // times as many for twice the nodes.
  WARPCALC_HD static int StepsOf(double start, double end, int nodes) {
    constexpr int kBase = 32;
    const double steps = 3 * kBase * kBase / (4 * kDeviations * kDeviations) * (end - start) / end;
    return static_cast<int>(std::ceil(steps)) * (nodes / kBase) * (nodes / kBase);
  }

 private:
  static constexpr double kDeviations = 5;
  static constexpr double kLeastWidth = 2e-4;  // with no volatility
  static constexpr double kFloor = 2e-6;
  // The first span is short enough for all of these.
  static constexpr double kMostCarry = 0.02;
  static constexpr double kMostDeviation = 0.5;
  static constexpr double kMostDrift = 1;  // in deviations

  WARPCALC_HD double Drift() const {
    return put_.rate - put_.yield - put_.volatility * put_.volatility / 2;
  }

  // A grid that stands still beside the exercise boundary has an error that depends on where
  // between two nodes it falls. So a slow drift is replaced by a fall at `speed`, which averages
  // that away.
  WARPCALC_HD double Slip(double speed) const {
    return option_.american && std::fabs(Drift()) < speed ? Drift() + speed : 0;
  }

  WARPCALC_HD Reach Widen(const Reach& reach, double from, double to) const {
    const double moved = sign_ * Drift() * (to - from);
    const double spread = kDeviations * put_.volatility * (std::sqrt(to) - std::sqrt(from));
    return {reach.low + moved - spread, reach.high + moved + spread};
  }

  const Contract& option_;
  const Put& put_;
  const Dividend* dividends_;
  double sign_;
};

// The value at any log-moneyness, from the nodes at a span's start.
struct Curve {
  const double* values;
  int nodes;
  double centre;
  double inverse_spacing;
  double at_zero;  // the value when the moneyness is zero

  WARPCALC_HD double At(double x) const {
    const double place = (x - centre) * inverse_spacing + 0.5 * nodes;
    if (place <= 0) return at_zero + (values[0] - at_zero) * std::exp(place / inverse_spacing);
    if (!(place < nodes - 1)) return values[nodes - 1];
    const int j = static_cast<int>(place);
    const double t = place - j;
    const double* const v = values + j;
    if (j < 2 || j > nodes - 4) return v[0] + t * (v[1] - v[0]);
    // Lagrange's polynomial through six nodes.
    const double outer = (t + 2) * (t - 3);
    const double middle = (t + 1) * (t - 2);
    const double inner = t * (t - 1);
    return inner * middle * (v[3] * (t + 2) - v[-2] * (t - 3)) * (1.0 / 120) +
           inner * outer * (v[-1] * (t - 2) - v[2] * (t + 1)) * (1.0 / 24) +
           middle * outer * (v[1] * t - v[0] * (t - 1)) * (1.0 / 12);
  }
};

// What the nodes hold at a span's end. Averaging a kink over its cell keeps the error from
// depending on where between two nodes it falls.
class SpanEnd {
 public:
  // `later` is null at expiry, and `dividend` is zero unless the span ends on an ex-date.
  WARPCALC_HD SpanEnd(const Contract& option, const Span& span, const Curve* later, double dividend)
      : option_(option), span_(span), later_(later), dividend_(dividend) {}

  WARPCALC_HD double At(double x) const {
    x -= span_.blur / 2;  // so that the cell's mean spot is the node's
    if (later_ == nullptr) {
      const double low = x - span_.spacing / 2;
      const double width = std::fmin(-low, span_.spacing);
      return width > 0 ? (width - std::exp(low) * std::expm1(width)) / span_.spacing : 0;
    }
    if (dividend_ == 0) return later_->At(x);

    // By trapezoids, each less the corner it cuts where exercise takes over.
    double sum = 0;
    double last_gain = 0;
    WARPCALC_NO_UNROLL
    for (int i = 0; i <= span_.samples; ++i) {
      const double moneyness =
          std::exp(x + span_.spacing * (static_cast<double>(i) / span_.samples - 0.5));
      const double held = HeldThroughExDate(moneyness);
      const double gain = option_.american ? 1 - moneyness - held : 0;
      sum += (i == 0 || i == span_.samples ? 0.5 : 1) * (held + std::fmax(gain, 0.0));
      if (gain * last_gain < 0) sum += gain * last_gain / (2 * std::fabs(gain - last_gain));
      last_gain = gain;
    }
    return sum / span_.samples;
  }

 private:
  // A call's value is per unit of its spot, so it also shrinks as that does.
  WARPCALC_HD double HeldThroughExDate(double moneyness) const {
    const double left = option_.call ? 1 - moneyness * dividend_ : moneyness - dividend_;
    if (!(left > 0)) return option_.call ? 0 : later_->at_zero;
    return (option_.call ? left : 1) * later_->At(std::log(option_.call ? moneyness / left : left));
  }

  const Contract& option_;
  const Span& span_;
  const Curve* later_;
  double dividend_;
};

// Today's nodes, with the spot's at `v`.
WARPCALC_HD Valuation FromNodes(const Contract& option, const double* v, double h) {
  const Put& put = option.put;
  const double moneyness = Moneyness(put);
  const auto is_exercised = [&](int j) {
    return option.american && v[j] > 0 && v[j] <= 1 - moneyness * std::exp(j * h) + 1e-11;
  };
  if (is_exercised(0)) return ExerciseNow(put);

  // Gamma jumps at the exercise boundary, so near it the differences are taken further off.
  constexpr int kClear = 4;
  int shift = 0;
  for (int j = kClear - 1; j > 0; --j)
    shift = is_exercised(-j) ? kClear - j : is_exercised(j) ? j - kClear : shift;
  const double* const at = v + shift;
  double slope = (8 * (at[1] - at[-1]) - (at[2] - at[-2])) / (12 * h);
  double bend = (16 * (at[1] + at[-1]) - (at[2] + at[-2]) - 30 * at[0]) / (12 * h * h);
  const double half_variance = put.volatility * put.volatility / 2;
  if (shift != 0 && Deviation(put) > h) {
    // Theta falls to zero at the boundary, and the pricing equation then gives gamma.
    const double carry = put.rate - put.yield - half_variance;
    const double theta_there = put.rate * at[0] - carry * slope - half_variance * bend;
    const double theta = theta_there * (1 - std::abs(shift) / (kClear - 0.5));
    slope -= shift * h * bend;
    bend = (put.rate * v[0] - carry * slope - theta) / half_variance;
  }
  return {v[0], slope / moneyness, (bend - slope) / (moneyness * moneyness)};
}

// Grows with the grid, as the cost of its steps does.
WARPCALC_HD int SamplesAtExDate(int nodes) { return nodes < 256 ? 3 : nodes / 16; }

// Solves on one grid. `nodes.Cross(span, end, american)` fills the nodes from `end`, steps them
// back to the span's start, and returns them; they stay valid until the next call has read `end`.
template <class Nodes>
WARPCALC_HD Valuation SolveGrid(const GridPlan& plan, const Reach* reach, Nodes& nodes) {
  const Contract& option = plan.option();
  const int count = nodes.count();
  Curve later{};
  int paid = option.dividends;
  double dividend = 0;
  for (double end = option.put.years;;) {
    const bool at_expiry = later.values == nullptr;
    const double start = plan.StartBefore(end, paid);
    const int samples = at_expiry ? 0 : dividend > 0 ? SamplesAtExDate(count) : 1;
    const Span span = plan.SpanOf(start, end, paid, reach, count, samples);
    const double* const values = nodes.Cross(
        span, SpanEnd(option, span, at_expiry ? nullptr : &later, dividend), option.american);
    if (start == 0) return FromNodes(option, values + span.today, span.spacing);

    const double discount = std::exp(-option.put.rate * (option.put.years - start));
    later = {values, count, span.centre, 1 / span.spacing,
             option.american ? std::fmax(discount, 1.0) : discount};
    dividend = start == plan.ExDate(paid - 1) ? plan.Amount(--paid) : 0;
    end = start;
  }
}

WARPCALC_HD GridResult Extrapolate(const Contract& option, const Valuation& coarse,
                                   const Valuation& fine) {
  const double correction = (fine.value - coarse.value) / 3;
  if (fine.exercised) return {fine, correction};
  // Gamma jumps at the exercise boundary, where extrapolating it would do harm.
  const Valuation held{std::fmax(fine.value + correction, 0.0),
                       fine.delta + (fine.delta - coarse.delta) / 3, fine.gamma};
  return {option.american ? Better(held, ExerciseNow(option.put)) : held, correction};
}

}  // namespace warpcalc::pricing
