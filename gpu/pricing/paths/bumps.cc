#include "gpu/pricing/paths/bumps.h"

#include "gpu/pricing/paths/catalogue.h"

namespace warpcalc::pricing::paths {

namespace {

// Assets that move nearly together, or nearly against each other, leave their worst or their best
// only this share of their own spread.
double Independence(const Contract& c) {
  double most = 0;
  for (size_t i = 0; i < c.correlation.size(); ++i) {
    if (i % (c.assets.size() + 1) != 0) most = std::fmax(most, std::fabs(c.correlation[i]));
  }
  return std::sqrt(std::fmax(1 - most * most, 1e-4));
}

// How many times narrower than its spread the peak of the spot's density may be. Under Heston's
// model the paths whose variance dies out crowd together, the more so if it moves with the spot.
double Sharpness(const Contract& c, double deviation) {
  const double rho = c.heston.variance_correlation;
  const double apart = c.model == Model::kHeston ? std::sqrt(std::fmax(1 - rho * rho, 1e-4)) : 1;
  return 1 + std::fmin(c.excursion() / (deviation * apart), 32) / 2;
}

}  // namespace

Bumps::Bumps(const Contract& c, double width) {
  // The change in the spot's logarithm over which the price keeps its shape: first as the time
  // until its last date allows, and then beside any edge.
  constexpr double kLeastScale = 1e-4;
  const double years = c.dates() > 0 ? c.DateAt(c.dates() - 1) : c.years();
  const double deviation = std::fmax(c.volatility() * std::sqrt(years), kLeastScale);
  const double whole = deviation * Independence(c) / Sharpness(c, deviation);
  double scale = whole;
  double time_scale = years;
  const std::optional<Edge> edge =
      WithPayoff(Variant(c), [&](auto payoff) { return payoff.EdgeOf(c); });
  const double distance = edge ? std::fabs(std::log(edge->spot / c.option.spot)) : HUGE_VAL;
  if (edge && c.dates() > 0) {
    const double until_watched = 2 * c.volatility() * std::sqrt(c.DateAt(0));
    scale = std::clamp(std::fmax(distance, until_watched), whole / 8, whole);
    time_scale *= (scale / whole) * (scale / whole);
  } else if (edge) {
    // A strong drift presses the edge's effect into a thin layer.
    const double layer = deviation * deviation / (2 * std::fabs(c.Growth(years)));
    scale = std::clamp(std::fmax(distance / 4, layer), whole / 100, whole);
  }

  const double step = width * std::fmin(0.15 * scale, 0.08);
  one_sided_ = edge && c.dates() == 0 && distance < 2.2 * step;
  spot_ = c.option.spot * step * (one_sided_ ? edge->side / 2 : 1);
  years_ = width * std::fmax(0.02 * time_scale, 1e-9);
  // Between assets that move nearly together, a small change in one volatility is a large one in
  // that of their ratio.
  volatility_ = width * std::fmax(0.02 * c.volatility() * std::fmin(4 * Independence(c), 1), 1e-4);
  if (c.model == Model::kHeston) volatility_ = std::fmax(volatility_, 1e-3);
  rate_ = width * std::fmin(0.02 * std::fmin(whole, 1) / years, 0.02);
}

Contract Bumps::Copy(Contract c, int copy) const {
  constexpr double kCentred[] = {0, 1, -1, 2, -2};
  const double sign = copy % 2 == 1 ? 1 : -1;
  if (copy <= 4) {
    c.option.spot += spot_ * (one_sided_ ? copy : kCentred[copy]);
  } else if (copy <= 6) {
    c.lead = years_ * (copy - 4);
  } else if (copy > 8) {
    c.option.rate += sign * rate_;
  } else if (c.model == Model::kHeston) {
    c.heston.variance = std::pow(std::sqrt(c.heston.variance) + sign * volatility_, 2);
  } else {
    c.option.volatility = std::fabs(c.option.volatility + sign * volatility_);
  }
  return c;
}

Bumps::Weights Bumps::WeightsOf(Figure figure, bool rough) const {
  const auto over = [](double divisor, Weights weights) {
    for (double& weight : weights) weight /= divisor;
    return weights;
  };
  switch (figure) {
    case kDelta:
      if (rough) return over(2 * spot_, one_sided_ ? Weights{-3, 4, -1} : Weights{0, 1, -1});
      return over(12 * spot_,
                  one_sided_ ? Weights{-25, 48, -36, 16, -3} : Weights{0, 8, -8, -1, 1});
    case kGamma:
      if (rough) return over(spot_ * spot_, one_sided_ ? Weights{2, -5, 4, -1} : Weights{-2, 1, 1});
      return over(12 * spot_ * spot_,
                  one_sided_ ? Weights{35, -104, 114, -56, 11} : Weights{-30, 16, 16, -1, -1});
    case kTheta:
      return over(2 * years_, rough ? Weights{2, 0, 0, 0, 0, -2} : Weights{3, 0, 0, 0, 0, -4, 1});
    case kVega:
      return over(2 * volatility_, {0, 0, 0, 0, 0, 0, 0, 1, -1});
    case kRho:
      return over(2 * rate_, {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, -1});
    default:
      return {1};
  }
}

}  // namespace warpcalc::pricing::paths
