// A warp solves one option, on the coarse grid and then the fine one. Within a span each lane holds
// a run of neighbouring nodes in registers; between spans the nodes rest in shared memory, where
// any lane can interpolate them. The fp64 units limit the speed, at three operations a node for a
// European and five for an American.
#include "gpu/core/warp.h"
#include "gpu/pricing/formula/certain.h"
#include "gpu/pricing/slow_grid/grid.h"

namespace warpcalc::pricing {
namespace {

template <int kCount>
class NodesInRegisters {
 public:
  static_assert(kCount % kWarpSize == 0);

  // `memory` holds twice kCount values.
  __device__ explicit NodesInRegisters(double* memory)
      : resting_(memory), filled_(memory + kCount) {}

  __device__ int count() const { return kCount; }

  __device__ const double* Cross(const Span& span, const SpanEnd& end, bool american) {
    const int first = threadIdx.x * kRun;
    const double x = span.centre + (first - kCount / 2) * span.spacing + span.drift * span.steps;

    // Fill. The loop stays rolled, so its results wait in a lane's own column of shared memory.
#pragma unroll 1
    for (int j = 0; j < kRun; ++j)
      filled_[j * kWarpSize + threadIdx.x] = end.At(x + j * span.spacing);
    double values[kRun];
#pragma unroll
    for (int j = 0; j < kRun; ++j) values[j] = filled_[j * kWarpSize + threadIdx.x];

    // Step back.
    if (american) {
      StepBack<true>(span, x, values);
    } else {
      StepBack<false>(span, x, values);
    }

    // Rest.
    __syncwarp();  // ends the reads of the later span's nodes
#pragma unroll
    for (int j = 0; j < kRun; ++j) resting_[first + j] = values[j];
    __syncwarp();  // publishes this span's
    return resting_;
  }

 private:
  static constexpr int kRun = kCount / kWarpSize;

  template <bool kAmerican>
  __device__ static void StepBack(const Span& span, double x, double (&values)[kRun]) {
    double spots[kRun];
    const double next_spot = exp(span.spacing);
#pragma unroll
    for (int j = 0; j < kRun; ++j) spots[j] = j == 0 ? exp(x) : spots[j - (j > 0)] * next_spot;
    const double shrink = exp(-span.drift);
    double scale = 1;
#pragma unroll 2
    for (int step = 0; step < span.steps; ++step) {
      // The nodes at the two ends stand in for their missing neighbours.
      double below = __shfl_up_sync(kWholeWarp, values[kRun - 1], 1);
      double beyond = __shfl_down_sync(kWholeWarp, values[0], 1);
      if (threadIdx.x == 0) below = values[0];
      if (threadIdx.x == kWarpSize - 1) beyond = values[kRun - 1];
      scale *= shrink;
#pragma unroll
      for (int j = 0; j < kRun; ++j) {
        const double above = j + 1 < kRun ? values[(j + 1) % kRun] : beyond;
        const double held = fma(span.up, above, fma(span.down, below, span.own * values[j]));
        const double exercised = fma(-spots[j], scale, 1.0);
        below = values[j];
        values[j] = !kAmerican || held > exercised ? held : exercised;
      }
    }
  }

  double* resting_;
  double* filled_;
};

template <int kNodes>
__global__ void __launch_bounds__(kWarpSize, kNodes < kLargeGrid ? 16 : 8) SolveGrids(Batch batch) {
  __shared__ double memory[2 * kNodes];
  __shared__ Reach reach[kMaxDividends + 1];
  const GridRow row = GridRowOf(batch, blockIdx.x);
  const Contract contract = *row.contract;
  const GridPlan plan(contract, row.dividends);
  if (threadIdx.x == 0) plan.FindReach(reach);
  __syncwarp();  // publishes the reach

  NodesInRegisters<kNodes / 2> coarse_nodes(memory);
  const Valuation coarse = SolveGrid(plan, reach, coarse_nodes);
  __syncwarp();  // ends the use of memory that the fine grid divides differently
  NodesInRegisters<kNodes> fine_nodes(memory);
  const Valuation fine = SolveGrid(plan, reach, fine_nodes);
  if (threadIdx.x == 0) *row.result = Extrapolate(contract, coarse, fine);
}

__global__ void FollowForwards(Batch batch) {
  const GridRow row = GridRowOf(batch, blockIdx.x);
  if (threadIdx.x == 0) *row.result = {OnCertainPath(*row.contract, row.dividends)};
}

}  // namespace

void LaunchGrids(const Batch& batch, CudaStreamHandle stream) {
  const auto kernel = batch.variant == kNoGrid       ? FollowForwards
                      : batch.variant == kSmallGrid  ? SolveGrids<kSmallGrid>
                      : batch.variant == kMediumGrid ? SolveGrids<kMediumGrid>
                                                     : SolveGrids<kLargeGrid>;
  kernel<<<static_cast<uint32_t>(batch.units), kWarpSize, 0, stream>>>(batch);
}

}  // namespace warpcalc::pricing
