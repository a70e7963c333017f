// One step back at one node.
//
// A node holds its time value, the option's worth above max(payoff, 0). That is small everywhere,
// so floats are enough. The payoff's own change over a step is then a constant of the node, its
// `carry`: what exercising gains in the money, and a source on either side of the strike.
//
// Beside the exercise boundary the time value is a parabola whose curvature the gain gives: z
// spacings from the boundary it is 3 gain z^2. For z under 1, a step reads an exercised neighbour's
// zero and falls short by gain (1 - z)^2 / 2, which is put back: the `lift`. Without it the error
// would be of second order, and would depend on where between two nodes the boundary falls.
#pragma once

#include <cmath>
#include <cstdint>

#include "gpu/pricing/grid/nodes.h"
#include "gpu/pricing/grid/range.h"

namespace warpcalc::pricing::grid {

template <class Real>
struct Stencil {
  Real down;
  Real own;
  Real up;

  WARPCALC_HD Real Apply(Real below, Real here, Real above, Real plus) const {
    return up * above + (down * below + (own * here + plus));
  }
};

enum class End : uint8_t { kNeither, kLow, kHigh };

// What all nodes share while the rates stay the same.
template <class Real>
struct Motion {
  WARPCALC_HD Motion(Real sign, Real volatility, Real rate, Real yield, Real dt, Real spacing,
                     bool lifts)
      : sign(sign),
        volatility(volatility),
        dt(dt),
        by_rate(std::expm1(-rate * dt)),
        by_yield(std::expm1(-yield * dt)),
        rise(std::expm1(sign * spacing)),
        fall(-rise / (1 + rise)),
        drift((rate - yield) / volatility - volatility / 2),
        lifts(lifts) {
    // The weights match the variance and keep the forward exact.
    const Real moving = (1 + drift * drift * dt) / 3;
    const Real lean =
        ((by_yield - by_rate) / (1 + by_rate) + moving * rise * fall / 2) / (rise - fall);
    // Their sum is applied thousands of times, so its rounding is kept small, and measured. An
    // explicit fma cannot be fused again into that measurement.
    weights.own = std::fma(by_rate, 1 - moving, 1 - moving);
    const Real sides = (1 - weights.own) + by_rate;
    weights.up = std::fma(1 + by_rate, lean, sides / 2);
    weights.down = sides - weights.up;
    excess = weights.own - 1 + weights.up + weights.down - by_rate;
  }

  // Beyond each end of the nodes, the values go on linearly in the spot.
  WARPCALC_HD Stencil<Real> At(End end, const Stencil<Real>& s) const {
    if (end == End::kLow) return {0, s.own + s.down * (2 + fall), s.up - s.down * (1 + fall)};
    if (end == End::kHigh) return {s.down - s.up * (1 + rise), s.own + s.up * (2 + rise), 0};
    return s;
  }

  WARPCALC_HD Real SpotAt(Real payoff) const { return 1 - sign * payoff; }

  // What a stencil gets from the corner in max(payoff, 0), beyond what the node's own side of the
  // strike would give.
  WARPCALC_HD Real Corner(const Stencil<Real>& stencil, Real payoff) const {
    const Real scale = sign * SpotAt(payoff);
    return payoff > 0 ? stencil.up * Positive(scale * rise - payoff)
                      : stencil.down * Positive(payoff - scale * fall);
  }

  // What exercising gains over a step.
  WARPCALC_HD Real Gain(Real payoff) const {
    return payoff > 0 ? sign * (SpotAt(payoff) * by_yield - by_rate) : 0;
  }
  WARPCALC_HD bool Lifts(Real payoff) const { return lifts && Gain(payoff) > Real{1e-30F}; }

  // Half of what the weights' excess adds over the steps is taken out here, and half after them.
  WARPCALC_HD Real Carry(const Stencil<Real>& stencil, Real payoff, Real time_value) const {
    return Gain(payoff) - Corner(stencil, payoff) + excess / 2 * time_value;
  }

  Real sign;
  Real volatility;
  Real dt;
  Real by_rate;  // what a step does to the value of the strike, and of the spot
  Real by_yield;
  Real rise;  // the spot's relative change to the node above, and to the one below
  Real fall;
  Real drift;  // of the spot's logarithm, in volatilities
  bool lifts;
  Stencil<Real> weights;
  Real excess;
};

enum class Exercise : uint8_t {
  kNever,
  kLifted,
  // Only where exercising gains, and lifted only where the values are as steep as the parabola's.
  // Where exercise has only just become possible they are small over a wide range instead. Later
  // steps undo a lift there, but the last few before an ex-date or today have none after them.
  kWary,
};

// A rule has a `Node`, a capacity in nodes, their `Constants`, and Step(), which gives a node from
// itself and its neighbours. This one finds only the price, at five instructions a node.
struct PriceRule {
  using Real = float;
  using Node = float;
  static constexpr int kCapacity = kMostNodes;

  // The lift is taken as (root - slope * held)^2, which is within 3% of a gain of the parabola's.
  struct Constants {
    float carry;
    float root;
    float slope;
  };

  WARPCALC_HD PriceRule(const Motion<float>& motion, End end)
      : weights(motion.At(end, motion.weights)) {}

  WARPCALC_HD Constants ConstantsAt(const Motion<float>& motion, float payoff, float node) const {
    const float scale = 3 * motion.Gain(payoff);
    const float per_root = motion.Lifts(payoff) ? InverseRoot(scale) : 0;
    return {motion.Carry(weights, payoff, node), 0.3F * scale * per_root, 0.375F * per_root};
  }

