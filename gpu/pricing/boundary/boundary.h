// The American put by its exercise boundary, after Andersen, Lake and Offengenden (2016): iterate
// the equation that makes the put worth its exercise value on the boundary, then add the early
// exercise premium, an integral along it, to the European value.
//
// The boundary is held as its depth: the logarithm of how far it lies below its level at expiry.
// The depth's square is nearly a polynomial in sqrt(time to expiry), so that is what is
// interpolated.
#pragma once

#include "gpu/pricing/boundary/tables.h"
#include "gpu/pricing/formula/closed_form.h"
#include "gpu/pricing/model/fast_math.h"

namespace warpcalc::pricing {

// A fixed count makes the price a smooth function of its inputs, which the Greeks rely on.
// On the ordinary book these leave an error of 3e-6 per 100 of strike; one fine round fewer, 9e-6.
inline constexpr int kRoughRounds = 6;
inline constexpr int kFineRounds = 6;

// Below this the drift outweighs the diffusion too far for the method.
WARPCALC_HD double LeastBoundaryVolatility(const Put& put) {
  return std::fabs(put.rate - put.yield) * std::sqrt(put.years) / 1.2;
}

// Where the method is accurate enough. Beyond it the boundary or the integrands turn too sharply
// for the fixed rules.
WARPCALC_HD bool SuitsBoundary(const Put& put) {
  const double deviation = Deviation(put);
  const double carry = std::fmax(put.rate, std::fabs(put.yield)) * put.years;
  return put.rate * put.years > 1e-100 && !IsCertain(put) && deviation > 1e-8 && deviation <= 3 &&
         carry <= 1 && put.yield * put.years >= -0.2 &&
         put.volatility >= LeastBoundaryVolatility(put);
}

// One point of the premium's integral. Nothing in it depends on the spot.
struct PremiumPoint {
  // Beyond this the normal distribution's error, times the moneyness, would show.
  static constexpr double kMostMoneyness = 1e3;

  WARPCALC_HD double Value(double moneyness, double log_moneyness) const {
    const double d = (log_moneyness + offset) * per_spread;
    return interest * (0.5 - CentredNormal(d)) -
           moneyness * income * (0.5 - CentredNormal(d + spread));
  }

  double offset;
  double spread;
  double per_spread;
  double interest;
  double income;
};

class BoundaryPut {
 public:
  WARPCALC_HD BoundaryPut(const Put& put, const BoundaryTables& tables)
      : tables_(tables),
        rate_(put.rate * put.years),
        yield_(put.yield * put.years),
        deviation_(Deviation(put)),
        drift_(rate_ - yield_ - deviation_ * deviation_ / 2),
        top_(put.yield > put.rate ? std::log(put.rate / put.yield) : 0) {}

  // Leaves its level at expiry as the square root of time, and levels off at a perpetual put's.
  WARPCALC_HD double FirstDepth(int node) const {
    const double variance = deviation_ * deviation_;
    const double root = std::sqrt(drift_ * drift_ + 2 * rate_ * variance);
    const double power = drift_ > 0 ? (root + drift_) / variance : 2 * rate_ / (root - drift_);
    const double deepest = std::fmax(top_ + std::log1p(1 / power), 1e-3 * variance);
    const double spread = deviation_ * tables_.node[node];
    const double pace = 0.64 + 1.5 * spread / (spread - 2 * top_);
    return -deepest * std::expm1(-pace * spread / deepest);
  }

  // What one node's equation needs that no round changes.
  template <int kPoints>
  class Equation {
   public:
    WARPCALC_HD Equation(const BoundaryPut& put, const NodeRule<kPoints>& rule, int node)
        : put_(put), rule_(rule), node_(node), root_(put.tables_.node[node]) {
      const double time = root_ * root_;
      rate_discount_ = std::exp(-put.rate_ * time);
      yield_discount_ = std::exp(-put.yield_ * time);
      WARPCALC_UNROLL
      for (int k = 0; k < kPoints; ++k) {
        const double elapsed = time * rule.elapsed[k] * rule.elapsed[k];
        rate_weight_[k] = rule.weight[k] * time * put.rate_ * std::exp(-put.rate_ * elapsed);
        yield_weight_[k] = rule.weight[k] * time * put.yield_ * std::exp(-put.yield_ * elapsed);
      }
    }

