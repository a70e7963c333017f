#include "gpu/bigint/huge/plan_job.h"

#include "gpu/bigint/kernels.h"
#include "gpu/core/bytes.h"

namespace warpcalc::bigint {
namespace {

// A fraction of a slice's time, on either device.
uint32_t RoundsFor(const Plan& plan) {
  const uint64_t work_of_round = plan.options().device == DeviceKind::kCuda ? 1 << 26 : 1 << 19;
  return static_cast<uint32_t>(plan.work() / work_of_round + 1);
}

}  // namespace

PlanJob::PlanJob(Plan plan, std::vector<std::byte> operand)
    : own_{std::move(plan)},
      operand_(std::move(operand)),
      output_(
          std::make_unique_for_overwrite<std::byte[]>(own_.plan.format().output() * kWordBytes)) {
  own_.rounds = RoundsFor(own_.plan);
}

std::span<const std::byte> PlanJob::Result(int index) const {
  const Number result = own_.plan.Result(index);
  return {&output_[result.offset * kWordBytes], result.count * kWordBytes};
}

JobShape PlanJob::Shape(DeviceKind /*device*/) const {
  const Plan& plan = own_.plan;
  return {.kernel = &kPlanned,
          .launch_data = &own_,
          .units = 1,
          .unit_cost = static_cast<double>(plan.work()) / own_.rounds,
          .units_per_multiprocessor = 0,
          .kind = Resident{own_.rounds, /*divisible=*/true},
          .input = {0, plan.format().input() * kWordBytes},
          .output = {0, plan.format().output() * kWordBytes},
          .scratch = {0, plan.scratch_words() * kWordBytes}};
}

void PlanJob::Stage(Range /*range*/, std::span<std::byte> input) const { StageWindow(0, 0, input); }

void PlanJob::Collect(Range /*range*/, std::span<const std::byte> output) {
  CollectWindow(0, 0, output);
}

void PlanJob::StageWindow(uint64_t /*unit*/, uint64_t offset, std::span<std::byte> input) const {
  std::ranges::fill(input, std::byte{0});
  CopyOverlap(operand_, own_.plan.Operand(0).offset * kWordBytes, input, offset);
}

void PlanJob::CollectWindow(uint64_t /*unit*/, uint64_t offset, std::span<const std::byte> output) {
  CopyOverlap(output, offset, {output_.get(), own_.plan.format().output() * kWordBytes}, 0);
}

}  // namespace warpcalc::bigint
