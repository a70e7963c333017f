#include "gpu/pricing/implied/solver.h"

#include <algorithm>
#include <limits>

namespace warpcalc::pricing {
namespace {

// The grid's rounding, per unit of strike, in a price that has no time value.
constexpr double kLowerBoundUncertainty = 1e-8;

RowStatus StatusOf(Finding finding) {
  switch (finding) {
    case Finding::kBelowLowerBound:
      return RowStatus::kBelowLowerBound;
    case Finding::kAboveUpperBound:
      return RowStatus::kAboveUpperBound;
    case Finding::kNotIdentifiable:
      return RowStatus::kNotIdentifiable;
    case Finding::kNotConverged:
      return RowStatus::kNotConverged;
    default:
      return RowStatus::kOk;
  }
}

// The European put on what is left of the spot after its dividends. It makes the first guess.
Put NetOfDividends(Option option) {
  const double gross = option.spot;
  for (const Dividend& dividend : DividendsDue(option)) {
    option.spot -=
        dividend.amount * std::exp((option.dividend_yield - option.rate) * dividend.years);
  }
  option.spot = std::max(option.spot, gross / 100);
  return AsPut(option);
}

}  // namespace

double ImpliedSolver::Search::probe() const {
  if (const auto* rising = std::get_if<VolatilitySearch>(&state)) return rising->probe();
  if (const auto* dipping = std::get_if<DipSearch>(&state)) return dipping->probe();
  return 0;
}

ImpliedSolver::ImpliedSolver(Book book, std::function<double(uint32_t)> price)
    : book_(std::move(book)),
      price_(std::move(price)),
      volatilities_(book_.rows, std::numeric_limits<double>::quiet_NaN()),
      statuses_(book_.rows),
      open_(book_.rows) {}

Jobs ImpliedSolver::NextPass() {
  if (phase_ == Phase::kNew) {
    phase_ = Phase::kInKernels;
    for (uint32_t row = 0; row < book_.rows; ++row) Sort(row);
    if (Jobs jobs = pass_.jobs(); !jobs.empty()) return jobs;
  }
  if (phase_ == Phase::kInKernels) {
    phase_ = Phase::kFromHere;
    for (uint32_t row = 0; row < book_.rows; ++row) {
      if (open_[row] != 0) searches_.push_back({row});
    }
  }
  while (!searches_.empty()) {
    if (probes_ == nullptr) {
      const auto probe = [this](uint32_t i) {
        return OptionAt(searches_[i].row, searches_[i].probe());
      };
      probes_ = std::make_unique<Pricer>(Book{static_cast<uint32_t>(searches_.size()), probe},
                                         PricerSettings{});
    }
    if (Jobs jobs = probes_->NextPass(); !jobs.empty()) return jobs;
    for (size_t i = 0; i < searches_.size(); ++i) Advance(searches_[i], probes_->prices()[i]);
    probes_.reset();
    std::erase_if(searches_, [&](const Search& search) { return open_[search.row] == 0; });
  }
  return {};
}

Option ImpliedSolver::OptionAt(uint32_t row, double volatility) const {
  Option option = book_.option(row);
  option.volatility = volatility;
  return option;
}

double ImpliedSolver::ValueOf(uint32_t row, double price) const {
  return price / AsPut(book_.option(row)).strike;
}

void ImpliedSolver::Sort(uint32_t row) {
  const Option option = OptionAt(row, 0);
  const double price = price_(row);
  statuses_[row] = Check(option);
  if (statuses_[row] == RowStatus::kOk && !(std::isfinite(price) && price >= 0))
    statuses_[row] = RowStatus::kInvalidPrice;
  if (statuses_[row] != RowStatus::kOk) return;

  const Contract contract = AsContract(option);
  if (contract.put.strike == 0)
    return Record(row, {price > 0 ? Finding::kAboveUpperBound : Finding::kNotIdentifiable});
  if (contract.dividends > 0) return Record(row, {Finding::kOpen});
  const bool has_formula = !contract.american || IsNeverExercisedEarly(contract.put);
  pass_.Add(has_formula ? 0 : 1, row, [&] {
    return RowJob(
        DirectShape(has_formula ? kFormula : kBoundary, Question::kVolatility),
        [this](uint32_t id, std::span<std::byte> input) {
          Store(input, Quoted{AsContract(OptionAt(id, 0)), ValueOf(id, price_(id))});
        },
        [this](uint32_t id, std::span<const std::byte> output) {
          Record(id, Load<Implied>(output));
        });
  });
}

void ImpliedSolver::Record(uint32_t row, const Implied& implied) {
  open_[row] = implied.finding == Finding::kOpen ? 1 : 0;
  statuses_[row] = StatusOf(implied.finding);
  if (implied.finding == Finding::kFound) volatilities_[row] = implied.volatility;
}

void ImpliedSolver::Advance(Search& search, double price) {
  const uint32_t row = search.row;
  if (auto* rising = std::get_if<VolatilitySearch>(&search.state))
    return Record(row, rising->Tell(ValueOf(row, price)));
  if (auto* dipping = std::get_if<DipSearch>(&search.state))
    return Record(row, dipping->Tell(ValueOf(row, price)));
  if (std::isnan(price)) return Record(row, {Finding::kNotConverged});

  const Option option = OptionAt(row, 0);
  const Contract contract = AsContract(option);
  const double quoted = ValueOf(row, price_(row));
  const double lowest = ValueOf(row, price);
  const Finding finding =
      JudgeBounds(contract, quoted, lowest, contract.dividends > 0 ? kLowerBoundUncertainty : 0);
  if (finding == Finding::kBelowLowerBound && MayDip(option)) {
    search.state.emplace<DipSearch>(quoted, lowest);
    return;
  }
  Record(row, {finding});
  if (open_[row] == 0) return;
  const Put net = NetOfDividends(option);
  search.state.emplace<VolatilitySearch>(net, price_(row) / net.strike, quoted, lowest);
}

}  // namespace warpcalc::pricing
