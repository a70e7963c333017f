// Each step of a plan is one launch over all the rows, with no communication between its threads.
// Memory limits the speed: a transform passes through it once for every four levels.
#include "gpu/bigint/huge/dispatch.h"
#include "gpu/bigint/huge/plan.h"
#include "gpu/bigint/kernels.h"
#include "gpu/core/sizes.h"

namespace warpcalc::bigint {
namespace {

constexpr int kThreads = 256;

__device__ const Fields kFields = MakeFields();

template <StepKind kKind>
__global__ void __launch_bounds__(kThreads) RunStep(Batch batch, RowFormat format, Step step) {
  const uint64_t thread = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  const uint64_t unit = thread / step.threads;
  if (unit >= batch.units) return;
  RunThread<kKind>(step, RowOf(batch, unit, format), kFields,
                   static_cast<uint32_t>(thread - unit * step.threads));
}

}  // namespace

void LaunchHuge(const Batch& batch, CudaStreamHandle stream) {
  const Plan plan(HugeClass::OfVariant(batch.variant));
  for (const Step& step : plan.Steps(batch.first_round, batch.end_round)) {
    const auto blocks =
        static_cast<uint32_t>(DivideRoundingUp(batch.units * step.threads, kThreads));
    VisitKind(step.kind, [&]<StepKind kKind> {
      RunStep<kKind><<<blocks, kThreads, 0, stream>>>(batch, plan.format(), step);
    });
  }
}

}  // namespace warpcalc::bigint
