#include "gpu/pricing/implied/solver.h"

#include <algorithm>

namespace warpcalc::pricing {

Jobs ImpliedSolver::NextJobs() {
  if (phase_ == Phase::kNew) {
    phase_ = Phase::kInKernels;
    job_set_.AddAll(Question::kVolatility, results_);
    return job_set_.jobs();
  }
  if (phase_ == Phase::kInKernels) {
    phase_ = Phase::kFromHere;
    for (const uint32_t row : results_.OpenRows()) searches_.push_back(Begin(row));
  }
  while (!searches_.empty()) {
    if (!pricer_) {
      std::vector<Option> probes(searches_.size());
      std::ranges::transform(searches_, probes.begin(),
                             [&](const Search& search) { return ProbeOf(search); });
      pricer_.emplace(probes_.emplace(probes).book(), PricerSettings{});
    }
    if (Jobs jobs = pricer_->NextJobs(); !jobs.empty()) return jobs;
    const Results& priced = pricer_->results();
    for (size_t i = 0; i < searches_.size(); ++i)
      Advance(searches_[i], priced.values[i], priced.methods[i]);
    pricer_.reset();
    std::erase_if(searches_, [&](const Search& search) {
      return results_.statuses[search.row] != RowStatus::kOpen;
    });
  }
  return {};
}

ImpliedSolver::Search ImpliedSolver::Begin(uint32_t row) const {
  const Option option = Trimmed(book_[row]);
  const double price = book_.volatility[row];
  const VolatilitySearch search(option, price);
  if (search.bounds() == RowStatus::kOpen) return {row, search};
  return {row, DipSearch(price / option.strike, OnCertainPath(option).price / option.strike)};
}

Option ImpliedSolver::ProbeOf(const Search& search) const {
  Option option = book_[search.row];
  option.volatility = std::visit([](const auto& state) { return state.probe(); }, search.state);
  return option;
}

void ImpliedSolver::Advance(Search& search, double price, Method method) {
  const Option option = Trimmed(ProbeOf(search));
  Implied implied;
  if (auto* dipping = std::get_if<DipSearch>(&search.state)) {
    implied = dipping->Tell(price / option.strike);
  } else {
    Accuracy accuracy;
    if (method == Method::kGrid)
      accuracy = {grid::ErrorOf(option),
                  grid::Suits(option, grid::Outlook(option)) ? grid::kRounding : 0};
    implied = std::get<VolatilitySearch>(search.state).Tell(price, accuracy);
  }
  results_.values[search.row] = implied.volatility;
  results_.statuses[search.row] = implied.status;
}

}  // namespace warpcalc::pricing
