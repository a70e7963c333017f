// A call or a put on the average of the spot over its fixings, past and future.
//
// The arithmetic average's control variate is the same option with the future fixings' geometric
// average in place of theirs, scaled to about the same mean.
#pragma once

#include "gpu/pricing/paths/payoffs/payoff.h"

namespace warpcalc::pricing::paths {

struct Asian : Payoff {
  WARPCALC_HD static bool IsGeometric(const Contract& c) {
    return c.product == Product::kAsianGeometric;
  }
  // Of the fixings that are still to come.
  WARPCALC_HD static double ShareLeft(const Contract& c) {
    return c.dates() / (static_cast<double>(c.dates()) + c.past_fixings);
  }
  // What the past fixings add to the average, or to its logarithm in base 2.
  WARPCALC_HD static double Past(const Contract& c, double money) {
    if (c.past_fixings == 0) return 0;
    const double average = c.running_average / money;
    return (1 - ShareLeft(c)) * (IsGeometric(c) ? std::log2(average) : average);
  }

  // The logarithm of the future fixings' geometric average over today's spot is normal.
  struct Moments {
    explicit Moments(const Contract& c) {
      const double n = c.dates();
      const double yearly = c.option.volatility * c.option.volatility;
      for (uint32_t i = 0; i < c.dates(); ++i) {
        const double date = c.DateAt(i);
        growth += c.Growth(date);
        single += date + c.lead;
        variance += (date + c.lead) * (2 * (n - i) - 1);
      }
      if (n == 0) return;
      growth /= n;
      single *= yearly / n;
      variance *= yearly / (n * n);
    }

    double mean() const { return growth - single / 2; }

    double growth = 0;  // the mean of the forwards' logarithms
    double single = 0;  // the mean of the fixings' own variances
    double variance = 0;
  };

  static RowStatus Check(const Contract& c) {
    if (c.dates() == 0 && c.past_fixings == 0) return RowStatus::kInvalidDates;
    const bool has_average = c.running_average > 0;
    return IsPrice(c.running_average) && has_average == (c.past_fixings > 0)
               ? RowStatus::kOk
               : RowStatus::kInvalidHistory;
  }

  static std::optional<double> Formula(const Contract& c) {
    const double spot = c.option.spot;
    if (!IsGeometric(c)) {
      if (c.dates() > 1) return std::nullopt;
      return ControlMean(c, 1);
    }
    const Moments m(c);
    const double deviation = ShareLeft(c) * std::sqrt(m.variance);
    const double forward =
        spot * std::exp(kLn2 * Past(c, spot) + ShareLeft(c) * m.mean() + deviation * deviation / 2);
    return c.discount() * Black(c.sign(), forward, c.option.strike, deviation);
  }

  static double ControlScale(const Contract& c) {
    if (IsGeometric(c) || c.model == Model::kHeston || c.dates() == 0) return 0;
    const Moments m(c);
    const double last = c.DateAt(c.dates() - 1);
    double left = 1;
    for (const auto& [years, amount] : c.option.dividends)
      left -= years < last ? amount / c.option.spot * (1 - years / last) : 0;
    const double tilt = c.Growth(last) - c.Growth(c.DateAt(0));
    return left > 0.5 ? left * std::exp((m.single - m.variance) / 2) * (1 + tilt * tilt / 24) : 0;
  }

  static double ControlMean(const Contract& c, double scale) {
    const Moments m(c);
    const double forward =
        scale * ShareLeft(c) * c.option.spot * std::exp(m.mean() + m.variance / 2);
    return c.discount() *
           Black(c.sign(), forward, c.option.strike - Past(c, 1), std::sqrt(m.variance));
  }

  template <class Real>
  class Tally {
   public:
    WARPCALC_HD explicit Tally(const Run& run)
        : strike_(run),
          geometric_(IsGeometric(run.contract)),
          past_(static_cast<Real>(Past(run.contract, run.money))),
          share_left_(static_cast<Real>(ShareLeft(run.contract))),
          per_date_(static_cast<Real>(1.0 / std::max(run.contract.dates(), 1U))),
          control_scale_(static_cast<Real>(run.control_scale)) {}

    template <class Step, class Chance>
    WARPCALC_HD void See(const Step& step, const Spot<Real>& spot, Chance /*chance*/) {
      prices_ += step.is_date * spot.price();
      logs_ += step.is_date * (geometric_ ? spot.now : spot.unpaid);
    }

    template <class Step>
    WARPCALC_HD Real Paid(const Step& last, const Spot<Real>& /*spot*/) const {
      const Real log = logs_ * per_date_;
      if (geometric_) return last.discount * strike_.On(Exp2(past_ + share_left_ * log));
      const auto on = [&](Real average) { return strike_.On(past_ + share_left_ * average); };
      const Real control = control_scale_ > 0 ? on(control_scale_ * Exp2(log)) : 0;
      return last.discount * (on(prices_ * per_date_) - control);
    }

   private:
    Strike<Real> strike_;
    bool geometric_;
    Real past_;
    Real share_left_;
    Real per_date_;
    Real control_scale_;
    Real prices_ = 0;
    Real logs_ = 0;
  };
};

}  // namespace warpcalc::pricing::paths
