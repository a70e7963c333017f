#include "gpu/pricing/pricer.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "gpu/pricing/boundary/boundary.h"

namespace warpcalc::pricing {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr Greeks kNoGreeks{kNan, kNan, kNan, kNan, kNan};

enum JobKey : uint8_t { kEuropeanTrees, kAmericanTrees, kFormulaRows, kBoundaryRows };

// Undoes the put's scaling and, for a call, its exchange of spot and strike. Theta follows from the
// pricing equation, which holds wherever the option is not exercised.
Greeks GreeksOf(const Contract& contract, const Sensitivities& s) {
  const Put& put = contract.put;
  const Valuation& v = s.valuation;
  if (put.strike == 0) return {};
  if (v.exercised) return {contract.call ? 1.0 : -1.0};
  const double moneyness = Moneyness(put);
  const double bend = moneyness * moneyness * v.gamma;
  const double theta = put.rate * v.value - (put.rate - put.yield) * moneyness * v.delta -
                       put.volatility * put.volatility / 2 * bend;
  return {.delta = contract.call ? v.value - moneyness * v.delta : v.delta,
          .gamma = (contract.call ? bend : v.gamma) / put.strike,
          .theta = theta * put.strike,
          .vega = s.vega * put.strike,
          .rho = s.rho * put.strike};
}

}  // namespace

Method ChooseMethod(const Contract& contract) {
  if (contract.dividends > 0) return Method::kGrid;
  if (!contract.american || IsNeverExercisedEarly(contract.put) || IsCertain(contract.put))
    return Method::kFormula;
  return SuitsBoundary(contract.put) ? Method::kBoundary : Method::kGrid;
}

Pricer::Pricer(Book book, const PricerSettings& settings)
    : book_(std::move(book)),
      settings_(settings),
      prices_(book_.rows, kNan),
      greeks_(settings.greeks ? book_.rows : 0),
      statuses_(book_.rows),
      methods_(book_.rows),
      grid_rows_(settings.greeks) {}

Jobs Pricer::NextPass() {
  pass_ = {};
  if (!std::exchange(started_, true)) {
    for (uint32_t row = 0; row < book_.rows; ++row) Sort(row);
  }
  grid_rows_.Plan(pass_);
  Jobs jobs = pass_.jobs();
  if (jobs.empty()) Finish();
  return jobs;
}

void Pricer::Sort(uint32_t row) {
  const Option option = book_.option(row);
  RowStatus& status = statuses_[row] = Check(option);
  if (status != RowStatus::kOk) return;
  const Contract contract = AsContract(option);
  if (const std::optional<TreeSettings>& tree = settings_.tree) {
    if (!IsSound(contract.put, *tree)) status = RowStatus::kTooFewSteps;
    if (contract.dividends > 0) status = RowStatus::kDividendsNeedAuto;
    if (status != RowStatus::kOk) return;
    AddTree(row, contract, *tree);
    if (!settings_.greeks) return;
  }
  const Method method = ChooseMethod(contract);
  if (!settings_.tree) methods_[row] = method;
  if (method == Method::kGrid) {
    grid_rows_.Add(row, option);
  } else {
    AddDirect(row, method == Method::kFormula ? kFormula : kBoundary);
  }
}

void Pricer::AddTree(uint32_t row, const Contract& contract, const TreeSettings& tree) {
  static_assert(static_cast<int>(Method::kSmooth) == static_cast<int>(TreeKind::kSmooth));
  methods_[row] = static_cast<Method>(tree.kind);
  const bool american = contract.american && !IsNeverExercisedEarly(contract.put);
  pass_.Add(american ? kAmericanTrees : kEuropeanTrees, row, [&] {
    return RowJob(
        TreeShape(tree, american),
        [this](uint32_t id, std::span<std::byte> input) { Store(input, AsPut(book_.option(id))); },
        [this](uint32_t id, std::span<const std::byte> output) {
          SetPrice(id, Load<double>(output));
        },
        tree);
  });
}

void Pricer::AddDirect(uint32_t row, const Kernel& kernel) {
  pass_.Add(&kernel == &kFormula ? kFormulaRows : kBoundaryRows, row, [&] {
    return RowJob(
        DirectShape(kernel, settings_.greeks ? Question::kGreeks : Question::kValue),
        [this](uint32_t id, std::span<std::byte> input) {
          Store(input, AsContract(book_.option(id)));
        },
        [this](uint32_t id, std::span<const std::byte> output) {
          settings_.greeks ? SetModel(id, Load<Sensitivities>(output))
                           : SetPrice(id, Load<double>(output));
        });
  });
}

// An option worth its exercise value gets exactly that, which scaling by the strike would spoil.
void Pricer::SetPrice(uint32_t row, double value) {
  const Option option = book_.option(row);
  const Put put = AsPut(option);
  const double exercise = put.strike - put.spot;
  const bool can_exercise = (option.american || put.years == 0) && exercise > 0;
  prices_[row] =
      can_exercise && value <= 1 - Moneyness(put) + 2e-16 ? exercise : put.strike * value;
}

void Pricer::SetModel(uint32_t row, const Sensitivities& sensitivities) {
  if (!settings_.tree) SetPrice(row, sensitivities.valuation.value);
  if (settings_.greeks) greeks_[row] = GreeksOf(AsContract(book_.option(row)), sensitivities);
}

void Pricer::Finish() {
  grid_rows_.ForEach([&](uint32_t row, const GridRows::Result& result) {
    SetModel(row, result.sensitivities);
    if (result.certain && !settings_.tree) methods_[row] = Method::kFormula;
    if (!result.converged) statuses_[row] = RowStatus::kNotConverged;
  });
  for (uint32_t row = 0; row < book_.rows; ++row) {
    const Greeks g = settings_.greeks ? greeks_[row] : Greeks{};
    RowStatus& status = statuses_[row];
    if (status == RowStatus::kOk &&
        !std::isfinite(prices_[row] + g.delta + g.gamma + g.theta + g.vega + g.rho)) {
      status = RowStatus::kNotConverged;
    }
    if (status == RowStatus::kOk) continue;
    prices_[row] = kNan;
    if (settings_.greeks) greeks_[row] = kNoGreeks;
  }
}

}  // namespace warpcalc::pricing
