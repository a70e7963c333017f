// Europeans: a thread sums one option's leaves.
//
// Americans: a block holds one option's band in registers, a run of neighbouring nodes in each
// thread. Up to 4,096 steps the block is a single warp and needs no barrier. The fp64 units limit
// the speed, at two operations a node.
#include "gpu/core/warp.h"
#include "gpu/pricing/tree/band.h"
#include "gpu/pricing/tree/rows.h"

namespace warpcalc::pricing {
namespace {

constexpr int kEuropeanThreads = 128;
// For each multiprocessor. Otherwise checking a row takes so many registers that only three fit.
constexpr int kEuropeanBlocks = 4;
constexpr int kMostNodesPerThread = 16;
constexpr int kWideThreads = kWideCapacity / kMostNodesPerThread;
static_assert(kNarrowCapacity == kWarpSize * kMostNodesPerThread);

__global__ void __launch_bounds__(kEuropeanThreads, kEuropeanBlocks) PriceEuropeans(Batch batch) {
  const uint64_t unit = uint64_t{blockIdx.x} * kEuropeanThreads + threadIdx.x;
  if (unit < batch.units) BeginTree(Row(batch, unit));
}

// max(x, 0) on the integer units. A negative x leaves its low word, a value under 1e-313.
__device__ double ClampAtZero(double x) {
  return __hiloint2double(max(__double2hiint(x), 0), __double2loint(x));
}

// Passes a value to the next thread down or up. The thread at the end gets an arbitrary finite one.
template <int kThreads>
class Neighbours {
 public:
  template <int kOffset>
  __device__ double From(double mine) {
    if constexpr (kThreads == kWarpSize) {
      return kOffset > 0 ? __shfl_down_sync(kWholeWarp, mine, 1)
                         : __shfl_up_sync(kWholeWarp, mine, 1);
    } else {
      turn_ ^= 1;
      double* const edges = Edges() + turn_ * kThreads;
      edges[threadIdx.x] = mine;
      __syncthreads();  // publishes this turn's edges, and ends the reads of the turn before
      return edges[(threadIdx.x + (kThreads + kOffset)) % kThreads];
    }
  }

 private:
  __device__ static double* Edges() {
    __shared__ double edges[2 * kThreads];
    return edges;
  }

  int turn_ = 0;
};

// Out of line, or every width of band would hold many copies of the formula.
__device__ __noinline__ double TimeValueAt(Put last_step, double log_moneyness) {
  return LastStepTimeValue(last_step, exp(log_moneyness));
}

template <int kThreads, int kNodes>
class NodesInRegisters {
 public:
  __device__ NodesInRegisters(const Tree& tree, const StepWeights& step)
      : tree_(tree), step_(step) {}

  __device__ void Fill(double lowest, const Put& last_step) {
#pragma unroll
    for (int j = 0; j < kNodes; ++j)
      value_.at[j] = TimeValueAt(last_step, Mine(lowest) + 2 * j * tree_.h);
  }

  __device__ void Rise(double lowest) { StepUp(GainsAt(lowest)); }
  __device__ void Fall(double lowest) { StepDown(GainsAt(lowest)); }

  __device__ void Stay(double lowest, int pairs) {
    const Run upper = GainsAt(lowest + tree_.h);
    const Run lower = GainsAt(lowest);
#pragma unroll 2
    for (int i = 0; i < pairs; ++i) {
      StepUp(upper);
      StepDown(lower);
    }
  }

  __device__ double Value(int index) const {
    double value = 0;
#pragma unroll
    for (int j = 0; j < kNodes; ++j) value = j == index ? value_.at[j] : value;
    return value;
  }

 private:
  struct Run {
    double at[kNodes];
  };

  __device__ double Mine(double lowest) const {
    return lowest + 2 * kNodes * threadIdx.x * tree_.h;
  }

  __device__ Run GainsAt(double lowest) const {
    double spot = exp(Mine(lowest));
    Run gains;
#pragma unroll
    for (int j = 0; j < kNodes; ++j, spot *= step_.next_spot) gains.at[j] = step_.Gain(spot);
    return gains;
  }

