#pragma once

#include <memory>
#include <vector>

#include "gpu/bigint/class_job.h"
#include "gpu/bigint/warp/size_class.h"

namespace warpcalc::bigint {

// Where a table of powers would be used, and the most memory that it may take there.
struct TableBudget {
  DeviceKind device = DeviceKind::kCpu;
  uint32_t processors = 1;
  uint64_t bytes = 0;

  static TableBudget ForPool(DeviceKind device, uint32_t processors, uint64_t pool_bytes) {
    return {device, processors, std::min(ResidentShare(pool_bytes) / 8, 128 * kMiB)};
  }
};

// Powers with one base and one odd modulus. If there are enough of them, one chain makes a table of
// the base's powers and then looks them all up: see warp/table_power.h. The table lies in the
// chain's buffer, which no other task sees and which ends with the task.
class SharedBase {
 public:
  // `routine` is kPower or kFloatPower, and `first` has the base and the modulus.
  SharedBase(RowStore& store, Routine routine, const Arguments& first);
  SharedBase(const SharedBase&) = delete;
  SharedBase& operator=(const SharedBase&) = delete;
  ~SharedBase();

  // Takes the row if it has this base and modulus.
  bool TryAdd(uint32_t row, const Arguments& arguments);
  const std::vector<uint32_t>& rows() const { return rows_; }

  // Once all rows are added: the chain's jobs, or none if the rows would not repay a table.
  Jobs Plan(const TableBudget& budget);

 private:
  class Step;

  // The window that should take the least time, or 0 if that is with no table.
  uint32_t ChooseWindow(const TableBudget& budget) const;

  RowStore& store_;
  SizeClass size_;
  std::vector<std::byte> base_;  // a copy, since a row's result may take the place of its base
  Integer modulus_;
  std::vector<uint32_t> rows_;
  uint32_t longest_exponent_ = 0;  // in bits
  uint64_t exponent_bits_ = 0;     // of all rows
  std::vector<std::unique_ptr<Step>> steps_;
};

}  // namespace warpcalc::bigint
