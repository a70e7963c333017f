#pragma once

#include <memory>

#include "gpu/bigint/huge/launch.h"
#include "gpu/engine/job.h"

namespace warpcalc::bigint {

// A whole computation as one row with a plan of its own. It holds its device memory from the upload
// of its operand to the download of its results, and pauses between launches.
class PlanJob final : public Job {
 public:
  // `operand` is the plan's first. It may be short of its width, or empty.
  explicit PlanJob(Plan plan, std::vector<std::byte> operand = {});

  // Once the job has run.
  std::span<const std::byte> Result(int index) const;

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;
  void StageWindow(uint64_t unit, uint64_t offset, std::span<std::byte> input) const override;
  void CollectWindow(uint64_t unit, uint64_t offset, std::span<const std::byte> output) override;

 private:
  OwnPlan own_;
  std::vector<std::byte> operand_;
  std::unique_ptr<std::byte[]> output_;
};

}  // namespace warpcalc::bigint
