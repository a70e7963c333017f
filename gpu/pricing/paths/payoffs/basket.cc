#include "gpu/pricing/paths/payoffs/basket.h"

#include <numbers>

namespace warpcalc::pricing::paths {
namespace {

// That two standard normals are below h and k. This integrates Plackett's derivative by the
// correlation with the tanh-sinh rule, whose nodes crowd where a correlation near 1 needs them.
double BothBelow(double h, double k, double correlation) {
  constexpr int kNodesEachSide = 50;
  constexpr double kSpacing = 1.0 / 16;
  const double reach = std::asin(std::clamp(correlation, -1.0, 1.0));
  double sum = 0;
  for (int i = -kNodesEachSide; i <= kNodesEachSide; ++i) {
    const double stretched = std::numbers::pi * std::sinh(i * kSpacing);
    const double share = 1 / (1 + std::exp(-stretched));
    const double apart = (h - k * std::sin(reach * share)) / std::cos(reach * share);
    sum += std::cosh(i * kSpacing) * share * (1 - share) * std::exp(-(apart * apart + k * k) / 2);
  }
  return Normal(h) * Normal(k) + reach * kSpacing / 2 * sum;
}

}  // namespace

std::optional<double> Basket::Formula(const Contract& c) {
  if (c.assets.size() != 2) return std::nullopt;
  const double correlation = c.correlation[1];
  const double strike = c.option.strike;
  double forwards[2];
  double deviations[2];
  for (const int i : {0, 1}) {
    const Asset asset = c.AssetAt(i);
    forwards[i] =
        asset.weight * asset.spot * std::exp(-asset.dividend_yield * c.years()) / c.discount();
    deviations[i] = asset.volatility * std::sqrt(c.years());
  }
  const double apart = std::sqrt(AboveZero(std::pow(deviations[0] - deviations[1], 2) +
                                           2 * (1 - correlation) * deviations[0] * deviations[1]));
  if (c.product == Product::kBasket) {
    const auto [sold, bought] = std::minmax(forwards[0], forwards[1]);
    if (strike != 0 || sold >= 0 || bought <= 0) return std::nullopt;
    return c.discount() * Black(c.sign(), bought, -sold, apart);
  }
  // Nearer to a certain outcome, the integrals lose digits.
  if (std::min({forwards[0], forwards[1], strike}) <= 0 || std::fabs(correlation) > 0.999 ||
      std::min(deviations[0], deviations[1]) < apart / 20) {
    return std::nullopt;
  }

  const double seeks = c.product == Product::kBestOf ? 1 : -1;
  const double sign = c.sign();
  double assets = 0;
  double beyond[2];
  for (const int i : {0, 1}) {
    const double d = std::log(forwards[i] / strike) / deviations[i] + deviations[i] / 2;
    const double leads = std::log(forwards[i] / forwards[1 - i]) / apart + apart / 2;
    const double together = (deviations[i] - correlation * deviations[1 - i]) / apart;
    assets += forwards[i] * BothBelow(sign * d, seeks * leads, sign * seeks * together);
    beyond[i] = -seeks * (d - deviations[i]);
  }
  const double neither = BothBelow(beyond[0], beyond[1], correlation);
  return c.discount() * sign * (assets - strike * (sign == seeks ? 1 - neither : neither));
}

}  // namespace warpcalc::pricing::paths
