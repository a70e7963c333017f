// Takes paths through a timeline, and adds up what they pay.
//
// A `Model` is one path of the underlying. It is made from the run and its terms, and has
//   kMostFactors, Factors(run)         how many Brownian motions drive it
//   Terms, with Fill(run, factor)      any constants that are too many for each path to hold
//   Motion, MotionOver(run, interval)  its constants for a step
//   Advance(step, motions)             takes a step, given the Brownian motions at its end
// payoffs/payoff.h describes a `Tally`.
#pragma once

#include "gpu/pricing/paths/timeline.h"

namespace warpcalc::pricing::paths {

// Leaves the Brownian motions at each place in `at`, factor after factor.
template <class Model, class Real>
WARPCALC_HD void FixKnots(const Timeline<Model>& line, const Draws<Real>& draws, Real* at) {
  const int factors = Model::Factors(line.run);
  Real normals[kDimensions];
  draws.SobolNormals(line.knot_count * factors, normals);
  for (int f = 0; f < factors; ++f) at[f] = 0;
  WARPCALC_NO_UNROLL
  for (int i = 0; i < line.knot_count; ++i) {
    const Knot<Real>& knot = line.knots[i];
    WARPCALC_NO_UNROLL
    for (int f = 0; f < factors; ++f) {
      at[knot.place * factors + f] = knot.from_left * at[knot.left * factors + f] +
                                     knot.from_right * at[knot.right * factors + f] +
                                     knot.spread * normals[i * factors + f];
    }
  }
}

// The discounted payoff of one path.
template <class Model, class Tally, class Real = Model::Real>
WARPCALC_HD Real Walk(const Timeline<Model>& line, const typename Timeline<Model>::Step* steps,
                      const Draws<Real>& draws, Model path, Tally tally) {
  constexpr int kFactors = Model::kMostFactors;
  constexpr uint32_t kGroup = Timeline<Model>::kGroup;
  constexpr int kDraws = (kFactors + 3) / 4;
  const int factors = Model::Factors(line.run);
  Real at[kDimensions + kFactors];
  FixKnots(line, draws, at);

  // The steps go in groups, each of which shares its draws.
  Real goal[kFactors];
  Real distance[kFactors];
  Real normals[4 * kDraws] = {};
  uint32_t first = 0;
  const auto draw = [&] {
    WARPCALC_UNROLL
    for (int i = 0; i < kDraws; ++i) {
      if (i == 0 || 4 * i < factors) draws.StepNormals(first * kDraws + i, normals + 4 * i);
    }
  };
  const auto take = [&](uint32_t i) {
    Real motions[kFactors];
    WARPCALC_UNROLL
    for (int f = 0; f < kFactors; ++f) {
      distance[f] = steps[i].keep * distance[f] + steps[i].spread * normals[i * kFactors + f];
      motions[f] = goal[f] + distance[f];
    }
    path.Advance(steps[i], motions);
    tally.See(steps[i], path, [&] { return draws.Within(first + i); });
  };

  WARPCALC_NO_UNROLL
  for (int place = 1; place <= line.knot_count; ++place) {
    WARPCALC_UNROLL
    for (int f = 0; f < kFactors; ++f) {
      goal[f] = f < factors ? at[place * factors + f] : 0;
      distance[f] = f < factors ? at[(place - 1) * factors + f] - goal[f] : 0;
    }
    // Whole groups have no branches, so that their steps overlap. The step onto the knot has no
    // noise left, and alone it needs no draw.
    constexpr uint32_t kLeast = kGroup > 2 ? kGroup : 2;
    const uint32_t end = line.steps_to[place];
#ifdef __CUDA_ARCH__
    // On an H200, two groups at a time make paths_asian_vs_curand 4% quicker.
    constexpr int kUnroll = kGroup > 1 ? 2 : 1;
#pragma unroll kUnroll
#endif
    for (; first + kLeast <= end; first += kGroup, steps += kGroup) {
      draw();
      WARPCALC_UNROLL
      for (uint32_t i = 0; i < kGroup; ++i) take(i);
    }
    if (first == end) continue;
    if (kLeast > 2 && first + 1 < end) draw();
    WARPCALC_UNROLL
    for (uint32_t i = 0; i + 1 < kLeast; ++i) {
      if (first + i < end) take(i);
    }
    steps += end - first;
    first = end;
  }
  return tally.Paid(steps[-1], path);
}

template <class Model>
struct WalkMemory {
  Timeline<Model> line;
  double sums[kLanes];
};

// Each replicate's points are dealt to four lanes, whose sums are then added in their order.
template <class Team, class Model, class Tally>
WARPCALC_HD void SumUnit(const Unit& unit, WalkMemory<Model>& memory) {
  constexpr uint32_t kLanesEach = kLanes / kReplicates;
  Timeline<Model>& line = memory.line;
  line.template Build<Team>(unit);
  const Run& run = line.run;
  const auto* const steps = unit.Scratch<const typename Timeline<Model>::Step>();
  Team::ForEach(kLanes, [&](uint32_t lane) {
    const Model start(run, line.terms);
    const Tally empty(run);
    Draws<typename Model::Real> draws{line.scrambles, run.seed, lane % kReplicates};
    double sum = 0;
    for (uint32_t point = lane / kReplicates; point < run.points; point += kLanesEach) {
      draws.point = run.first_point + point;
      sum += Walk(line, steps, draws, start, empty);
    }
    memory.sums[lane] = sum;
  });
  Team::ForEach(kReplicates, [&](uint32_t replicate) {
    double sum = 0;
    for (uint32_t i = 0; i < kLanesEach; ++i) sum += memory.sums[i * kReplicates + replicate];
    unit.Output<double>()[replicate] = sum * run.money;
  });
}

}  // namespace warpcalc::pricing::paths
