// The ways in which an underlying can move, and the parameters that Heston's adds to an option.
#pragma once

#include "gpu/pricing/model/option.h"

namespace warpcalc::pricing {

enum class Model : uint8_t { kBlackScholes, kBlack76, kBachelier, kHeston };

// Whether an option's spot is the price of a future. A future costs nothing to hold, so it moves as
// a share would whose yield is the rate, whatever the rate becomes.
WARPCALC_HD bool IsOnFuture(Model model) {
  return model == Model::kBlack76 || model == Model::kBachelier;
}

// Whether the underlying is lognormal, as the boundary method, the grids and the trees need.
WARPCALC_HD bool IsLognormal(Model model) {
  return model == Model::kBlackScholes || model == Model::kBlack76;
}

// The spot's variance v follows
//   dv = mean_reversion (long_variance - v) dt + vol_of_variance sqrt(v) dW.
struct Heston {
  double variance = 0;  // today's
  double mean_reversion = 0;
  double long_variance = 0;
  double vol_of_variance = 0;
  double variance_correlation = 0;  // of dW with the spot's own noise
};

// The first parameter that is NaN or out of its range. Feller's condition need not hold.
WARPCALC_HD RowStatus Check(const Heston& h) {
  constexpr double kMaxVariance = kMaxVolatility * kMaxVolatility;
  constexpr double kMaxMeanReversion = 1000;
  constexpr double kMaxVolOfVariance = 100;
  const auto within = [](double x, double most) { return x >= 0 && x <= most; };
  if (!within(h.variance, kMaxVariance)) return RowStatus::kInvalidVariance;
  if (!within(h.mean_reversion, kMaxMeanReversion)) return RowStatus::kInvalidMeanReversion;
  if (!within(h.long_variance, kMaxVariance)) return RowStatus::kInvalidLongVariance;
  if (!within(h.vol_of_variance, kMaxVolOfVariance)) return RowStatus::kInvalidVolOfVariance;
  if (!within(std::fabs(h.variance_correlation), 1)) return RowStatus::kInvalidVarianceCorrelation;
  return RowStatus::kOk;
}

}  // namespace warpcalc::pricing
