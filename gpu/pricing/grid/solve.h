// An option's value on the grid: span by span from expiry, fill the nodes from the later span's,
// and step them back.
//
// A `Team` is the lanes that share a row, which all run this code with the same values. It has
//   void Once(f)                    calls f in one lane, between the others' reads of its writes
//   void ForEach(count, f)          calls f(i) for each i, and lets all lanes see what it wrote
//   int Last(count, f)              the same, and returns the last i for which f was true, or -1
//   void Run<Rule>(stretch, nodes)  takes the nodes through a Stretch
//   void Sync()                     ends the lanes' reads of what is about to be written
#pragma once

#include <new>

#include "gpu/pricing/grid/plan.h"
#include "gpu/pricing/grid/rules.h"
#include "gpu/pricing/model/worth.h"

namespace warpcalc::pricing::grid {

// The memory that a team shares. What is the same for all lanes is kept here once, because on a
// card a copy for each lane overflows the registers and then the cache.
template <class Rule>
struct Workspace {
  using Real = Rule::Real;

  WARPCALC_HD Workspace() {}  // NOLINT(modernize-use-equals-default): it leaves all unset

  union {
    Option option;
  };
  bool suits;
  union {
    Plan<Real> plan;
  };
  NetSpots net;
  Span<Real> span;
  // This span's nodes and the later one's, by turns.
  Rule::Node time_values[2][Rule::kCapacity];
  Real payoffs[2][Rule::kCapacity];
};

enum class Verdict : uint8_t {
  kSolved,
  kNeedsDoubles,
  kNeedsFine,   // the Greeks need doubles and Aim::kFineGreeks
  kNeedsSharp,  // or Aim::kSharpGreeks
  kBeyond,      // the option needs the slow grid
};

struct Solution {
  Verdict verdict;
  Worth worth;
};

template <class Rule, class Team>
class Solver {
 public:
  using Real = typename Rule::Real;
  using Node = typename Rule::Node;

  WARPCALC_HD Solver(const Team& team, Workspace<Rule>& memory)
      : team_(team), o_(memory.option), memory_(memory) {}

  // A price can be solved for a `width` of places above today's as well.
  WARPCALC_HD Solution Solve(const Option& option, Aim aim, float width = 0) {
    team_.Once([&] {
      new (&memory_.option) Option(option);
      const Outlook outlook(o_);
      memory_.suits = Suits(o_, outlook);
      if (memory_.suits) new (&memory_.plan) Plan<Real>(o_, outlook, aim, width, memory_.net);
    });
    if (!memory_.suits) return {Verdict::kBeyond};
    team_.ForEach(static_cast<int>(o_.dividends.size()) + 1,
                  [&](int count) { memory_.plan.FindNetSpots(count); });
    sign_ = o_.call ? -1 : 1;
    log_moneyness_ = static_cast<Real>(std::log(o_.spot / o_.strike));
    const Span<Real>& span = memory_.span;
    float work = 0;
    for (int turn = 0;; turn = 1 - turn) {
      team_.Once([&] { memory_.span = memory_.plan.Next(); });
      work += static_cast<float>(span.nodes) * static_cast<float>(span.steps);
      if (span.nodes == 0 || work > kMostWork) return {Verdict::kBeyond};
      if (span.nodes > Rule::kCapacity) return {Verdict::kNeedsDoubles};
      const Nodes<Real, Node> later = nodes_;
      nodes_ = {memory_.time_values[turn], memory_.payoffs[turn], span.nodes, span.today,
                1 / span.spacing};
      Fill(span, later);
      StepBack(span);
      if (span.start == 0) return ReadToday(span, aim);
      nodes_.low_slope = LowSlope(span);
    }
  }

  // The price at another spot within that width, once the option is solved.
  WARPCALC_HD double PriceAt(double spot) const {
    const double exercise = o_.call ? spot - o_.strike : o_.strike - spot;
    const Real time_value = nodes_.At(sign_ * static_cast<Real>(std::log(spot / o_.spot)),
                                      static_cast<Real>(exercise / o_.strike));
    return PriceWith(exercise, time_value);
  }

