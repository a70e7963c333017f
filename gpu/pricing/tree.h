// The Cox-Ross-Rubinstein tree, and the European put on it.
//
// Values are per unit of strike. The node at `level` has spot exp(log_moneyness + level * h).
#pragma once

#include <cmath>

#include "gpu/core/portable.h"
#include "gpu/pricing/put.h"

namespace warpcalc::pricing {

struct Tree {
  int steps;
  double dt;
  double h;  // log u
  double p;  // of a move up
  double q;  // 1 - p, without the cancellation
  double log_moneyness;
};

WARPCALC_HD double LogUpMove(const Put& put, int steps) {
  return put.volatility * std::sqrt(put.years / steps);
}

// With no variance or nothing at stake the spot's path is known, and no tree is built.
WARPCALC_HD bool IsCertain(const Put& put, int steps) {
  return LogUpMove(put, steps) < 1e-150 || put.spot == 0 || put.strike == 0;
}

// p lies in [0, 1] exactly when the forward lies between the two moves.
WARPCALC_HD bool HasValidProbability(const Put& put, int steps) {
  return IsCertain(put, steps) ||
         std::fabs(put.rate - put.yield) * (put.years / steps) <= LogUpMove(put, steps);
}

WARPCALC_HD Tree BuildTree(const Put& put, int steps) {
  const double dt = put.years / steps;
  const double h = LogUpMove(put, steps);
  const double drift = (put.rate - put.yield) * dt;
  const double spread = std::expm1(2 * h);
  return {.steps = steps,
          .dt = dt,
          .h = h,
          .p = std::fmax(std::expm1(h + drift) / spread, 0.0),
          .q = std::fmax(std::exp(h + drift) * std::expm1(h - drift) / spread, 0.0),
          .log_moneyness = std::log(put.spot / put.strike)};
}

// What exercise at `time` is worth today when the path is certain.
WARPCALC_HD double CertainValueAt(const Put& put, double time) {
  return std::fmax(put.strike * std::exp(-put.rate * time) - put.spot * std::exp(-put.yield * time),
                   0.0);
}

// The tree's value is the payoff summed over its leaves with binomial weights. Walking outwards
// from the likeliest leaf gets each weight from its neighbour's, needs no factorials, and can stop
// some nine standard deviations out.
WARPCALC_HD double EuropeanOnTree(const Put& put, int steps) {
  if (IsCertain(put, steps)) return CertainValueAt(put, put.years);
  constexpr double kNegligible = 1e-18;
  const Tree tree = BuildTree(put, steps);
  const double n = steps;
  const double mode = std::fmin(std::floor((n + 1) * tree.p), n);
  const double mode_spot = std::exp(tree.log_moneyness + tree.h * (2 * mode - n));
  const double next_spot = std::exp(2 * tree.h);
  const double odds = tree.p / tree.q;
  double weights = 1;
  double payoffs = std::fmax(1 - mode_spot, 0.0);

  double weight = 1;
  double spot = mode_spot;
  for (int k = static_cast<int>(mode); k < steps && weight > kNegligible; ++k) {
    weight *= odds * (n - k) / (k + 1);
    spot *= next_spot;
    weights += weight;
    payoffs += weight * std::fmax(1 - spot, 0.0);
  }

  // Downwards the test is against the payoffs, so that a remote put keeps its relative accuracy.
  const double previous_spot = 1 / next_spot;
  weight = 1;
  spot = mode_spot;
  for (int k = static_cast<int>(mode); k > 0 && weight > kNegligible * payoffs; --k) {
    weight *= k / (odds * (n - k + 1));
    spot *= previous_spot;
    weights += weight;
    payoffs += weight * std::fmax(1 - spot, 0.0);
  }
  return put.strike * std::exp(-put.rate * put.years) * (payoffs / weights);
}

}  // namespace warpcalc::pricing
