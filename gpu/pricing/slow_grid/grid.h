// Any option, as a put, by explicit finite differences in log-moneyness. It takes about a hundred
// times as long as gpu/pricing/grid, and prices what lies outside that one's range.
//
// The option's life is cut into spans: at each ex-date and point of a curve, and at quarters of the
// time from today, so that the first weeks get as many steps as the last years. Each span has its
// own uniform grid, just wide enough for where the spot can be by its end, and the grid moves with
// the drift. So every step is the same average of three nodes, whatever the rates and the
// volatility. Values pass from one span's grid to the next by interpolation.
//
// Errors fall as the square of the spacing. A result is extrapolated from two grids, and their
// difference says how far to trust it.
#pragma once

#include <cstdint>

#include "gpu/pricing/formula/closed_form.h"
#include "gpu/pricing/model/worth.h"

namespace warpcalc::pricing::slow_grid {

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

// What sets one solve of an option apart. A bump changes the weights but not where the nodes lie,
// so the value is smooth in it.
struct Variation {
  bool for_greeks =
      false;  // the spans shrink towards today, as the spot may be beside the boundary
  double volatility = 0;
  double rate = 0;
  double yield = 0;
};

class GridPlan {
 public:
  WARPCALC_HD GridPlan(const Option& option, const Variation& variation)
      : option_(option),
        put_(AsPut(option)),
        variation_(variation),
        sign_(option.call ? -1 : 1),
        deviations_(variation.for_greeks && HasKinkSoon(option) ? kDeviations + 1 : kDeviations),
        largest_rate_(std::fmax(option.rates().RangeUntil(put_.years).largest(),
                                option.yields().RangeUntil(put_.years).largest())),
        in_the_money_((option.call ? option.spot - option.strike
                                   : option.strike - SpotLess(option, option.dividends)) > 0) {}

  WARPCALC_HD const Option& option() const { return option_; }
  WARPCALC_HD int dividends() const { return static_cast<int>(option_.dividends.size()); }
  WARPCALC_HD double ExDate(int index) const {
    return index < 0 ? 0 : option_.dividends[index].years;
  }
  // Per unit of the option's own strike.
  WARPCALC_HD double Amount(int index) const {
    return option_.dividends[index].amount / option_.strike;
  }

  // The put, bumped, with the rates that hold on average between two times.
  WARPCALC_HD Put PutBetween(double from, double to) const {
    Put put = put_;
    put.volatility += variation_.volatility;
    (option_.call ? put.yield : put.rate) = option_.rates().Mean(from, to) + variation_.rate;
    (option_.call ? put.rate : put.yield) = option_.yields().Mean(from, to) + variation_.yield;
    return put;
  }

  // reach[i] is the reach just after i dividends.
  WARPCALC_HD void FindReach(Reach* reach) const {
    const double today = sign_ * std::log(Moneyness(put_));
    reach[0] = {today, today};
    for (int i = 0; i < dividends(); ++i) {
      const Reach before = Widen(reach[i], ExDate(i - 1), ExDate(i));
      // A spot just above the dividend falls without limit in logarithms. Below this floor the
      // value is so nearly linear in the spot, and so seldom needed, that no nodes are spent there.
      const double floor = std::fmin(std::sqrt(kFloor * Amount(i) * Scale()), 0.05 * Amount(i));
      reach[i + 1] = {std::log(std::fmax(std::exp(before.low) - Amount(i), floor)),
                      std::log(std::fmax(std::exp(before.high) - Amount(i), floor))};
    }
  }

  // Where the span that ends at `end`, after `paid` dividends, starts.
  WARPCALC_HD double StartBefore(double end, int paid) const {
    const double deviation = put_.volatility * std::sqrt(end);
    const bool drifts =
        std::fabs(Drift(0, end)) * end > kMostDrift * deviation && deviation > kLeastWidth / 10;
    const bool may_be_beside = option_.american && in_the_money_;
    const double most_carry = may_be_beside ? kMostCarry / 10 : kMostCarry;
    const bool coarse = deviation > kMostDeviation ||
                        (option_.american && (largest_rate_ * end > most_carry || drifts));
    // Rounding swamps gamma sooner where the spot is far below the strike.
    const double least =
        kFinestDeviation * std::sqrt(std::fmax(option_.strike / (2 * option_.spot), 1.0));
    const bool shrinks = variation_.for_greeks && may_be_beside && deviation > 2 * least;
    const double finest = end * (least / deviation) * (least / deviation);
    const double cut = coarse ? end / 4 : shrinks ? std::fmax(end / 16, finest) : 0;
    return std::fmax(std::fmax(ExDate(paid - 1), option_.ChangeBefore(end)), cut);
  }

