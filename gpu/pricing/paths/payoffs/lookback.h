// A fixed lookback pays a call on the highest spot, or a put on the lowest. A floating one lets its
// holder buy at the lowest spot, or sell at the highest.
#pragma once

#include "gpu/pricing/paths/payoffs/payoff.h"

namespace warpcalc::pricing::paths {

struct Lookback : Payoff {
  static constexpr bool kWatches = true;

  WARPCALC_HD static bool IsFixed(const Contract& c) {
    return c.product == Product::kLookbackFixed;
  }
  // 1 if it follows the highest spot, and -1 for the lowest.
  WARPCALC_HD static double Seeks(const Contract& c) { return IsFixed(c) ? c.sign() : -c.sign(); }
  WARPCALC_HD static double Further(const Contract& c, double a, double b) {
    return Seeks(c) * (a - b) > 0 ? a : b;
  }
  WARPCALC_HD static double ExtremeSoFar(const Contract& c) {
    return c.dates() > 0 ? c.running_extreme : Further(c, c.running_extreme, c.option.spot);
  }

  static RowStatus Check(const Contract& c) {
    return IsPrice(c.running_extreme) ? RowStatus::kOk : RowStatus::kInvalidHistory;
  }

  // Conze and Viswanathan's (J. Finance 46, 1991).
  static std::optional<double> Formula(const Contract& c) {
    if (c.dates() > 0 || c.option.has_curve()) return std::nullopt;
    const double seeks = Seeks(c);
    const double spot = c.option.spot;
    const double from = IsFixed(c) ? Further(c, ExtremeSoFar(c), c.option.strike) : ExtremeSoFar(c);
    if (from == 0) return 0;
    const double deviation = c.deviation();
    // How much further the extreme is expected to go than the last spot does.
    const auto beyond = [&](double growth) {
      const double power = 2 * growth / (deviation * deviation);
      const double d = (std::log(spot / from) + growth) / deviation + deviation / 2;
      return seeks * spot / power *
             (std::exp(growth) * Normal(seeks * d) -
              std::pow(from / spot, power) * Normal(seeks * (d - power * deviation)));
    };
    // That is 0 / 0 with no growth, and is interpolated there.
    const double least = 1e-4 * deviation;
    const double growth = c.Growth(c.option.expiry_years);
    const double extra = std::fabs(growth) > least
                             ? beyond(growth)
                             : std::lerp(beyond(-least), beyond(least), (1 + growth / least) / 2);
    const double settles = IsFixed(c) ? c.option.strike : c.forward();
    return c.discount() *
           (seeks * (from - settles) + Black(seeks, c.forward(), from, deviation) + extra);
  }

  static bool IsUnbounded(const Contract& c) { return c.option.call || !IsFixed(c); }

  static std::optional<Edge> EdgeOf(const Contract& c) {
    if (c.dates() > 0) return std::nullopt;
    const double edge =
        IsFixed(c) ? Further(c, c.running_extreme, c.option.strike) : c.running_extreme;
    return Edge{edge, Seeks(c) * (c.option.spot - edge) > 0 ? Seeks(c) : -Seeks(c)};
  }

  template <class Real>
  class Tally {
   public:
    WARPCALC_HD explicit Tally(const Run& run)
        : strike_(run),
          continuous_(run.contract.dates() == 0),
          fixed_(IsFixed(run.contract)),
          seeks_(static_cast<Real>(Seeks(run.contract))),
          furthest_(seeks_ * LogOf<Real>(run, ExtremeSoFar(run.contract))) {}

    template <class Step, class Chance>
    WARPCALC_HD void See(const Step& step, const Spot<Real>& spot, Chance chance) {
      if (continuous_) {
        // The extreme of a Brownian bridge, by inverting its distribution.
        const Real move = spot.end - spot.start;
        const Real range = Root(std::fabs(move * move - 2 * spot.variance * Log(chance().uniform)));
        furthest_ = Most(furthest_, (seeks_ * (spot.start + spot.end) + range) / 2);
      }
      if (continuous_ || step.is_date > 0) furthest_ = Most(furthest_, seeks_ * spot.now);
    }

    template <class Step>
    WARPCALC_HD Real Paid(const Step& last, const Spot<Real>& spot) const {
      const Real extreme = Exp2(seeks_ * furthest_);
      return last.discount *
             (fixed_ ? strike_.On(extreme) : AboveZero(seeks_ * (extreme - spot.price())));
    }

   private:
    Strike<Real> strike_;
    bool continuous_;
    bool fixed_;
    Real seeks_;
    Real furthest_;  // the extreme's logarithm, times seeks_
  };
};

}  // namespace warpcalc::pricing::paths