 private:
  // The correction for the weights' rounding is good for about this many steps.
  static constexpr int kLongestStretch = 512;
  static constexpr int kWarySteps = 4;

  // No price is below zero, and no American's is below its exercise value. NaN stays NaN.
  WARPCALC_HD double PriceWith(double exercise, Real time_value) const {
    const double price = Positive(exercise) + time_value * o_.strike;
    const double least = o_.american ? Positive(exercise) : 0;
    return price < least ? least : price;
  }

  // The value less that of exercising; at expiry, less the payoff's straight line.
  WARPCALC_HD Node Margin(const Span<Real>& span, int j) const {
    if (!span.at_expiry) return nodes_.Smooth(j, 1);
    Node margin{};  // nvcc 13.0 leaves the tangents of a Node{value} unset in a conditional
    ValueOf(margin) = -(nodes_.payoffs[j] + sign_ * span.dividend);
    return margin;
  }

  WARPCALC_HD void Fill(const Span<Real>& span, const Nodes<Real, Node>& later) {
    const int kink = team_.Last(span.nodes, [&](int j) {
      const Real place = static_cast<Real>(j - span.today) * span.spacing;
      const Real payoff = -sign_ * std::expm1(log_moneyness_ + sign_ * place);
      const Real spot = 1 - sign_ * payoff;
      const Real paid = Least(span.dividend, spot);
      const Real after = payoff + sign_ * paid;
      Node node{};
      if (!span.at_expiry) {
        const Real drop = paid > 0 ? std::log1p(-Least(paid / spot, Real{0.999999F})) : 0;
        node = later.At(place + sign_ * drop, after);
        if (o_.american && ValueOf(node) < 0 && after > 0) node = {};
      }
      // What the dividend adds to max(payoff, 0).
      ValueOf(node) += after > 0 ? sign_ * paid - Positive(-payoff) : -Positive(payoff);
      nodes_.time_values[j] = node;
      nodes_.payoffs[j] = payoff;
      const Node margin = Margin(span, j);
      return ValueOf(margin) < 0;
    });
    if (!o_.call && span.dividend > 1 - nodes_.payoffs[0])
      CorrectFloor(span, span.at_expiry ? -1 : -1 - ValueOf(later.low_slope));
    if (span.kinked && kink >= 0) CorrectKink(span, kink);
  }

  // Exercises a call before its ex-date, up to node `kink`, and corrects the corner beyond that.
  WARPCALC_HD void CorrectKink(const Span<Real>& span, int kink) {
    const bool inside = kink >= 1 && kink + 2 < span.nodes;
    const int first = inside ? kink : 1;
    const KinkCorrection<Real, Node> correction([&](int i) { return Margin(span, first + i); });
    if (inside && span.start == 0 && !span.at_expiry) corner_ = correction.slope();
    team_.Sync();
    team_.ForEach(std::min(kink + 3, span.nodes), [&](int j) {
      Node& node = nodes_.time_values[j];
      if (!span.at_expiry && ValueOf(node) < 0) node = {};
      if (inside) node = node + correction.At(j - kink);
    });
  }

  // A put's value also turns a corner, by `slope`, where the dividend takes the whole spot.
  WARPCALC_HD void CorrectFloor(const Span<Real>& span, Real slope) const {
    const auto left = [&](int j) { return 1 - nodes_.payoffs[j] - span.dividend; };
    const int kink = team_.Last(span.nodes, [&](int j) { return left(j) < 0; });
    if (kink < 1 || kink + 2 >= span.nodes) return;
    const KinkCorrection<Real, Real> correction([&](int i) { return left(kink + i); });
    team_.ForEach(
        3, [&](int i) { ValueOf(nodes_.time_values[kink + i]) += slope * correction.At(i); });
  }

