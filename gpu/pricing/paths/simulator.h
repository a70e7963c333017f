#pragma once

#include <deque>
#include <memory>

#include "gpu/pricing/model/owned_book.h"
#include "gpu/pricing/paths/estimate.h"
#include "gpu/pricing/paths/run_job.h"
#include "gpu/pricing/pricer.h"

namespace warpcalc::pricing::paths {

inline constexpr uint64_t kDefaultPaths = 1 << 18;
inline constexpr uint64_t kDefaultPathsForTarget = 1 << 30;

struct Settings {
  // 1 to kMaxPaths, and rounded up to whole replicates. With a target, it is the most to take.
  uint64_t paths = kDefaultPaths;
  double target_error = 0;  // for each price's standard error; 0 for none
  uint64_t seed = 0;
  bool greeks = false;
  bool always_simulate = false;  // even where there is a formula

  DeviceKind device = DeviceKind::kCpu;
  uint32_t processors = 1;  // of the device. They set a task's length, and affect no result
};

// Prices contracts that share a model, and whose lists it borrows. A contract's results depend only
// on itself, the settings and the kind of device.
//
// Formulas are worked out at once, except that vanillas go to a Pricer. Then the Bermudans' rules
// are fitted, and then the paths are walked. With a target they go in stages, each sized by the
// error after the one before.
class Simulator {
 public:
  // Upper bounds on the memory that each contract takes, and that all of them share.
  static uint64_t HostBytes(const Contract& contract, const Settings& settings);
  static uint64_t SharedHostBytes(uint64_t contracts, const Settings& settings);

  Simulator(std::span<const Contract> contracts, const Settings& settings);
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  // The jobs to run next, once those of the last call have run. None from when all is done.
  Jobs NextJobs();

  // The share of the work now foreseen that has been handed out. A new stage can lower it.
  double progress() const { return foreseen_ > 0 ? handed_out_ / foreseen_ : 0; }
  // Once it is done.
  const std::vector<Estimate>& results() const { return results_; }

 private:
  struct Row {
    Row(size_t index, Plan plan, bool greeks);

    size_t index;
    Plan plan;
    Estimator estimator;
    double cost;  // of one path
    std::vector<Run> runs;
    std::vector<Sums> sums;  // of each run
    std::vector<Rule> rules;
    // The stage is each run's points [first_point, end_point), cut into units. They are handed out
    // and added up in their order.
    uint64_t first_point = 0;
    uint64_t end_point = 0;
    uint64_t unit_points = 0;
    uint64_t units_out = 0;
    uint64_t units_in = 0;

    uint64_t units() const;
  };

  struct Pending {
    Row* row;
    Sums sums;
  };

  void Admit(size_t index, const Contract& contract);
  void TakeVanillas();
  void AddFits();
  void AddWalks();
  void AddUpWalks();
  void BeginStage(Row& row, uint64_t end_point);
  void EndStage(Row& row);

  Settings settings_;
  std::vector<Estimate> results_;

  std::vector<size_t> vanillas_;
  std::unique_ptr<OwnedBook> vanilla_book_;
  std::unique_ptr<Pricer> pricer_;

  std::deque<Row> rows_;
  std::deque<Row*> unfitted_;
  std::deque<Row*> waiting_;  // with units to hand out
  std::deque<Run> fits_;      // of the current task
  std::deque<Pending> pending_;
  RunJobs jobs_;
  double foreseen_ = 0;
  double handed_out_ = 0;
};

}  // namespace warpcalc::pricing::paths