  // A zero weight stands for the zero beyond the band's end.
  __device__ void StepUp(const Run& gains) {
    const double edge = neighbours_.template From<1>(value_.at[0]);
    const double edge_weight = threadIdx.x == kThreads - 1 ? 0 : step_.up;
#pragma unroll
    for (int j = 0; j < kNodes; ++j) {
      const double own = fma(step_.down, value_.at[j], gains.at[j]);
      value_.at[j] = ClampAtZero(j + 1 < kNodes ? fma(step_.up, value_.at[(j + 1) % kNodes], own)
                                                : fma(edge_weight, edge, own));
    }
  }

  __device__ void StepDown(const Run& gains) {
    const double edge = neighbours_.template From<-1>(value_.at[kNodes - 1]);
    const double edge_weight = threadIdx.x == 0 ? 0 : step_.down;
#pragma unroll
    for (int j = kNodes - 1; j >= 0; --j) {
      const double own = fma(step_.up, value_.at[j], gains.at[j]);
      value_.at[j] = ClampAtZero(j > 0 ? fma(step_.down, value_.at[(j + kNodes - 1) % kNodes], own)
                                       : fma(edge_weight, edge, own));
    }
  }

  const Tree& tree_;
  const StepWeights& step_;
  Neighbours<kThreads> neighbours_;
  Run value_ = {};
};

// Rolls back with the fewest nodes a thread that cover the band. Every thread gets the root's time
// value.
template <int kThreads, int kNodes = 1>
__device__ double TimeValueOnBand(const Tree& tree, const StepWeights& step, const Band& band) {
  if constexpr (kNodes < kMostNodesPerThread) {
    constexpr int kNext = kNodes + (kNodes < 10 ? 1 : 2);
    if (band.nodes > kThreads * kNodes) return TimeValueOnBand<kThreads, kNext>(tree, step, band);
  }
  __shared__ double root_value;
  NodesInRegisters<kThreads, kNodes> nodes(tree, step);
  const int root = RollBack(tree, band, nodes);
  __syncthreads();  // ends the reads of an earlier tree's root
  if (threadIdx.x == root / kNodes) root_value = nodes.Value(root % kNodes);
  __syncthreads();  // publishes this one's
  return root_value < 1e-300 ? 0 : root_value;
}

template <int kThreads>
__global__ void __launch_bounds__(kThreads, 512 / kThreads) PriceAmericans(Batch batch) {
  const Row row(batch, blockIdx.x);
  if (__syncthreads_and(row.status() != RowStatus::kOpen)) return;  // before any thread changes it
  const Put put = AsPut(row.given());
  const double value = OnTree(put, row.tree(), [&](const Tree& tree) {
    if (tree.h == 0) return CertainOnTree(put, tree.steps);
    const StepWeights step = WeightsOf(put, tree);
    return fmax(1 - Moneyness(put), 0.0) +
           TimeValueOnBand<kThreads>(tree, step, ChooseBand(put, tree, step));
  });
  if (threadIdx.x == 0) FinishTree(row, value);
}

}  // namespace

void LaunchEuropeanTrees(const Batch& batch, CudaStreamHandle stream) {
  const auto blocks =
      static_cast<uint32_t>((batch.units + kEuropeanThreads - 1) / kEuropeanThreads);
  PriceEuropeans<<<blocks, kEuropeanThreads, 0, stream>>>(batch);
}

void LaunchAmericanTrees(const Batch& batch, CudaStreamHandle stream) {
  const auto blocks = static_cast<uint32_t>(batch.units);
  if (SizeOf(batch) == kNarrowCapacity) {
    PriceAmericans<kWarpSize><<<blocks, kWarpSize, 0, stream>>>(batch);
  } else {
    PriceAmericans<kWideThreads><<<blocks, kWideThreads, 0, stream>>>(batch);
  }
}

}  // namespace warpcalc::pricing
