// The American put on a tree, computed only in the band of nodes that can affect it.
//
// The band holds time value, the option's worth above max(1 - spot, 0). A step back is then
//   value = max(0, up * above + down * below + gain)
// where `gain` depends on the level alone. While the band stands still the gains are constants,
// and a node costs two multiply-adds. Outside the band the time value is taken as zero.
#pragma once

#include <cmath>

#include "gpu/pricing/tree/tree.h"

namespace warpcalc::pricing {

// A path strays this many times sqrt(steps) levels from its mean with probability under 3e-12.
inline constexpr double kReach = 7;

// Up to this many steps every band fits the narrow capacity.
inline constexpr int kMostNarrowSteps = 4096;
inline constexpr int kNarrowCapacity = 512;
inline constexpr int kWideCapacity = 2048;

WARPCALC_HD int BandCapacity(int steps) {
  return steps <= kMostNarrowSteps ? kNarrowCapacity : kWideCapacity;
}

struct StepWeights {
  double up;  // discounted probabilities
  double down;
  double u;
  double d;
  double next_spot;     // u / d
  double strike_carry;  // what one step does to the value of the strike and of the spot
  double spot_carry;

  // The expected change in max(1 - spot, 0) over one step, discounted.
  WARPCALC_HD double Gain(double spot) const {
    const double side = spot >= 1 ? 1 : -1;
    const double crossing =
        up * std::fmax(side * (1 - spot * u), 0.0) + down * std::fmax(side * (1 - spot * d), 0.0);
    return spot >= 1 ? crossing : crossing + strike_carry - spot * spot_carry;
  }
};

WARPCALC_HD StepWeights WeightsOf(const Put& put, const Tree& tree) {
  const double discount = std::exp(-put.rate * tree.dt);
  return {.up = discount * tree.p,
          .down = discount * tree.q,
          .u = std::exp(tree.tilt + tree.h),
          .d = std::exp(tree.tilt - tree.h),
          .next_spot = std::exp(2 * tree.h),
          .strike_carry = std::expm1(-put.rate * tree.dt),
          .spot_carry = std::expm1(-put.yield * tree.dt)};
}

// At step i the band starts within a few levels of low + slope * i and holds every other level.
struct Band {
  double low;
  double slope;
  int nodes;
};

// The level at and below which even a put that never expires is exercised; `rate` is positive.
WARPCALC_HD double PerpetualExerciseLevel(const Tree& tree, const StepWeights& step) {
  // Such a put's value shrinks by `ratio` with each level up: up * ratio + down / ratio = 1.
  const double root = std::sqrt(std::fmax(1 - 4 * step.up * step.down, 0.0));
  const double power = std::log((1 + root) / (2 * step.down)) / tree.h;
  return (-std::log1p(1 / std::fmax(power, 0.0)) - tree.log_moneyness) / tree.h - 1;
}

WARPCALC_HD Band BandOver(double low, double high, double slope) {
  // RollBack keeps the first node between 3 levels below its target and 4 above.
  return {low - 4, slope, static_cast<int>(std::ceil((high - low + 7) / 2)) + 1};
}

WARPCALC_HD Band ChooseBand(const Put& put, const Tree& tree, const StepWeights& step) {
  const double n = tree.steps;
  const double reach = kReach * std::sqrt(n);
  const double drift = n * (tree.p - tree.q);
  const Band moving = BandOver(-reach, reach, tree.p - tree.q);
  if (tree.tilt != 0) return moving;
  const double strike_level = -tree.log_moneyness / tree.h;

  // Above the strike a node matters only through paths that go up to it and all the way back.
  double high =
      std::fmin(std::fmax(drift, 0.0) + reach, (reach + strike_level + std::fabs(drift)) / 2);
  double low = std::fmin(drift, 0.0) - reach;
  if (put.rate > 0) low = std::fmax(low, PerpetualExerciseLevel(tree, step));
  high = std::fmin(std::fmax(high, 0.0), n);
  low = std::fmax(std::fmin(low, 0.0), -n);

  // A band that follows the drift has to keep recomputing its gains, so it must be much narrower.
  const Band still = BandOver(low, high, 0);
  return still.nodes <= BandCapacity(tree.steps) && 2 * still.nodes <= 3 * moving.nodes ? still
                                                                                        : moving;
}

// Takes `nodes` from the tree's last step to today, and returns the root's index. They start at
// zero, and are given the log-moneyness of the lowest, from which node j is 2j levels up.
//   nodes.Fill(lowest, last_step): sets each to its LastStepTimeValue.
//   nodes.Rise(lowest), nodes.Fall(lowest): one step back, after which the band starts one level
//     higher or lower than before.
//   nodes.Stay(lowest, pairs): that many times a rise and a fall.
template <class Nodes>
WARPCALC_HD int RollBack(const Tree& tree, const Band& band, Nodes& nodes) {
  // The most steps between moves for which the band can keep up with its target. In a tilted tree
  // the gains change with every step.
  const double keeps_up = std::fmin(1 / std::fabs(band.slope) - 1, static_cast<double>(tree.steps));
  const int stay = tree.tilt == 0 ? static_cast<int>(keeps_up) : 0;
  int base = static_cast<int>(std::floor(band.low + band.slope * tree.steps));
  base -= (base ^ tree.steps) & 1;
  if (tree.last_step.years > 0) nodes.Fill(tree.At(tree.steps, base), tree.last_step);
  for (int step = tree.steps; step > 0;) {
    if (const int pairs = (step < stay ? step : stay) / 2; pairs > 0) {
      nodes.Stay(tree.At(step, base), pairs);
      step -= 2 * pairs;
    }
    if (step == 0) break;
    --step;
    if (base < band.low + band.slope * step) {
      nodes.Rise(tree.At(step, ++base));
    } else {
      nodes.Fall(tree.At(step, --base));
    }
  }
  return -base / 2;
}

// The best of the tree's exercise dates: an end, or either side of the turning time.
WARPCALC_HD double CertainOnTree(const Put& put, int steps) {
  double best = std::fmax(CertainAt(put, 0).value, CertainAt(put, put.years).value);
  if (const double turn = TurningTime(put); turn > 0 && turn < put.years) {
    const double dt = put.years / steps;
    best = std::fmax(best, std::fmax(CertainAt(put, std::floor(turn / dt) * dt).value,
                                     CertainAt(put, std::ceil(turn / dt) * dt).value));
  }
  return best;
}

WARPCALC_HD double LastStepTimeValue(const Put& last_step, double moneyness) {
  return std::fmax(LeafValue(last_step, moneyness) - std::fmax(1 - moneyness, 0.0), 0.0);
}

}  // namespace warpcalc::pricing
