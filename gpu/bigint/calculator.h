#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "gpu/bigint/class_job.h"
#include "gpu/bigint/operation.h"
#include "gpu/bigint/shared_base.h"

namespace warpcalc::bigint {

// A first guess at the time that one processor takes, at most, over operands of these bytes,
// which are as for ResultBytes.
double EstimateSeconds(Operation op, const std::array<uint64_t, 3>& bytes, DeviceKind device);

// Computes a batch of mixed operations and sizes. It checks each row, keeps the signs, and hands
// the magnitudes to one routine after another: a task has a job for each class that some row needs
// next. Powers that repay a table of their base come last, in a task for each table.
class Calculator final : public Computation, private RowStore {
 public:
  // Besides its ResultBytes.
  static constexpr uint64_t kHostBytesPerRow = 40;

  // `fast_fp64` says whether the device suits kFloatPower.
  Calculator(Rows rows, bool fast_fp64, const TableBudget& tables = {});

  Jobs NextJobs() override;
  Answer answer(uint32_t row) const override;

 private:
  struct Slot {
    uint64_t offset = 0;  // in results_
    std::array<uint32_t, 2> bytes{};
    std::array<bool, 2> negative{};
    RowStatus status = RowStatus::kOk;
    Routine routine = Routine::kAdd;  // the latest
    bool swapped = false;             // b is the larger, so it goes first in a sum or a gcd
    bool keeps_remainder = false;     // of a division on the way to a gcd, as the result
    bool is_reduced = false;  // an earlier routine has left that, or a power's base, as the result
  };

  Arguments ArgumentsOf(uint32_t index) const override;
  std::array<std::span<std::byte>, 2> ResultsOf(uint32_t index) override;

  Integer Result(const Slot& slot, int which) const;
  Routine PowerFor(const Row& row) const;
  std::optional<Routine> FirstRoutine(const Row& row) const;
  std::optional<Routine> NextRoutine(const Row& row, Slot& slot) const;
  void Request(uint32_t index, std::optional<Routine> routine);
  bool JoinSharedBase(uint32_t index, const Arguments& arguments);
  void PlanTables();
  void AddToClass(uint32_t index, const Arguments& arguments);

  Rows rows_;
  bool fast_fp64_;
  TableBudget table_budget_;
  bool started_ = false;
  std::vector<Slot> slots_;
  std::vector<std::byte> results_;
  std::map<uint32_t, ClassJob> jobs_;  // by variant
  std::list<SharedBase> candidates_;   // for a table, among the rows just requested
  std::list<SharedBase> tables_;
  std::deque<Jobs> chains_;  // of the tables that have yet to run
};

}  // namespace warpcalc::bigint
