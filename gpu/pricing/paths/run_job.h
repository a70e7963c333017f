// Units of runs as jobs, one for each group of like units.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "gpu/engine/job.h"
#include "gpu/pricing/paths/run.h"

namespace warpcalc::pricing::paths {

class RunJob final : public Job {
 public:
  // Some points of a run, and where their output goes. It borrows both.
  struct Item {
    const Run* run;
    uint32_t first_point;
    uint32_t points;
    std::span<std::byte> output;
  };

  RunJob(const Kernel& kernel, uint32_t variant) : kernel_(kernel), variant_(variant) {}

  void Add(const Item& item, const Strides& needs, double cost);

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  const Kernel& kernel_;
  uint32_t variant_;
  std::vector<Item> items_;
  Strides strides_{};
  double cost_ = 0;
};

class RunJobs {
 public:
  explicit RunJobs(DeviceKind device) : device_(device) {}

  // The kernel is kWalk or kFit, and the cost is of one path.
  void Add(const Kernel& kernel, const RunJob::Item& item, double cost);
  void AppendTo(Jobs& jobs);
  void Clear() { jobs_.clear(); }

 private:
  // The variant, and the orders of size of the cost, the input and the scratch.
  using Key = std::tuple<uint32_t, int, int, int>;

  DeviceKind device_;
  std::map<Key, RunJob> jobs_;
};

}  // namespace warpcalc::pricing::paths