  // A step in which the rate or the yield changes takes their means.
  WARPCALC_HD void StepBack(const Span<Real>& span) {
    const double dt = (span.end - span.start) / span.steps;
    const Real deepest = nodes_.payoffs[0];
    const Real at_today = nodes_.payoffs[std::clamp(span.today, 0, span.nodes - 1)];
    const bool may_exercise = o_.american && deepest > 0 && (!span.waits || span.on_floor);
    const bool stops = span.starts_at_ex_date || span.start == 0;
    team_.Sync();
    for (int left = span.steps; left > 0;) {
      const bool first = left == span.steps;
      const double to = first ? span.end : span.start + left * dt;
      const double change = o_.ChangeBefore(to);
      const int steady = change <= span.start ? left : static_cast<int>((to - change) / dt);
      const int steps = std::clamp(steady, 1, std::min(left, int{kLongestStretch}));
      left -= steps;
      const double from = span.start + left * dt;
      const Motion<Real> motion(sign_, static_cast<Real>(o_.volatility),
                                static_cast<Real>(o_.rates().Mean(from, to)),
                                static_cast<Real>(o_.yields().Mean(from, to)),
                                static_cast<Real>(dt), span.spacing, !span.waits);
      const bool can_exercise =
          may_exercise && (motion.Gain(deepest) > 0 || motion.Gain(Real{1e-30F}) > 0);
      // The correction at the strike dips below zero for one step.
      const int wary_first = first && span.at_expiry ? 1 : 0;
      const int wary_last = stops ? std::clamp(kWarySteps - left, 0, steps - wary_first) : 0;
      if (!can_exercise) DiffuseVega(motion.weights, Real{-0.5});
      team_.template Run<Rule>(Stretch<Real>{motion, steps, can_exercise, wary_first, wary_last},
                               nodes_);
      if (!can_exercise) DiffuseVega(motion.weights, Real{0.5});
      gain_ = can_exercise && motion.Lifts(at_today) ? motion.Gain(at_today) : 0;
    }
  }

  // Each step adds to vega from the values before it, which is half a step early. So the vega that
  // enters a stretch is taken back by half a step, and all that leaves it goes on by as much.
  WARPCALC_HD void DiffuseVega(const Stencil<Real>& weights, Real steps) const {
    if constexpr (kHasTangents<Node>) {
      Node* const inner = nodes_.time_values + 1;
      Real* const changes = memory_.payoffs[nodes_.payoffs == memory_.payoffs[0] ? 1 : 0];
      team_.ForEach(nodes_.count - 2, [&](int j) {
        changes[j] =
            weights.Apply(inner[j - 1].vega, inner[j].vega, inner[j + 1].vega, -inner[j].vega);
      });
      team_.ForEach(nodes_.count - 2, [&](int j) { inner[j].vega += steps * changes[j]; });
    }
  }

  // Where a put's nodes stop at the floor, the values below lead to that of a spot of zero.
  WARPCALC_HD Node LowSlope(const Span<Real>& span) const {
    Node other = nodes_.time_values[3];
    Real payoff = nodes_.payoffs[3];
    if (span.on_floor) {
      const auto left = static_cast<Real>(o_.expiry_years - span.start);
      const auto rate = static_cast<Real>(o_.rates().Mean(span.start, o_.expiry_years));
      payoff = 1;
      other = {};
      if (!o_.american || rate <= 0) {
        ValueOf(other) = std::expm1(-rate * left);
        if constexpr (kHasTangents<Node>) other.rho = -left * (1 + other.value);
      }
    }
    return (other - nodes_.time_values[0]) * (1 / (payoff - nodes_.payoffs[0]));
  }