  template <Exercise kExercise>
  WARPCALC_HD float Step(float below, float here, float above, const Constants& c) const {
    const float held = weights.Apply(below, here, above, -c.carry);
    if constexpr (kExercise == Exercise::kNever) return held;
    const float root = Saturate(c.root - c.slope * held);
    if constexpr (kExercise == Exercise::kLifted) return Saturate(root * root + held);
    const float lift = Least(root * root, std::fabs(above - below) * (1.0F / 6));
    return c.root > 0 ? Positive(held + lift) : held;
  }

  Stencil<float> weights;
};

// Carries vega and rho through the same steps as the value. Its lift is the parabola's exactly.
template <class RealType>
struct GreeksRule {
  using Real = RealType;
  using Node = Tangents<Real>;
  // A warp's registers hold no more. Options that need more nodes are solved in doubles.
  static constexpr int kCapacity = sizeof(Real) < sizeof(double) ? kMostNodes / 2 : kMostNodes;

  struct Constants {
    Real carry;
    Real half_gain;  // 0 where there is no lift
    Real per_gain;   // times 2/7
    Real vega;       // the sources that the payoff makes
    Real rho;
  };

  // Vega gains volatility * spot^2 * gamma a year, and rho gains spot * delta - value.
  WARPCALC_HD GreeksRule(const Motion<Real>& m, End end)
      : weights(m.At(end, m.weights)),
        dt(m.dt),
        half_dt(m.sign * m.dt / 2),
        per_volatility(2 / m.volatility) {
    const Real per_width = 1 / (m.rise - m.fall);
    const Real bend = (1 + m.by_rate) * per_volatility / 3;
    const Real slope = m.dt * (1 + m.by_yield) * per_width;
    const Stencil<Real> s{bend * m.rise * per_width, -bend, -bend * m.fall * per_width};
    const Real widening = m.drift * m.dt;  // a step's moves grow with the square of its drift
    by_volatility = m.At(end, s);
    by_rate = m.At(end, {widening * s.down - slope, widening * s.own, widening * s.up + slope});
  }

  WARPCALC_HD Constants ConstantsAt(const Motion<Real>& m, Real payoff, const Node& node) const {
    const Real gain = m.Gain(payoff);
    const bool lifts = m.Lifts(payoff);
    const Real interest = payoff > 0 ? 2 * half_dt * (1 + m.by_yield * m.SpotAt(payoff)) : 0;
    return {m.Carry(weights, payoff, node.value), lifts ? gain / 2 : 0,
            lifts ? Real{2} / 7 / gain : Real{1e30F}, m.Corner(by_volatility, payoff),
            m.Corner(by_rate, payoff) - interest};
  }

  template <Exercise kExercise>
  WARPCALC_HD Node Step(const Node& below, const Node& here, const Node& above,
                        const Constants& c) const {
    Node held{weights.Apply(below.value, here.value, above.value, -c.carry)};
    held.vega = weights.Apply(below.vega, here.vega, above.vega,
                              by_volatility.Apply(below.value, here.value, above.value, c.vega));
    held.rho =
        weights.Apply(below.rho, here.rho, above.rho,
                      by_rate.Apply(below.value, here.value, above.value, c.rho - dt * held.value));
    if constexpr (kExercise == Exercise::kNever) return held;
    if constexpr (kExercise == Exercise::kWary) {
      if (c.half_gain == 0) return held;
      if (std::fabs(above.value - below.value) < 3 * c.half_gain)
        return held.value < 0 ? Node{} : held;
    }

    // Solving the parabola for z gives 1 + 5 z as the root of 6 + 10 held / gain.
    const float square = 1 + 35 * Saturate(static_cast<float>(held.value * c.per_gain) + 1.0F / 7);
    const float per_root = InverseRoot(square);
    const Real gap = 1.2F - 0.2F * (square * per_root);       // 1 - z
    const Real share = 1 - Saturate(1.2F * per_root - 0.2F);  // of a change in `held`
    const Real lift = c.half_gain * gap;
    return {Positive(lift * gap + held.value),
            share * (held.vega + lift * (gap - 1) * per_volatility),
            share * (held.rho + (c.half_gain > 0 ? gap : 0) * half_dt)};
  }

  Stencil<Real> weights;
  Stencil<Real> by_volatility;
  Stencil<Real> by_rate;
  Real dt;
  Real half_dt;         // with the sign
  Real per_volatility;  // times 2
};

// Steps over which the rates stay the same.
template <class Real>
struct Stretch {
  Motion<Real> motion;
  int steps;
  bool can_exercise;
  int wary_first;  // so many steps at each end are wary
  int wary_last;

  // Calls run<Exercise>(count) for each kind of step in turn.
  template <class Function>
  WARPCALC_HD void Through(Function run) const {
    if (!can_exercise) return run.template operator()<Exercise::kNever>(steps);
    WARPCALC_NO_UNROLL
    for (int half = 0; half < 2; ++half) {
      run.template operator()<Exercise::kWary>(half == 0 ? wary_first : wary_last);
      if (half == 0) run.template operator()<Exercise::kLifted>(steps - wary_first - wary_last);
    }
  }

  // A node as it is after the steps, less the other half of the excess.
  template <class Node>
  WARPCALC_HD Node Settled(Node node) const {
    ValueOf(node) -= motion.excess / 2 * static_cast<Real>(steps) * ValueOf(node);
    return node;
  }
};

}  // namespace warpcalc::pricing::grid
