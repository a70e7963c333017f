#include "gpu/pricing/paths/estimate.h"

#include <algorithm>
#include <numeric>

#include "gpu/pricing/paths/catalogue.h"

namespace warpcalc::pricing::paths {
namespace {

// The replicates are independent, so the error follows from their spread. Dividing by 61, and not
// 63, gives the variance of Student's t, which allows for that spread being a guess itself.
Value MeanOf(const Sums& replicates) {
  const double mean = std::accumulate(replicates.begin(), replicates.end(), 0.0) / kReplicates;
  double squares = 0;
  for (const double value : replicates) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (kReplicates * (kReplicates - 3)))};
}

// From 0 if the replicates spread as a normal sample does, to 1 if a few of them make all the
// spread or there is none. This is their kurtosis, over their count: 3 / 64 for a normal sample.
double Rarity(const Sums& replicates) {
  const auto [mean, error] = MeanOf(replicates);
  if (error <= 1e-12 * std::fabs(mean)) return 1;
  double fourths = 0;
  for (const double value : replicates) {
    const double off = (value - mean) / error / kReplicates;
    fourths += off * off * off * off;
  }
  return std::clamp((fourths - 0.1) / 0.2, 0.0, 1.0);
}

bool IsFinite(const Estimate& estimate, int figures) {
  return std::all_of(estimate.figures.begin(), estimate.figures.begin() + figures,
                     [](const Value& v) { return std::isfinite(v.mean + v.error); });
}

}  // namespace

std::optional<Estimate> EstimateByFormula(const Contract& c, bool greeks) {
  constexpr double kLeastDeviation = 1e-6;
  if (c.model != Model::kBlackScholes || !c.option.dividends.empty() ||
      c.deviation() < kLeastDeviation) {
    return std::nullopt;
  }
  const Bumps bumps(c, Bumps::kForFormula);
  Bumps::Weights prices{};
  for (int copy = 0; copy < (greeks ? Bumps::kCopies : 1); ++copy) {
    const std::optional<double> price =
        WithPayoff(Variant(c), [&](auto payoff) { return payoff.Formula(bumps.Copy(c, copy)); });
    if (!price || !std::isfinite(*price)) return std::nullopt;
    prices[copy] = AboveZero(*price);
  }
  Estimate estimate{.status = RowStatus::kOk, .method = Method::kFormula, .bias = 0};
  for (int figure = 0; figure < (greeks ? kFigures : 1); ++figure) {
    const Bumps::Weights weights = bumps.WeightsOf(static_cast<Figure>(figure));
    double sum = figure == kPrice ? prices[0] : 0;
    for (int copy = 1; copy < Bumps::kCopies; ++copy)
      sum += weights[copy] * (prices[copy] - prices[0]);
    estimate.figures[figure] = {sum, 0};
  }
  return estimate;
}

Estimator::Estimator(const Plan& plan, bool greeks)
    : plan_(plan),
      copies_(greeks ? Bumps::kCopies : 1),
      bumps_(plan.contract(), Bumps::kForPaths) {}

Run Estimator::RunAt(int index) const {
  const bool coarse = index == copies_;
  return plan_.RunOf(bumps_.Copy(plan_.contract(), coarse ? 0 : index), coarse);
}

// A card's floats shift a price by less than this; docs/simulation.md has the measurement.
double Estimator::rounding() const { return 1e-7 * Size(); }

double Estimator::Size() const {
  const Contract& c = plan_.contract();
  if (c.product == Product::kDigitalCash || c.product == Product::kOneTouch) return c.cash;
  return std::max(
      {plan_.money(), std::fabs(c.option.strike), c.product == Product::kBarrier ? c.rebate : 0});
}

// The replicates' spread says nothing of where few paths or none have been. So this much is added
// to the error of their sum: about what one more path could pay there.
double Estimator::Unseen(const Sums& replicates, double paths) const {
  const Contract& c = plan_.contract();
  const double deviation = c.largest_deviation();
  if (deviation == 0) return 0;
  const double rare =
      Rarity(replicates) * Size() * std::fmin(std::hypot(deviation, c.excursion()), 1);
  return WithPayoff(Variant(c), [&](auto payoff) {
    // Of a volatile spot's mean, this share lies beyond the furthest path.
    const double beyond =
        payoff.IsUnbounded(c) ? Normal(deviation - InverseUpperTail(1 / paths)) : 0;
    const double tail = std::clamp(deviation - 0.5, 0.0, 0.7) * plan_.money() * beyond * paths;
    // A jump counts always, since it may lie where no point crosses it.
    return std::max({rare, tail, payoff.Jump(c)});
  });
}

Estimate Estimator::From(std::span<const Sums> sums, uint64_t points) const {
  const Contract& c = plan_.contract();
  const auto each = static_cast<double>(points);
  Bumps::Weights controls{};
  for (int copy = 0; copy < copies_ && plan_.control_scale() > 0; ++copy) {
    controls[copy] = WithPayoff(Variant(c), [&](auto payoff) {
      return payoff.ControlMean(bumps_.Copy(c, copy), plan_.control_scale());
    });
  }

  Estimate estimate{.status = RowStatus::kOk,
                    .method = Method::kSimulation,
                    .paths = points * kReplicates,
                    .bias = 0};
  const int figures = copies_ > 1 ? kFigures : 1;
  for (int figure = 0; figure < figures; ++figure) {
    const auto combine = [&](const Bumps::Weights& weights) {
      Sums replicates{};
      for (int copy = 0; copy < copies_; ++copy) {
        for (int i = 0; i < kReplicates; ++i)
          replicates[i] += weights[copy] * (sums[copy][i] / each + controls[copy]);
      }
      return replicates;
    };
    const Bumps::Weights weights = bumps_.WeightsOf(static_cast<Figure>(figure));
    const Sums replicates = combine(weights);
    Value& value = estimate.figures[figure] = MeanOf(replicates);
    const double gain =
        std::sqrt(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
    const double paths = each * kReplicates;
    value.error =
        std::hypot(value.error, gain * rounding(), gain * Unseen(replicates, paths) / paths);
    if (figure == kPrice) continue;
    // Where rough differences are off by a share s, the full ones are off by several times s
    // squared.
    const double gap = std::fabs(
        MeanOf(combine(bumps_.WeightsOf(static_cast<Figure>(figure), /*rough=*/true))).mean -
        value.mean);
    value.error = std::hypot(value.error, Bumps::kErrorForPaths * value.mean,
                             std::fmin(gap, 8 * gap * gap / std::fabs(value.mean)));
  }
  estimate.figures[kPrice].mean = AboveZero(estimate.figures[kPrice].mean);

  // The bias at least halves with the steps, so what is left is no more than halving them removed.
  // That of watching continuously may fall only as their root.
  if (std::ssize(sums) > copies_) {
    Sums changes;
    for (int i = 0; i < kReplicates; ++i) changes[i] = (sums[0][i] - sums[copies_][i]) / each;
    const Value change = MeanOf(changes);
    estimate.bias = (std::fabs(change.mean) + 2 * change.error) /
                    (IsContinuous(c) ? std::numbers::sqrt2 - 1 : 1);
  }
  return IsFinite(estimate, figures) ? estimate : Estimate{RowStatus::kNotConverged};
}

}  // namespace warpcalc::pricing::paths
