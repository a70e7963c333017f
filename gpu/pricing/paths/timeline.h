// What all of a run's paths share: their steps, and the Brownian bridge between them.
//
// Up to 16 steps are knots. The Sobol point fixes the Brownian motions there: at expiry first, and
// then by halving. Between knots, each step draws from Philox, given where the next knot lies.
//
// A `Team` is the lanes that share a unit. Its ForEach(count, f) calls f(i) for each i, and then
// lets all lanes see what f wrote.
#pragma once

#include <algorithm>

#include "gpu/pricing/paths/draws.h"
#include "gpu/pricing/paths/run.h"

namespace warpcalc::pricing::paths {

// A step's times, as the contract counts them. The first step starts at -lead.
struct Interval {
  double from;
  double to;

  WARPCALC_HD double years() const { return std::fmax(to - from, 0.0); }
};

// A path on one asset reads only the first four reals at most steps, in one load.
template <class Real, class Motion>
struct alignas(4 * sizeof(Real)) Step {
  // The distance to the next knot is multiplied by `keep`, and gains a noise of this `spread`.
  Real keep;
  Real spread;
  Real is_date;   // 1 or 0
  Motion motion;  // the model's constants
  Real dividend;
  Real discount;  // from its end to the valuation
  Real interest;  // the rate's integral over it
  double end;
};

// Knot `place` lies between two that come before it in the bridge's order. Place 0 is today.
template <class Real>
struct Knot {
  int place;
  int left;
  int right;
  Real from_left;
  Real from_right;
  Real spread;
};

// It is in the memory that a team shares, and its steps are in the unit's scratch.
template <class Model>
struct Timeline {
  using Real = Model::Real;
  using Step = paths::Step<Real, typename Model::Motion>;

  // One draw from Philox serves so many steps.
  static constexpr uint32_t kGroup = Model::kMostFactors < 4 ? 4 / Model::kMostFactors : 1;

  WARPCALC_HD Timeline() {}  // NOLINT(modernize-use-equals-default): it leaves all unset

  template <class Team>
  WARPCALC_HD void Build(const Unit& unit) {
    Team::ForEach(1, [&](int /*lane*/) {
      unit.Open(run);
      ChooseKnots();
    });
    Step* const steps = unit.Scratch<Step>();
    Team::ForEach(run.steps(), [&](uint32_t i) { Place(i, steps); });
    Team::ForEach(run.steps(), [&](uint32_t i) { Fill(i, steps); });
    Team::ForEach(Model::Factors(run), [&](int factor) {
      terms.Fill(run, factor);
      if (factor == 0) OrderKnots(steps);
    });
    Team::ForEach(knot_count * Model::Factors(run) * kReplicates,
                  [&](uint32_t i) { scrambles.Draw(run.seed, i / kReplicates, i % kReplicates); });
  }

  union {
    Run run;
  };
  int knot_count;
  uint32_t steps_to[kDimensions + 1];  // each place
  Knot<Real> knots[kDimensions];       // in the bridge's order
  Scrambles scrambles;
  Model::Terms terms;

 private:
  // The first i below `count` for which is_before(i) is false, or else `count`.
  template <class Function>
  WARPCALC_HD static uint32_t CountBefore(uint32_t count, Function is_before) {
    uint32_t low = 0;
    while (low < count) {
      const uint32_t middle = (low + count) / 2;
      is_before(middle) ? low = middle + 1 : count = middle;
    }
    return low;
  }

  WARPCALC_HD void ChooseKnots() {
    const uint32_t most = kDimensions / Model::Factors(run);
    const uint32_t grain = run.steps() >= most * kGroup ? kGroup : 1;
    const uint32_t grains = (run.steps() + grain - 1) / grain;
    const uint32_t count = std::min(most, grains);
    knot_count = static_cast<int>(count);
    for (uint32_t place = 0; place <= count; ++place)
      steps_to[place] = std::min(place * grains / count * grain, run.steps());
  }

  // Merges the marks and the breaks. A dividend that goes ex on a date is paid before that date.
  WARPCALC_HD void Place(uint32_t event, Step* steps) const {
    constexpr double kSameTime = 1e-12;
    const auto break_is_first = [&](uint32_t a_break, uint32_t mark) {
      return run.breaks[a_break].years <= run.MarkAt(mark) + kSameTime;
    };
    if (event < run.marks) {
      const auto breaks = static_cast<uint32_t>(run.breaks.size());
      Step& step =
          steps[event + CountBefore(breaks, [&](uint32_t i) { return break_is_first(i, event); })];
      step.end = run.MarkAt(event);
      step.is_date = (event + 1) % run.substeps == 0 ? 1 : 0;
      step.dividend = 0;
    } else {
      const uint32_t own = event - run.marks;
      Step& step =
          steps[own + CountBefore(run.marks, [&](uint32_t i) { return !break_is_first(own, i); })];
      step.end = run.breaks[own].years;
      step.is_date = 0;
      step.dividend = static_cast<Real>(run.breaks[own].amount / run.money);
    }
  }

  WARPCALC_HD double TimeAfter(uint32_t count, const Step* steps) const {
    return count == 0 ? -run.contract.lead : steps[count - 1].end;
  }

  WARPCALC_HD void Fill(uint32_t index, Step* steps) const {
    Step& step = steps[index];
    const Interval interval{TimeAfter(index, steps), step.end};
    const uint32_t place =
        CountBefore(knot_count, [&](uint32_t i) { return steps_to[i] <= index; });
    const double left = std::fmax(TimeAfter(steps_to[place], steps) - step.end, 0.0);
    const double keep = left > 0 ? left / (left + interval.years()) : 0;
    step.keep = static_cast<Real>(keep);
    step.spread = static_cast<Real>(std::sqrt(keep * interval.years()));
    step.motion = Model::MotionOver(run, interval);
    const double interest = run.contract.Interest(step.end);
    step.discount = static_cast<Real>(std::exp(-interest));
    step.interest =
        static_cast<Real>(interest - (index == 0 ? 0 : run.contract.Interest(interval.from)));
  }

  WARPCALC_HD void OrderKnots(const Step* steps) {
    const auto between = [&](int early, int late) {
      return std::fmax(TimeAfter(steps_to[late], steps) - TimeAfter(steps_to[early], steps), 0.0);
    };
    knots[0] = {knot_count, 0, 0, 0, 0, static_cast<Real>(std::sqrt(between(0, knot_count)))};
    Knot<Real>* next = knots + 1;
    for (int stride = kDimensions / 2; stride > 0; stride /= 2) {
      for (int place = stride; place < knot_count; place += 2 * stride) {
        const int right = std::min(place + stride, knot_count);
        const double before = between(place - stride, place);
        const double share = before > 0 ? before / (before + between(place, right)) : 0;
        *next++ = {place,
                   place - stride,
                   right,
                   static_cast<Real>(1 - share),
                   static_cast<Real>(share),
                   static_cast<Real>(std::sqrt(before * (1 - share)))};
      }
    }
  }
};

}  // namespace warpcalc::pricing::paths