  WARPCALC_HD Solution ReadToday(const Span<Real>& span, Aim aim) const {
    const Node here = nodes_.time_values[span.today];
    const Real time_value = ValueOf(here);
    if (!std::isfinite(time_value)) return {Verdict::kBeyond};
    // A price within its error of the exercise value is taken to be that.
    const Real doubt = aim == Aim::kPrice ? gain_ / 10 : 0;
    const double exercise = o_.exercise_value();
    Worth worth{.price = exercise, .exercised = gain_ > 0 && time_value <= doubt};
    if (!worth.exercised) worth.price = PriceWith(exercise, time_value);
    if constexpr (kHasTangents<Node>) return ReadGreeks(span, aim, worth);
    return {Verdict::kSolved, worth};
  }

  WARPCALC_HD Solution ReadGreeks(const Span<Real>& span, Aim aim, Worth worth) const {
    const Node here = nodes_.time_values[span.today];
    const Real payoff = nodes_.payoffs[span.today];
    const auto at = [&](int by) {
      return nodes_.Smooth(span.today + by, payoff).value - here.value;
    };
    const double h = span.spacing;
    const double dt = span.end / span.steps;
    const double variance = o_.volatility * o_.volatility;
    const double moneyness = o_.spot / o_.strike;
    const double slope = sign_ * (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * h);
    double bend = (16 * (at(1) + at(-1)) - (at(2) + at(-2))) / (12 * h * h) - slope;

    // Gamma jumps at the exercise boundary, so differences need some nodes between it and them.
    constexpr int kClear = 5;
    bool lifted = false;
    bool held = false;
    for (int by = -kClear; by <= kClear; ++by) {
      const Real value = nodes_.time_values[span.today + by].value;
      lifted |= value < 3 * gain_;
      held |= value > 0;
    }
    const bool beside = gain_ > 0 && lifted && held;
    if (beside) bend = 2 * gain_ / (dt * variance);  // as theta is zero there

    worth.delta = slope / moneyness - (payoff > 0 ? sign_ : 0);
    worth.gamma = bend / (moneyness * o_.spot);
    worth.vega = here.vega * o_.strike;
    worth.rho = here.rho * o_.strike;
    if (aim != Aim::kGreeks) return {Verdict::kSolved, worth};
    // A slight corner just before an ex-date is misplaced by the value's error.
    if (beside || corner_ < Real{1.5e-4F}) return {Verdict::kNeedsSharp, worth};
    if (TurnsOnTiming(here)) return {Verdict::kNeedsFine, worth};

    // Theta is what is left of gamma in the pricing equation, with all its rounding.
    const double noise = 4 * kRounding * std::fabs(here.value) / dt;
    const double theta = GreeksOf(o_, worth).theta / o_.strike;
    const double allowed =
        std::fmin(std::fmax(5e-5, 0.01 * std::fabs(theta)),
                  std::fmax(0.02 * moneyness * moneyness, 0.01 * std::fabs(bend)) * variance / 2);
    return {sizeof(Real) < sizeof(double) && noise > allowed ? Verdict::kNeedsDoubles
                                                             : Verdict::kSolved,
            worth};
  }

  // The steps fix when a put is exercised between its ex-dates, and the error that this leaves in
  // vega and rho grows with the interest at stake. It matters where vega is small beside that, or
  // where exercise pays for only a few steps.
  WARPCALC_HD bool TurnsOnTiming(const Node& here) const {
    if (o_.call || !o_.american || o_.dividends.empty() || o_.spot >= o_.strike) return false;
    const double interest = o_.rates().Mean(0, o_.expiry_years) * o_.expiry_years;
    return here.rho < -0.012 &&
           (1.5 * here.vega + 0.015 < interest || (memory_.plan.on_verge() && interest > 0.03));
  }

  const Team& team_;
  const Option& o_;
  Workspace<Rule>& memory_;
  Real sign_ = 1;
  Real log_moneyness_ = 0;
  Nodes<Real, Node> nodes_{};
  Real gain_ = 0;    // of exercising at today's spot, over the latest step
  Real corner_ = 1;  // the turn, over one spacing, of a kink at the end of today's span
};

}  // namespace warpcalc::pricing::grid
