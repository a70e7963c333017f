// Each step of a plan is one launch over all the rows, with no communication between its threads.
// Memory limits the speed: a transform passes through it once for every four levels.
#include "gpu/bigint/huge/dispatch.h"
#include "gpu/bigint/huge/launch.h"
#include "gpu/bigint/kernels.h"
#include "gpu/core/sizes.h"

namespace warpcalc::bigint {
namespace {

constexpr int kThreads = 256;
// Holds each kind of step to 64 registers.
constexpr int kBlocksPerMultiprocessor = 4;

__device__ const Fields kFields = MakeFields();

template <StepKind kKind>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    RunStep(Batch batch, RowFormat format, Step step) {
  const uint64_t thread = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  const uint32_t threads_of_row = step.threads * step.out.items;
  const uint64_t unit = thread / threads_of_row;
  if (unit >= batch.units) return;
  const auto in_row = static_cast<uint32_t>(thread - unit * threads_of_row);
  const Item item{RowOf(batch, unit, format), step.out.items == 1 ? 0 : in_row / step.threads};
  RunThread<kKind>(step, item, kFields, in_row - item.index * step.threads);
}

}  // namespace

void LaunchHuge(const Batch& batch, CudaStreamHandle stream) {
  const Launches launches = LaunchesOf(batch);
  for (const Step& step : launches.steps) {
    const auto blocks = static_cast<uint32_t>(
        DivideRoundingUp(batch.units * step.out.items * step.threads, kThreads));
    VisitKind(step.kind, [&]<StepKind kKind> {
      RunStep<kKind><<<blocks, kThreads, 0, stream>>>(batch, launches.format, step);
    });
  }
}

}  // namespace warpcalc::bigint
