// A warp solves one option, on the coarse grid and then the fine one. Within a span each lane holds
// a run of neighbouring nodes in registers; between spans the nodes rest in shared memory, where
// any lane can interpolate them. The fp64 units limit the speed, at three operations a node for a
// European and five for an American.
#include "gpu/core/warp.h"
#include "gpu/pricing/slow_grid/rows.h"

namespace warpcalc::pricing {
namespace {

using namespace slow_grid;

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
      // Beyond the two ends the values go on in a straight line.
      double below = __shfl_up_sync(kWholeWarp, values[kRun - 1], 1);
      double beyond = __shfl_down_sync(kWholeWarp, values[0], 1);
      if (threadIdx.x == 0) below = 2 * values[0] - values[1];
      if (threadIdx.x == kWarpSize - 1) beyond = 2 * values[kRun - 1] - values[kRun - 2];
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
  RunRounds(batch, blockIdx.x, threadIdx.x == 0, [&](const GridPlan& plan) {
    __syncwarp();  // ends the last round's reads
    if (threadIdx.x == 0) plan.FindReach(reach);
    __syncwarp();  // publishes the reach

    NodesInRegisters<kNodes / 2> coarse_nodes(memory);
    const Valuation coarse = SolveGrid(plan, reach, coarse_nodes);
    __syncwarp();  // ends the use of memory that the fine grid divides differently
    NodesInRegisters<kNodes> fine_nodes(memory);
    return Extrapolate(plan.option(), coarse, SolveGrid(plan, reach, fine_nodes));
  });
}

}  // namespace

void LaunchSlowGrids(const Batch& batch, CudaStreamHandle stream) {
  const auto kernel = SizeOf(batch) == kFirstGrid ? SolveGrids<kFirstGrid> : SolveGrids<kLargeGrid>;
  kernel<<<static_cast<uint32_t>(batch.units), kWarpSize, 0, stream>>>(batch);
}

}  // namespace warpcalc::pricing
