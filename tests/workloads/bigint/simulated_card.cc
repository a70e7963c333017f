#include "tests/workloads/bigint/simulated_card.h"

#include <deque>

#include "gpu/bigint/calculator.h"
#include "gpu/bigint/huge/dispatch.h"
#include "gpu/bigint/huge/launch.h"
#include "gpu/bigint/kernels.h"
#include "gpu/engine/slice.h"
#include "tests/support/fake_device.h"
#include "tests/support/rig.h"
#include "tests/workloads/bigint/simulated_warps.h"

namespace warpcalc::testing {
namespace {

constexpr bigint::Fields kFields = bigint::MakeFields();

// Threads go in a scrambled order, so that one which leans on another's work is caught.
void SimulateSteps(const Batch& batch) {
  const bigint::Launches launches = bigint::LaunchesOf(batch);
  for (const bigint::Step& step : launches.steps) {
    const uint64_t threads = uint64_t{step.threads} * step.out.items;
    bigint::VisitKind(step.kind, [&]<bigint::StepKind kKind> {
      for (uint64_t unit = 0; unit < batch.units; ++unit) {
        const bigint::RowMemory row = bigint::RowOf(batch, unit, launches.format);
        for (uint64_t i = 0; i < threads; ++i) {
          const auto thread = static_cast<uint32_t>(i * 2'147'483'647 % threads);
          bigint::RunThread<kKind>(step, {row, thread / step.threads}, kFields,
                                   thread % step.threads);
        }
      }
    });
  }
}

template <void (*kSimulate)(const Batch&)>
constexpr Kernel kSimulated{"simulated", kSimulate, nullptr, 1e8, 1, /*is_bounded_on_cpu=*/false};

// A kernel whose two devices share their code stands for itself.
const Kernel* SimulationOf(const Kernel* kernel) {
  if (kernel == &bigint::kHuge || kernel == &bigint::kPlanned) return &kSimulated<SimulateSteps>;
  if (kernel == &bigint::kSquares) return &kSimulated<SimulateSquares>;
  if (kernel == &bigint::kTableProducts) return &kSimulated<SimulateTableProducts>;
  return kernel->run_on_cpu == bigint::ComputeWithGmp ? &kSimulated<SimulateRows> : kernel;
}

// Takes the shape that a job has on a card, for an engine on another device.
class SimulatedJob final : public Job {
 public:
  SimulatedJob(Job& job, uint64_t most_units) : job_(job), most_units_(most_units) {}

  JobShape Shape(DeviceKind /*device*/) const override {
    JobShape shape = job_.Shape(DeviceKind::kCuda);
    shape.kernel = SimulationOf(shape.kernel);
    shape.units = std::min(shape.units, most_units_);
    return shape;
  }
  void Stage(Range range, std::span<std::byte> input) const override { job_.Stage(range, input); }
  void Collect(Range range, std::span<const std::byte> output) override {
    job_.Collect(range, output);
  }

 private:
  Job& job_;
  uint64_t most_units_;
};

}  // namespace

void Simulate(const BigintCases& cases, uint32_t rounds_per_step, bool fast_fp64) {
  CpuDevice device;
  const std::unique_ptr<DevicePool> pool = DevicePool::Create(device, kGiB).value();
  bigint::Calculator calculator(reference::RowsOf(cases), fast_fp64);
  for (Jobs jobs; !(jobs = calculator.NextJobs()).empty();) {
    for (Job* job : jobs) {
      const JobShape shape = job->Shape(DeviceKind::kCuda);
      Slice slice;
      slice.Add({.job = job, .shape = shape, .range = {0, shape.units}});
      slice.memory = pool->Acquire(slice.layout.device_bytes()).value();
      std::fill_n(slice.memory.data(), slice.layout.device_bytes(), std::byte{0});
      do {
        slice.Advance(rounds_per_step);
        if (slice.is_first_step()) slice.Stage(slice.memory.data());
        SimulationOf(shape.kernel)->run_on_cpu(slice.AsBatch(slice.memory.data()));
      } while (!slice.is_last_step());
      slice.Collect(slice.memory.data() + slice.layout.output_offset());
    }
  }
  ExpectGmpsAnswers(cases, calculator);
}

void SimulateOnEngine(const Jobs& jobs, uint64_t pool_bytes, uint64_t most_units_of_last) {
  std::deque<SimulatedJob> simulated;
  Jobs task;
  for (Job* job : jobs)
    task.push_back(
        &simulated.emplace_back(*job, job == jobs.back() ? most_units_of_last : kTooLarge));
  // One worker, because there is one simulated warp.
  Rig(std::make_unique<FakeDevice>(),
      {.workers = 1, .device_bytes = pool_bytes, .staging_bytes = 4 * kMiB})
      .Run(task);
}

}  // namespace warpcalc::testing