  WARPCALC_HD Span SpanOf(double start, double end, int paid, const Reach* reach, int nodes,
                          int samples) const {
    const double length = end - start;
    const double deviation = put_.volatility * std::sqrt(end);
    const Reach at_end = Widen(reach[paid], ExDate(paid - 1), end);
    const double width =
        std::fmax(at_end.high - at_end.low, std::fmax(2 * deviations_ * deviation, kLeastWidth));
    const double h = width / nodes;
    Span span{.start = start,
              .end = end,
              .spacing = h,
              .steps = StepsOf(start, end, nodes, deviations_),
              .samples = samples};
    span.blur = h * h / 12 * (samples == 0 ? 1 : samples == 1 ? 0 : 1 + 2.0 / (samples * samples));

    // The moves of the whole span, in nodes: their variance, and how far the spot outruns the grid.
    const auto variance_at = [&](double volatility) {
      return std::fmax(volatility * volatility * length - span.blur, 0.0) / (h * h);
    };
    const Put put = PutBetween(start, end);
    const double variance = variance_at(put.volatility);
    const double drift = Drift(start, end);
    const int grain = nodes / 32;  // so that both grids of a pair slip the same distance
    const double slip = std::round(std::fmin(Slip(drift, deviation / end) * length / h,
                                             variance_at(put_.volatility) / 2) /
                                   grain) *
                        grain;
    span.centre = (start == 0 ? std::log(Moneyness(put_))
                              : sign_ * (at_end.low + at_end.high) / 2 - drift * length) +
                  slip * h;
    span.today = nodes / 2 - static_cast<int>(slip);
    if (span.steps == 0) return span;

    const double dt = length / span.steps;
    const double lean = slip / span.steps;
    const double up = (variance / span.steps + lean * lean + lean) / 2;
    const double down = up - lean;
    const double discount = std::exp(-put.rate * dt);
    span.drift = (put.rate - put.yield) * dt -
                 std::log1p(up * std::expm1(h) + down * std::expm1(-h));  // keeps the forward exact
    span.up = discount * up;
    span.own = discount * (1 - up - down);
    span.down = discount * down;
    return span;
  }

  // Enough for each neighbour to weigh a sixth, where the scheme is most accurate, and exactly four
  // times as many for twice the nodes.
  WARPCALC_HD static int StepsOf(double start, double end, int nodes,
                                 double deviations = kDeviations) {
    constexpr int kBase = 32;
    const double steps = 3 * kBase * kBase / (4 * deviations * deviations) * (end - start) / end;
    return static_cast<int>(std::ceil(steps)) * (nodes / kBase) * (nodes / kBase);
  }

 private:
  static constexpr double kDeviations = 5;
  static constexpr double kLeastWidth = 2e-4;  // with no volatility
  static constexpr double kFloor = 2e-6;
  // The first span is short enough for all of these.
  static constexpr double kMostCarry = 0.02;
  static constexpr double kMostDeviation = 0.5;
  static constexpr double kMostDrift = 1;             // in deviations
  static constexpr double kFinestDeviation = 1.5e-4;  // for the Greeks

  // Within hours of a kink, theta feels it from further away than the price does.
  WARPCALC_HD static bool HasKinkSoon(const Option& o) {
    return (o.dividends.empty() ? o.expiry_years : o.dividends.front().years) < 1e-3;
  }

  // The errors are held to the strike, or to the spot of a call that has next to none.
  WARPCALC_HD double Scale() const {
    return option_.call ? std::fmax(option_.spot / option_.strike / 100, 1.0) : 1;
  }

  WARPCALC_HD double Drift(double from, double to) const {
    return sign_ * (option_.rates().Mean(from, to) - option_.yields().Mean(from, to)) -
           put_.volatility * put_.volatility / 2;
  }

  // A grid that stands still beside the exercise boundary has an error that depends on where
  // between two nodes it falls. So a slow drift is replaced by a fall at `speed`, which averages
  // that away.
  WARPCALC_HD double Slip(double drift, double speed) const {
    return option_.american && std::fabs(drift) < speed ? drift + speed : 0;
  }

