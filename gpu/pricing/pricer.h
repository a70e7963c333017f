#pragma once

#include <optional>
#include <vector>

#include "gpu/pricing/job_set.h"

namespace warpcalc::pricing {

inline constexpr uint32_t kMaxSteps = 65536;
inline constexpr uint32_t kDefaultSteps = 2048;

struct PricerSettings {
  std::optional<TreeSettings> tree;  // 1 to kMaxSteps steps, for a lognormal book with no curves
  bool greeks = false;               // the model's, even under a tree
};

// Prices a book, whose columns it borrows. A row's results do not depend on its neighbours.
//
// The first task answers nearly every row. Those that it leaves open go to the slow grid: for their
// price, again on a larger grid if that has not settled, and then for their Greeks.
class Pricer {
 public:
  static constexpr uint64_t kHostBytesPerRow = 2 * Results::kBytesPerRow + 64;

  Pricer(const BookView& book, const PricerSettings& settings);
  Pricer(const Pricer&) = delete;
  Pricer& operator=(const Pricer&) = delete;

  // The jobs to run next, once those of the last call have run. None from when the book is done.
  Jobs NextJobs();

  // Once it is done.
  const Results& results() const { return results_; }

 private:
  struct SlowRow {
    uint32_t row;
    int nodes = 0;  // of the last grid that it was on
    bool has_greeks = false;
  };

  enum class Phase : uint8_t { kNew, kFirstTask, kSlowGrid, kDone };

  void AddSlowRow(SlowRow& slow);
  void Finish();
  void Fail(uint32_t row, RowStatus status);

  BookView book_;
  PricerSettings settings_;
  Results results_;
  std::optional<Results> on_trees_;  // the prices, where results_ holds the model's for its Greeks
  std::vector<SlowRow> slow_rows_;
  JobSet job_set_{book_};
  Phase phase_ = Phase::kNew;
};

}  // namespace warpcalc::pricing
