// A span's nodes, and the time value between and beyond them.
#pragma once

#include <algorithm>
#include <cmath>

#include "gpu/pricing/grid/arithmetic.h"

namespace warpcalc::pricing::grid {

// A time value and its derivatives by volatility and by rate. Where only the price is wanted, a
// node is a plain number.
template <class Real>
struct Tangents {
  Real value;
  Real vega;
  Real rho;

  WARPCALC_HD friend Tangents operator+(const Tangents& a, const Tangents& b) {
    return {a.value + b.value, a.vega + b.vega, a.rho + b.rho};
  }
  WARPCALC_HD friend Tangents operator-(const Tangents& a, const Tangents& b) {
    return {a.value - b.value, a.vega - b.vega, a.rho - b.rho};
  }
  WARPCALC_HD friend Tangents operator*(const Tangents& a, Real by) {
    return {a.value * by, a.vega * by, a.rho * by};
  }
};

template <class Node>
inline constexpr bool kHasTangents = requires(Node node) { node.vega; };

template <class Node>
WARPCALC_HD auto& ValueOf(Node& node) {
  if constexpr (kHasTangents<Node>) {
    return node.value;
  } else {
    return node;
  }
}

// Node j is at the place (j - today) * spacing.
template <class Real, class Node>
struct Nodes {
  Node* time_values;
  Real* payoffs;  // negative out of the money
  int count;
  int today;
  Real per_spacing;
  Node low_slope;  // by the payoff, below node 0

  // The time value has a corner at the strike. This continues the side that `payoff` is on.
  WARPCALC_HD Node Smooth(int j, Real payoff) const {
    Node node = time_values[j];
    ValueOf(node) += Positive(payoff > 0 ? -payoffs[j] : payoffs[j]);
    return node;
  }

  // The time value at a place, which has this payoff.
  WARPCALC_HD Node At(Real place, Real payoff) const {
    const Real offset = place * per_spacing;
    if (offset < -today) return time_values[0] + low_slope * (payoff - payoffs[0]);
    if (!(offset < count - 1 - today)) return time_values[count - 1];

    // Lagrange's polynomial through six nodes, as differences from one to keep the rounding small.
    const int j = std::clamp(static_cast<int>(std::floor(offset)) + today, 2, count - 4);
    const Real t = offset - static_cast<Real>(j - today);
    const Node own = Smooth(j, payoff);
    const auto at = [&](int by) { return Smooth(j + by, payoff) - own; };
    const Real outer = (t + 2) * (t - 3);
    const Real middle = (t + 1) * (t - 2);
    const Real inner = t * (t - 1);
    return own + ((at(3) * (t + 2) - at(-2) * (t - 3)) * (inner * middle * (Real{1} / 120)) +
                  (at(-1) * (t - 2) - at(2) * (t + 1)) * (inner * outer * (Real{1} / 24)) +
                  at(1) * (middle * outer * t * (Real{1} / 12)));
  }
};

// What to add to three nodes so that the steps treat max(margin, 0) as if they knew where between
// two nodes the margin passes zero. These are the terms of Euler and Maclaurin's formula up to the
// third order.
template <class Real, class Node>
class KinkCorrection {
 public:
  // The margin is negative at node 0 and not at node 1. `margin(i)` gives it for i from -1 to 2.
  template <class Margin>
  WARPCALC_HD explicit KinkCorrection(Margin margin) {
    const Node below = margin(0);
    const Node above = margin(1);
    const Node outer = margin(2) + margin(-1);
    const Real rise = ValueOf(above) - ValueOf(below);
    const Real bend = (ValueOf(outer) - ValueOf(above) - ValueOf(below)) / 2;
    Real a = ValueOf(above) / rise;  // from the kink to node 1
    a = Least<Real>(Positive(a - bend * a * (1 - a) / (2 * rise)), 1);
    const Real half = a - Real{0.5};
    const Real second = (a * (a - 1) + Real{1} / 6) / 2;  // Bernoulli's polynomials over n!
    const Real third = a * (a - 1) * half / 6;
    slope_ = rise - bend * half;

    // Node 0 is exercised, and the next step would cut off anything negative there.
    const Real mass = second * slope_ + third * bend;
    const Real lever = a * mass - 2 * third * slope_;
    ValueOf(terms_[0]) = Positive(lever);
    ValueOf(terms_[1]) = mass - std::fabs(lever);
    ValueOf(terms_[2]) = Positive(-lever);

    // The tangents jump at the kink.
    if constexpr (kHasTangents<Node>) {
      const Node jump = below * a + above * (1 - a);
      const Node jump_mass = jump * half + (above - below) * second;
      const Node first = jump_mass * a - jump * second;
      terms_[0] = {terms_[0].value, first.vega, first.rho};
      terms_[1] = {terms_[1].value, jump_mass.vega - first.vega, jump_mass.rho - first.rho};
    }
  }

  // Of the margin at the kink, over one spacing.
  WARPCALC_HD Real slope() const { return slope_; }

  WARPCALC_HD Node At(int i) const {
    return i == 0 ? terms_[0] : i == 1 ? terms_[1] : i == 2 ? terms_[2] : Node{};
  }

 private:
  Node terms_[3] = {};
  Real slope_;
};

}  // namespace warpcalc::pricing::grid