  WARPCALC_HD Reach Widen(const Reach& reach, double from, double to) const {
    const double moved = sign_ * Drift(from, to) * (to - from);
    const double spread = deviations_ * put_.volatility * (std::sqrt(to) - std::sqrt(from));
    return {reach.low + moved - spread, reach.high + moved + spread};
  }

  const Option& option_;
  Put put_;
  Variation variation_;
  double sign_;
  double deviations_;  // how far the nodes reach
  double largest_rate_;
  bool in_the_money_;  // today, or once its dividends are paid
};

// The value at any log-moneyness, from the nodes at a span's start.
struct Profile {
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
  WARPCALC_HD SpanEnd(const Option& option, const Span& span, const Profile* later, double dividend)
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

  const Option& option_;
  const Span& span_;
  const Profile* later_;
  double dividend_;
};

// Today's nodes, with the spot's at `v`.
WARPCALC_HD Valuation FromNodes(const Put& put, bool american, const double* v, double h) {
  const double moneyness = Moneyness(put);
  const auto is_exercised = [&](int j) {
    return american && v[j] > 0 && v[j] <= 1 - moneyness * std::exp(j * h) + 1e-12;
  };
  if (is_exercised(0)) return ExerciseNow(put);
  const double slope = (8 * (v[1] - v[-1]) - (v[2] - v[-2])) / (12 * h);
  // Every fourth node, because the finest spacing is so small that rounding would show in theta.
  double bend = (16 * (v[4] + v[-4]) - (v[8] + v[-8]) - 30 * v[0]) / (192 * h * h) - slope;

  // Gamma jumps at the exercise boundary, where theta is zero and the pricing equation gives it.
  constexpr int kClear = 12;
  if ((is_exercised(-kClear) || is_exercised(kClear)) && put.volatility > 0) {
    bend =
        (put.rate * v[0] - (put.rate - put.yield) * slope) / (put.volatility * put.volatility / 2);
  }
  return {v[0], slope / moneyness, bend / (moneyness * moneyness)};
}

// Grows with the grid, as the cost of its steps does.
WARPCALC_HD int SamplesAtExDate(int nodes) { return nodes < 256 ? 3 : nodes / 16; }

// Solves on one grid. `nodes.Cross(span, end, american)` fills the nodes from `end`, steps them
// back to the span's start, and returns them; they stay valid until the next call has read `end`.
template <class Nodes>
WARPCALC_HD Valuation SolveGrid(const GridPlan& plan, const Reach* reach, Nodes& nodes) {
  const Option& option = plan.option();
  const int count = nodes.count();
  Profile later{};
  int paid = plan.dividends();
  double dividend = 0;
  double at_zero = 1;
  for (double end = option.expiry_years;;) {
    const bool at_expiry = later.values == nullptr;
    const double start = plan.StartBefore(end, paid);
    const int samples = at_expiry ? 0 : dividend > 0 ? SamplesAtExDate(count) : 1;
    const Span span = plan.SpanOf(start, end, paid, reach, count, samples);
    const double* const values = nodes.Cross(
        span, SpanEnd(option, span, at_expiry ? nullptr : &later, dividend), option.american);
    const Put put = plan.PutBetween(start, end);
    if (start == 0) return FromNodes(put, option.american, values + span.today, span.spacing);

    at_zero = std::fmax(at_zero * std::exp(-put.rate * (end - start)), option.american ? 1.0 : 0.0);
    later = {values, count, span.centre, 1 / span.spacing, at_zero};
    dividend = start == plan.ExDate(paid - 1) ? plan.Amount(--paid) : 0;
    end = start;
  }
}

struct GridResult {
  Valuation valuation;
  double correction = 0;  // what extrapolation added to the finer grid's value
};

WARPCALC_HD GridResult Extrapolate(const Option& option, const Valuation& coarse,
                                   const Valuation& fine) {
  const double correction = (fine.value - coarse.value) / 3;
  if (fine.exercised) return {fine, correction};
  // Gamma jumps at the exercise boundary, where extrapolating it would do harm.
  const Valuation held{std::fmax(fine.value + correction, 0.0),
                       fine.delta + (fine.delta - coarse.delta) / 3, fine.gamma};
  return {option.american ? Better(held, ExerciseNow(AsPut(option))) : held, correction};
}

}  // namespace warpcalc::pricing::slow_grid
