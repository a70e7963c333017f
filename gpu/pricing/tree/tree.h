// The binomial trees, and the European put on them. Values are per unit of strike.
#pragma once

#include <cstdint>

#include "gpu/pricing/formula/closed_form.h"
#include "gpu/pricing/model/fast_math.h"

namespace warpcalc::pricing {

enum class TreeKind : uint8_t {
  kCrr,
  kLeisenReimer,  // needs an odd number of steps
  kSmooth,        // CRR with the formula for its last step, extrapolated from half as many steps
};

struct alignas(16) TreeSettings {
  TreeKind kind;
  int steps;
};

struct Tree {
  int steps;
  double dt;
  double tilt;  // log u is tilt + h, and log d is tilt - h
  double h;
  double p;  // of a move up
  double q;  // 1 - p, without the cancellation
  double log_moneyness;
  Put last_step;  // what each leaf holds, but for its spot; a payoff if `years` is 0

  // A node's log-moneyness. Its level is the moves up less the moves down.
  WARPCALC_HD double At(int step, double level) const {
    return log_moneyness + step * tilt + level * h;
  }
};

WARPCALC_HD double LeafValue(Put last_step, double moneyness) {
  last_step.spot = moneyness;
  return last_step.years > 0 ? European(last_step).value : std::fmax(1 - moneyness, 0.0);
}

// Peizer and Pratt's second inversion: the probability at each step for which a majority of moves
// up is as likely as Normal(z). As logarithms, because the smaller can be extremely small.
struct Odds {
  double log_up;
  double log_down;

  WARPCALC_HD Odds(double z, int steps) {
    const double scaled = z / (steps + 1.0 / 3 + 0.1 / (steps + 1));
    const double exponent = scaled * scaled * (steps + 1.0 / 6);
    const double smaller = -exponent - std::log(2 + 2 * std::sqrt(-std::expm1(-exponent)));
    const double larger = std::log1p(-std::exp(smaller));
    log_up = z < 0 ? smaller : larger;
    log_down = z < 0 ? larger : smaller;
  }
};

// A tree with h = 0 stands for a certain path.
WARPCALC_HD Tree BuildTree(const Put& put, TreeKind kind, int steps) {
  Tree tree{.steps = steps, .dt = put.years / steps};
  if (IsCertain(put)) return tree;
  tree.log_moneyness = std::log(Moneyness(put));
  const double drift = (put.rate - put.yield) * tree.dt;
  if (kind == TreeKind::kLeisenReimer) {
    const double d1 = (tree.log_moneyness + drift * steps) / Deviation(put) + Deviation(put) / 2;
    const Odds by_spot(d1, steps);
    const Odds by_strike(d1 - Deviation(put), steps);
    constexpr double kNever = -50;
    if (by_spot.log_up < kNever || by_strike.log_down < kNever) return tree;
    const double log_u = by_spot.log_up - by_strike.log_up;
    const double log_d = by_spot.log_down - by_strike.log_down;
    tree.tilt = drift + (log_u + log_d) / 2;
    tree.h = std::fmax(log_u - log_d, 0.0) / 2;
    tree.p = std::exp(by_strike.log_up);
    tree.q = std::exp(by_strike.log_down);
    return tree;
  }
  tree.h = put.volatility * std::sqrt(tree.dt);
  const double spread = std::expm1(2 * tree.h);
  tree.p = std::expm1(tree.h + drift) / spread;
  tree.q = std::exp(tree.h + drift) * std::expm1(tree.h - drift) / spread;
  if (kind == TreeKind::kSmooth) {
    tree.last_step = {0, 1, put.rate, put.yield, put.volatility, tree.dt};
    --tree.steps;
  }
  return tree;
}

// Whether the probabilities lie in [0, 1] and the moves within a double's range.
WARPCALC_HD bool IsSound(const Put& put, const TreeSettings& settings) {
  if (IsCertain(put)) return true;
  if (settings.kind == TreeKind::kLeisenReimer)
    return BuildTree(put, settings.kind, settings.steps).h < 100;
  // The forward must lie between the two moves.
  const int steps = settings.kind == TreeKind::kSmooth && settings.steps > 1 ? settings.steps / 2
                                                                             : settings.steps;
  return std::fabs(put.rate - put.yield) * std::sqrt(put.years / steps) * (1 + 1e-15) <=
         put.volatility;
}

// `value(tree)` on the tree that the settings describe, or extrapolated from the two of kSmooth.
template <class Function>
WARPCALC_HD double OnTree(const Put& put, const TreeSettings& settings, Function value) {
  const int fewer = settings.kind == TreeKind::kSmooth ? settings.steps / 2 : 0;
  double result = 0;
  WARPCALC_NO_UNROLL
  for (int which = 0; which < (fewer > 0 ? 2 : 1); ++which) {
    const double next = value(BuildTree(put, settings.kind, which == 0 ? settings.steps : fewer));
    result = which == 0 ? next : result + (result - next) * fewer / (settings.steps - fewer);
  }
  return result < 0 ? 0 : result;
}

// The tree's value is the payoff summed over its leaves with binomial weights. Walking outwards
// from the likeliest leaf gets each weight from its neighbour's, needs no factorials, and can stop
// some nine standard deviations out.
WARPCALC_HD double EuropeanOnTree(const Put& put, const Tree& tree) {
  if (tree.h == 0) return CertainAt(put, put.years).value;
  constexpr double kNegligible = 1e-18;
  const int steps = tree.steps;
  const double n = steps;
  const double mode = std::fmin(std::floor((n + 1) * tree.p), n);
  const double mode_spot = std::exp(tree.At(steps, 2 * mode - n));
  const double next_spot = std::exp(2 * tree.h);
  const double odds = tree.p / tree.q;
  double weights = 1;
  double payoffs = LeafValue(tree.last_step, mode_spot);

  double weight = 1;
  double spot = mode_spot;
  for (int k = static_cast<int>(mode); k < steps && weight > kNegligible; ++k) {
    weight *= odds * (n - k) * Reciprocal(k + 1);
    spot *= next_spot;
    weights += weight;
    payoffs += weight * LeafValue(tree.last_step, spot);
  }

  // Downwards the test is against the payoffs, so that a remote put keeps its relative accuracy.
  const double inverse_odds = tree.q / tree.p;
  const double previous_spot = 1 / next_spot;
  weight = 1;
  spot = mode_spot;
  for (int k = static_cast<int>(mode); k > 0 && weight > kNegligible * payoffs; --k) {
    weight *= inverse_odds * k * Reciprocal(n - k + 1);
    spot *= previous_spot;
    weights += weight;
    payoffs += weight * LeafValue(tree.last_step, spot);
  }
  return std::exp(-put.rate * (put.years - tree.last_step.years)) * (payoffs / weights);
}

}  // namespace warpcalc::pricing
