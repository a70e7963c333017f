#include "gpu/pricing/paths/plan.h"

#include <algorithm>
#include <utility>

#include "gpu/pricing/paths/catalogue.h"

namespace warpcalc::pricing::paths {
namespace {

constexpr RowStatus kOk = RowStatus::kOk;
constexpr double kMaxHestonSteps = 4096;  // coarse ones, besides those that the dates need

// The lower Cholesky factor of the matrix with a ridge on its diagonal, scaled back to ones there.
// Nothing if that is not positive definite.
std::vector<double> FactorWithRidge(std::span<const double> matrix, size_t n, double ridge) {
  std::vector<double> factor(n * n);
  for (size_t row = 0; row < n; ++row) {
    for (size_t column = 0; column <= row; ++column) {
      double rest = row == column ? 1 : matrix[row * n + column] / (1 + ridge);
      for (size_t k = 0; k < column; ++k) rest -= factor[row * n + k] * factor[column * n + k];
      if (row == column && rest <= 0) return {};
      factor[row * n + column] =
          row == column ? std::sqrt(rest) : rest / factor[column * n + column];
    }
  }
  return factor;
}

// Nothing if this is not a correlation matrix. It may be singular, and rounded to eight decimals.
std::vector<double> Factor(std::span<const double> matrix, size_t n) {
  constexpr double kRounding = 1e-7;
  if (matrix.size() != n * n) return {};
  for (size_t i = 0; i < matrix.size(); ++i) {
    const double mirror = i / n == i % n ? 1 : matrix[i % n * n + i / n];
    if (!(std::fabs(matrix[i] - mirror) <= kRounding)) return {};
  }
  std::vector<double> factor = FactorWithRidge(matrix, n, 1e-13);
  return factor.empty() ? FactorWithRidge(matrix, n, kRounding) : factor;
}

bool AreInOrder(std::span<const double> dates, double expiry) {
  double last = 0;
  for (const double date : dates) {
    if (!(date > last)) return false;
    last = date;
  }
  return last <= expiry;
}

// Of a coarse run. Then docs/simulation.md's cases have a bias well under their default error.
double HestonSteps(const Contract& c) {
  const Heston& h = c.heston;
  const double yearly = std::max({16.0, 4 * h.mean_reversion, 16 * h.vol_of_variance});
  const double steps = std::fmax(16, yearly * c.option.expiry_years);
  // A bridge between two steps takes the variance to be still, which leaves a far larger bias.
  return IsContinuous(c) ? std::fmax(steps, std::fmin(16 * steps, kMaxHestonSteps)) : steps;
}

}  // namespace

RowStatus Plan::Check() {
  if (contract_.product == Product::kLookbackFloating) contract_.option.strike = 0;
  const RowStatus status = CheckAssets();
  return status == kOk ? CheckTerms() : status;
}

RowStatus Plan::PrepareToWalk() {
  if (const RowStatus status = CheckRange(); status != kOk) return status;
  control_scale_ =
      WithPayoff(Variant(contract_), [&](auto payoff) { return payoff.ControlScale(contract_); });
  return ChooseSteps();
}

uint64_t Plan::HostBytes(const Contract& given) {
  const Option& o = given.option;
  uint64_t breaks = o.dividends.size() + o.rate_curve.size() + o.yield_curve.size() + 1;
  if (given.model == Model::kHeston && !given.date_list.empty()) {
    breaks += 2 * (static_cast<uint64_t>(std::fmin(HestonSteps(given), kMaxHestonSteps)) +
                   given.date_list.size() + 1);
  }
  return 4 * breaks * sizeof(Dividend) + given.correlation.size_bytes();
}

RowStatus Plan::CheckAssets() {
  Contract& c = contract_;
  Option& o = c.option;
  const bool several = WithPayoff(Variant(c), [](auto payoff) { return payoff.kOnSeveralAssets; });
  const auto check = [&](const Option& option) {
    Option checked = option;
    if (several) checked.strike = std::fabs(option.strike);
    return option.spot == 0 ? RowStatus::kInvalidSpot : pricing::Check(checked);
  };
  if (!several) {
    money_ = o.spot;
    if (!c.assets.empty()) return RowStatus::kInvalidAssets;
    const RowStatus status = check(o);
    return status == kOk && c.model == Model::kHeston ? pricing::Check(c.heston) : status;
  }

  if (c.assets.empty() || c.assets.size() > kMaxAssets || c.model == Model::kHeston)
    return RowStatus::kInvalidAssets;
  if (!o.dividends.empty() && o.dividends[0].years <= o.expiry_years)
    return RowStatus::kDividendsNotInModel;
  if (!o.yield_curve.empty()) return RowStatus::kYieldNotInModel;
  // This leaves the first asset in the option.
  for (auto asset = c.assets.rbegin(); asset != c.assets.rend(); ++asset) {
    o.spot = asset->spot;
    o.dividend_yield = asset->dividend_yield;
    o.volatility = asset->volatility;
    if (const RowStatus status = check(o); status != kOk) return status;
    if (!IsPrice(std::fabs(asset->weight))) return RowStatus::kInvalidAssets;
    money_ += std::fabs(asset->weight) * asset->spot;
  }
  if (money_ == 0) return RowStatus::kInvalidAssets;
  if (c.product != Product::kBasket) money_ /= static_cast<double>(c.assets.size());
  loadings_ = Factor(c.correlation, c.assets.size());
  return loadings_.empty() ? RowStatus::kInvalidCorrelation : kOk;
}

RowStatus Plan::CheckTerms() {
  Contract& c = contract_;
  if (c.running_extreme == 0) c.running_extreme = c.option.spot;
  // Trimming takes a put with no strike to be worthless, which one with a rebate is not.
  const bool call = std::exchange(c.option.call, true);
  c.option = Trimmed(c.option);
  c.option.call = call;
  return WithPayoff(Variant(c), [&](auto payoff) {
    if (c.option.american || c.bermudan != payoff.kExercisedEarly) return RowStatus::kInvalidStyle;
    if (!payoff.kHasDates) {
      c.date_count = 0;
      c.date_list = {};
    }
    if (c.dates() > kMaxDates || (c.date_count > 0 && !c.date_list.empty()) ||
        !AreInOrder(c.date_list, c.option.expiry_years)) {
      return RowStatus::kInvalidDates;
    }
    return payoff.Check(c);
  });
}

// Within these limits no spot overflows a float, and paths reach the prices that make up the mean.
RowStatus Plan::CheckRange() const {
  constexpr double kMaxDeviation = 6;
  constexpr double kMaxGrowth = 12;
  const Contract& c = contract_;
  const Option& o = c.option;
  const bool unbounded = WithPayoff(Variant(c), [&](auto payoff) { return payoff.IsUnbounded(c); });
  if (c.largest_deviation() > kMaxDeviation || (unbounded && HasHeavyTail(c)))
    return RowStatus::kVolatilityTooHigh;
  double rate = std::fmax(o.rates().RangeUntil(o.expiry_years).largest(),
                          o.yields().RangeUntil(o.expiry_years).largest());
  for (const Asset& asset : c.assets) rate = std::fmax(rate, std::fabs(asset.dividend_yield));
  return rate * o.expiry_years > kMaxGrowth ? RowStatus::kOutOfRange : kOk;
}

RowStatus Plan::ChooseSteps() {
  const Contract& c = contract_;
  const Option& o = c.option;
  std::vector<Dividend>& breaks = breaks_[0];
  breaks.assign(o.dividends.begin(), o.dividends.end());
  if (!c.date_list.empty() && c.date_list.back() < o.expiry_years)
    breaks.push_back({o.expiry_years});
  // The laws of a bridge between two steps need the rates to stay the same.
  if (IsContinuous(c)) {
    for (double time = 0; (time = o.ChangeAfter(time)) < o.expiry_years;) breaks.push_back({time});
  }

  if (c.model == Model::kHeston) {
    const double steps = HestonSteps(c);
    if (steps > kMaxHestonSteps) return RowStatus::kOutOfRange;
    breaks_[1] = breaks;
    if (c.date_list.empty()) {
      coarse_substeps_ = static_cast<uint32_t>(std::ceil(steps / std::max(c.date_count, 1U)));
    }
    for (size_t i = 0; !c.date_list.empty() && i <= c.date_list.size(); ++i) {
      const double from = i == 0 ? 0 : c.date_list[i - 1];
      const double length = (i < c.date_list.size() ? c.date_list[i] : o.expiry_years) - from;
      const int halves = 2 * static_cast<int>(std::ceil(steps * length / o.expiry_years));
      for (int half = 1; half < halves; ++half) {
        breaks.push_back({from + length * half / halves});
        if (half % 2 == 0) breaks_[1].push_back(breaks.back());
      }
    }
  }
  for (std::vector<Dividend>& list : breaks_) std::ranges::stable_sort(list, {}, &Dividend::years);
  return kOk;
}

Run Plan::RunOf(const Contract& contract, bool coarse) const {
  Run run{.contract = contract,
          .money = money_,
          .breaks = breaks_[coarse ? 1 : 0],
          .control_scale = control_scale_,
          .loadings = loadings_};
  if (contract.model == Model::kHeston && contract.date_list.empty())
    run.substeps = coarse_substeps_ * (coarse ? 1 : 2);
  run.marks = std::max(contract.dates(), 1U) * run.substeps;
  return run;
}

double Plan::cost() const {
  const Contract& c = contract_;
  const auto assets = static_cast<double>(std::max<size_t>(c.assets.size(), 1));
  const double factors = c.model == Model::kHeston ? 2 : assets;
  const double step =
      (c.model == Model::kHeston ? 6 : assets * (1 + assets / 16)) + (c.bermudan ? 1 : 0);
  const double steps = RunOf(c).steps();
  constexpr double kSobolCost = 3;
  return steps * step + kSobolCost * (1 + std::fmin(steps * factors, kDimensions));
}

}  // namespace warpcalc::pricing::paths
