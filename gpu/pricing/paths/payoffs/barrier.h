// A call or a put that a barrier knocks in or out. A knock-out's rebate is paid at the hit, and a
// knock-in's at expiry. A one-touch is a knock-out that has nothing but its rebate.
#pragma once

#include "gpu/pricing/paths/payoffs/payoff.h"

namespace warpcalc::pricing::paths {

struct Barrier : Payoff {
  static constexpr bool kWatches = true;

  struct Watch {
    WARPCALC_HD explicit Watch(const Contract& c)
        : touch(c.product == Product::kOneTouch),
          knocks_in(!touch && (c.barrier_kind == BarrierKind::kDownIn ||
                               c.barrier_kind == BarrierKind::kUpIn)),
          side((touch ? c.option.call : c.barrier_kind >= BarrierKind::kUpOut) ? -1 : 1),
          level(touch ? c.option.strike : c.barrier),
          rebate(touch ? c.cash : c.rebate) {}

    bool IsCrossedAt(double spot) const { return side * (spot - level) <= 0; }

    bool touch;
    bool knocks_in;
    double side;  // 1 if the spot is safe above the level
    double level;
    double rebate;
  };

  static RowStatus Check(const Contract& c) {
    const Watch w(c);
    if (w.touch && w.level == 0) return RowStatus::kInvalidStrike;
    if (!w.touch && (c.barrier_kind == BarrierKind::kNone || !IsPrice(w.level) || w.level == 0))
      return RowStatus::kInvalidBarrier;
    return IsPrice(w.rebate) && (w.rebate > 0 || !w.touch) ? RowStatus::kOk
                                                           : RowStatus::kInvalidCash;
  }

  // By reflection: what ends on the safe side, less its image in the barrier, never touched it.
  static std::optional<double> Formula(const Contract& c) {
    if (c.dates() > 0 || c.option.has_curve()) return std::nullopt;
    const Watch w(c);
    const Option& o = c.option;
    const double deviation = c.deviation();
    const double vanilla =
        w.touch ? 0 : c.discount() * Black(c.sign(), c.forward(), o.strike, deviation);
    if (w.IsCrossedAt(o.spot)) return w.knocks_in ? vanilla : w.rebate;

    const double variance = o.volatility * o.volatility;
    const double drift = (o.rate - o.dividend_yield) / variance - 0.5;
    const double gap = std::log(w.level / o.spot);
    // The worth of `assets` and `cash` at expiry, if untouched and between `from` and `to`.
    const auto untouched = [&](double from, double to, double assets, double cash) {
      (w.side > 0 ? from : to) = w.side > 0 ? std::fmax(from, w.level) : std::fmin(to, w.level);
      if (from >= to) return 0.0;
      const auto worth = [&](double forward) {
        const auto between = [&](double shift) {
          const double a = std::log(forward / from) / deviation + shift;
          const double b = std::log(forward / to) / deviation + shift;
          return b > 0 ? Normal(-b) - Normal(-a) : Normal(a) - Normal(b);
        };
        return assets * forward * between(deviation / 2) + cash * between(-deviation / 2);
      };
      return c.discount() * (worth(c.forward()) -
                             std::exp(2 * drift * gap) * worth(c.forward() * std::exp(2 * gap)));
    };
    const double out = w.touch  ? 0
                       : o.call ? untouched(o.strike, HUGE_VAL, 1, -o.strike)
                                : untouched(0, o.strike, -1, o.strike);
    if (w.knocks_in) return vanilla - out + untouched(0, HUGE_VAL, 0, w.rebate);
    if (w.rebate == 0) return out;
    // A very negative rate makes this NaN, and then the option is simulated.
    const double root = std::sqrt(drift * drift + 2 * o.rate / variance);
    const auto term = [&](double r) {
      return std::exp((drift + r) * gap) * Normal(w.side * (gap / deviation + r * deviation));
    };
    return out + w.rebate * (term(root) + term(-root));
  }

  static std::optional<Edge> EdgeOf(const Contract& c) {
    const Watch w(c);
    return Edge{w.level, w.IsCrossedAt(c.option.spot) ? -w.side : w.side};
  }

  static bool IsUnbounded(const Contract& c) {
    return c.option.call && !Watch(c).touch && c.barrier_kind != BarrierKind::kUpOut;
  }

  // The probability of a hit between two steps is smooth.
  static double Jump(const Contract& c) {
    if (c.dates() == 0) return 0;
    const Watch w(c);
    return std::fmax(w.rebate, std::fmin(c.sign() * (w.level - c.option.strike), c.option.spot));
  }

  template <class Real>
  class Tally {
   public:
    WARPCALC_HD explicit Tally(const Run& run) : Tally(run, Watch(run.contract)) {}

    template <class Step, class Chance>
    WARPCALC_HD void See(const Step& step, const Spot<Real>& spot, Chance chance) {
      if (continuous_ && alive_ > 0) {
        // A Brownian bridge between two safe points crosses with this probability.
        const Real a = side_ * (spot.start - level_);
        const Real b = side_ * (spot.end - level_);
        const Real hit = a > 0 && b > 0 ? Exp(-2 * a * b * Inverse(spot.variance)) : 1;
        if (rebate_ > 0 && !knocks_in_ && hit > 0) {
          const Real early = 1 - ShareBeforeHit(a, std::fabs(b), spot.variance, chance());
          hits_ += alive_ * hit * step.discount * Exp(step.interest * early);
        }
        alive_ *= 1 - hit;
      }
      if ((continuous_ || step.is_date > 0) && side_ * (spot.now - level_) <= 0) {
        hits_ += alive_ * step.discount;
        alive_ = 0;
      }
    }

    template <class Step>
    WARPCALC_HD Real Paid(const Step& last, const Spot<Real>& spot) const {
      const Real vanilla = touch_ ? 0 : strike_.On(spot.price());
      if (knocks_in_) return last.discount * ((1 - alive_) * vanilla + alive_ * rebate_);
      return last.discount * alive_ * vanilla + hits_ * rebate_;
    }

   private:
    WARPCALC_HD Tally(const Run& run, const Watch& watch)
        : strike_(run),
          continuous_(run.contract.dates() == 0),
          touch_(watch.touch),
          knocks_in_(watch.knocks_in),
          side_(static_cast<Real>(watch.side)),
          level_(LogOf<Real>(run, watch.level)),
          rebate_(static_cast<Real>(watch.rebate / run.money)) {}

    // The share of a step that passes before a bridge hits the level, from `a` away at its start
    // and `b` away at its end. The odds of that share are inverse Gaussian, and are drawn by the
    // method of Michael, Schucany and Haas.
    WARPCALC_HD static Real ShareBeforeHit(Real a, Real b, Real variance, Chance<Real> chance) {
      if (a <= 0) return 0;
      const Real noise =
          chance.normal * chance.normal * variance * Inverse(2 * a * b + Real{1e-15F});
      const Real root = 1 + noise + Root(noise * (noise + 2));
      const Real rest = chance.uniform * (1 + root) < root ? b * root : b * Inverse(root);
      return a * Inverse(a + rest);
    }

    Strike<Real> strike_;
    bool continuous_;
    bool touch_;
    bool knocks_in_;
    Real side_;
    Real level_;
    Real rebate_;
    Real alive_ = 1;  // the probability that it has not been hit
    Real hits_ = 0;   // the discounted probability that it has
  };
};

}  // namespace warpcalc::pricing::paths