    // The node's next depth, from its own and the squares of all.
    WARPCALC_HD double Improve(double depth, const double* squares) const {
      const double spread = put_.deviation_ * root_;
      const double inverse_spread = Reciprocal(spread);
      const double drift = put_.drift_ * root_ * root_ * inverse_spread;
      const double at_expiry = (put_.top_ - depth) * inverse_spread + drift;
      double strike_side = rate_discount_ * Normal(at_expiry);
      double spot_side = yield_discount_ * Normal(at_expiry + spread);
      WARPCALC_UNROLL
      for (int k = 0; k < kPoints; ++k) {
        double square = 0;
        WARPCALC_UNROLL
        for (int j = 0; j < kBoundaryNodes; ++j) square += rule_.boundary[k][j][node_] * squares[j];
        const double rise = RootOrZero(square) - depth;
        const double d =
            rise * inverse_spread * rule_.inverse_elapsed[k] + drift * rule_.elapsed[k];
        strike_side += rate_weight_[k] * (0.5 + CentredNormal(d));
        spot_side += yield_weight_[k] * (0.5 + CentredNormal(d + spread * rule_.elapsed[k]));
      }
      return std::fmax(put_.top_ - std::log(strike_side * Reciprocal(spot_side)), 0.0);
    }

   private:
    const BoundaryPut& put_;
    const NodeRule<kPoints>& rule_;
    int node_;
    double root_;
    double rate_discount_;
    double yield_discount_;
    double rate_weight_[kPoints];
    double yield_weight_[kPoints];
  };

  // The rounds close in from one side, so all but the first and last overshoot on purpose.
  WARPCALC_HD static double Relax(double depth, double improved, bool overshoot) {
    return overshoot ? std::fabs(improved + 0.3 * (improved - depth)) : improved;
  }

  // The logarithm of the moneyness at which the put is exercised today.
  WARPCALC_HD double Edge(const double* squares) const {
    return top_ - std::sqrt(squares[kBoundaryNodes - 1]);
  }

  WARPCALC_HD bool IsExercised(double moneyness, const double* squares) const {
    return std::log(moneyness) <= Edge(squares);
  }

  WARPCALC_HD PremiumPoint PointAt(int k, const double* squares) const {
    const PremiumRule& rule = tables_.premium;
    double square = 0;
    WARPCALC_UNROLL
    for (int j = 0; j < kBoundaryNodes; ++j) square += rule.boundary[j][k] * squares[j];
    const double time = rule.elapsed[k] * rule.elapsed[k];
    const double spread = deviation_ * rule.elapsed[k];
    return {.offset = RootOrZero(square) - top_ + drift_ * time,
            .spread = spread,
            .per_spread = Reciprocal(spread),
            .interest = rule.weight[k] * rate_ * std::exp(-rate_ * time),
            .income = rule.weight[k] * yield_ * std::exp(-yield_ * time)};
  }

  // Adds the share of the premium that falls to points first, first + stride and so on.
  WARPCALC_HD Valuation Premium(double moneyness, const double* squares, int first,
                                int stride) const {
    const double log_moneyness = std::log(moneyness);
    Valuation sum;
    WARPCALC_NO_UNROLL
    for (int k = first; k < kPremiumPoints; k += stride) {
      const auto [offset, spread, per_spread, interest, income] = PointAt(k, squares);
      const double d = (log_moneyness + offset) * per_spread;
      const double spot_share = income * Normal(-d - spread);
      const double strike_edge = interest * NormalDensity(d) * per_spread / moneyness;
      const double spot_edge = income * NormalDensity(d + spread) * per_spread;
      sum.value += interest * Normal(-d) - moneyness * spot_share;
      sum.delta += spot_edge - strike_edge - spot_share;
      sum.gamma += (strike_edge * (1 + d * per_spread) - spot_edge * d * per_spread) / moneyness;
    }
    const double gap = (log_moneyness - Edge(squares)) / deviation_;
    if (gap > 0 && gap < 0.05) sum.gamma += MissedGamma(moneyness, gap, first, stride);
    return sum;
  }

 private:
  // So few deviations from the boundary, gamma's integrand has a spike in the first instants that
  // is too narrow for the points. This is the spike's exact area, less what the points make of it.
  WARPCALC_HD double MissedGamma(double moneyness, double gap, int first, int stride) const {
    const PremiumRule& rule = tables_.premium;
    double area = first == 0 ? 2 * Normal(-gap) : 0;
    WARPCALC_NO_UNROLL
    for (int k = first; k < kPremiumPoints; k += stride) {
      const double d = gap / rule.elapsed[k];
      area -= rule.weight[k] * NormalDensity(d) * d / (rule.elapsed[k] * rule.elapsed[k]);
    }
    return area * (rate_ / moneyness - yield_) / (moneyness * deviation_ * deviation_);
  }

  const BoundaryTables& tables_;
  // Time is in units of the option's life.
  double rate_;
  double yield_;
  double deviation_;
  double drift_;
  double top_;  // the logarithm of the boundary at expiry
};

WARPCALC_HD Valuation WithPremium(const Put& put, const Valuation& premium) {
  const Valuation european = European(put);
  const Valuation held{european.value + std::fmax(premium.value, 0.0),
                       european.delta + premium.delta,
                       std::fmax(european.gamma + premium.gamma, 0.0)};
  return Better(held, ExerciseNow(put));
}

}  // namespace warpcalc::pricing
