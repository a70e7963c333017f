#include "gpu/pricing/pricer.h"

#include "gpu/pricing/slow_grid/rows.h"

namespace warpcalc::pricing {
namespace {

Question QuestionFor(const PricerSettings& settings) {
  return settings.greeks ? Question::kGreeks : Question::kPrice;
}

}  // namespace

Pricer::Pricer(const BookView& book, const PricerSettings& settings)
    : book_(book), settings_(settings), results_(book.rows, QuestionFor(settings)) {
  if (settings.tree && settings.greeks) on_trees_.emplace(book.rows, Question::kPrice);
}

Jobs Pricer::NextJobs() {
  job_set_.Clear();
  if (phase_ == Phase::kDone) return {};
  if (phase_ == Phase::kNew) {
    phase_ = Phase::kFirstTask;
    if (settings_.tree) job_set_.AddTrees(*settings_.tree, on_trees_ ? *on_trees_ : results_);
    if (!settings_.tree || settings_.greeks) job_set_.AddAll(QuestionFor(settings_), results_);
    return job_set_.jobs();
  }
  if (phase_ == Phase::kFirstTask) {
    phase_ = Phase::kSlowGrid;
    for (const uint32_t row : results_.OpenRows()) {
      if (!on_trees_ || on_trees_->statuses[row] == RowStatus::kOk) slow_rows_.push_back({row});
    }
  }
  for (SlowRow& slow : slow_rows_) AddSlowRow(slow);
  Jobs jobs = job_set_.jobs();
  if (jobs.empty()) Finish();
  return jobs;
}

void Pricer::AddSlowRow(SlowRow& slow) {
  const bool has_price = !std::isnan(results_.values[slow.row]);
  if (!has_price && results_.statuses[slow.row] == RowStatus::kOpen) {
    slow.nodes = slow.nodes == 0 ? slow_grid::kFirstGrid : slow_grid::kLargeGrid;
    job_set_.AddToSlowGrid(slow.row, Question::kPrice, slow.nodes, results_);
  } else if (has_price && settings_.greeks && !slow.has_greeks) {
    slow.has_greeks = true;
    job_set_.AddToSlowGrid(slow.row, Question::kGreeks, std::max(slow.nodes, slow_grid::kFirstGrid),
                           results_);
  }
}

void Pricer::Finish() {
  phase_ = Phase::kDone;
  for (const SlowRow& slow : slow_rows_) {
    if (const RowStatus status = results_.statuses[slow.row]; status != RowStatus::kOk)
      Fail(slow.row, status);
  }
  if (!on_trees_) return;
  const Results& trees = *on_trees_;
  for (uint32_t row = 0; row < book_.rows; ++row) {
    if (trees.statuses[row] != RowStatus::kOk) {
      Fail(row, trees.statuses[row]);
    } else if (results_.statuses[row] == RowStatus::kOk) {
      results_.values[row] = trees.values[row];
      results_.methods[row] = trees.methods[row];
    }
  }
}

void Pricer::Fail(uint32_t row, RowStatus status) {
  results_.statuses[row] = status;
  results_.values[row] = kNan;
  results_.methods[row] = Method::kNone;
  if (!settings_.greeks) return;
  for (std::vector<double>& greek : results_.greeks) greek[row] = kNan;
  results_.exercise_now[row] = 0;
}

}  // namespace warpcalc::pricing
