#pragma once

#include <map>
#include <utility>

#include "gpu/device/device.h"
#include "gpu/engine/job.h"

namespace warpcalc {

// Turns a job's cost into seconds of one stream's time, from rates it learns. Not thread-safe.
class CostModel {
 public:
  explicit CostModel(const DeviceInfo& device);

  // The units it takes to occupy the whole device; for the CPU, one core.
  uint64_t Wave(const JobShape& shape) const;
  // The time that one round of one unit adds to a slice that fills the device.
  double UnitSeconds(const JobShape& shape) const;
  // Records that a slice of this kernel and variant did `cost` in `seconds`.
  void Learn(const JobShape& shape, double cost, double seconds);

 private:
  // Sums that fade, so that their ratio follows recent slices and weighs them by size.
  struct History {
    double cost = 0;
    double seconds = 0;
  };

  double FirstGuess(const Kernel& kernel) const;

  DeviceKind kind_;
  uint32_t processors_;
  std::map<std::pair<const Kernel*, uint32_t>, History> history_;
};

}  // namespace warpcalc
