// Europeans: a thread sums one option's leaves.
//
// Americans: a block holds one option's band in registers, a run of neighbouring nodes in each
// thread. Up to 4,096 steps the block is a single warp and needs no barrier. The fp64 units limit
// the speed, at two operations a node.
#include "gpu/core/warp.h"
#include "gpu/pricing/band.h"
#include "gpu/pricing/kernels.h"

namespace warpcalc::pricing {
namespace {

constexpr int kEuropeanThreads = 128;
constexpr int kMostNodesPerThread = 16;
constexpr int kWideThreads = kWideCapacity / kMostNodesPerThread;
static_assert(kNarrowCapacity == kWarpSize * kMostNodesPerThread);

__global__ void __launch_bounds__(kEuropeanThreads) PriceEuropeans(Batch batch) {
  const uint64_t unit = uint64_t{blockIdx.x} * kEuropeanThreads + threadIdx.x;
  if (unit >= batch.units) return;
  const TreeRow row = RowOf(batch, unit);
  *row.price = EuropeanOnTree(row.put, row.steps);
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

template <int kThreads, int kNodes>
class NodesInRegisters {
 public:
  __device__ NodesInRegisters(const Tree& tree, const StepWeights& step)
      : tree_(tree), step_(step) {}

  __device__ void Rise(int base) { StepUp(GainsAt(base)); }
  __device__ void Fall(int base) { StepDown(GainsAt(base)); }

  __device__ void Stay(int base, int pairs) {
    const Run upper = GainsAt(base + 1);
    const Run lower = GainsAt(base);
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

  __device__ Run GainsAt(int base) const {
    const int level = base + 2 * kNodes * static_cast<int>(threadIdx.x);
    double spot = exp(tree_.log_moneyness + tree_.h * level);
    Run gains;
#pragma unroll
    for (int j = 0; j < kNodes; ++j, spot *= step_.u * step_.u) gains.at[j] = step_.Gain(spot);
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

// Rolls back with the fewest nodes a thread that cover the band. The row's price already holds the
// European value, which is a floor.
template <int kThreads, int kNodes = 1>
__device__ void PriceOnBand(const TreeRow& row, const Tree& tree, const StepWeights& step,
                            const Band& band) {
  if constexpr (kNodes < kMostNodesPerThread) {
    constexpr int kNext = kNodes + (kNodes < 10 ? 1 : 2);
    if (band.nodes > kThreads * kNodes) return PriceOnBand<kThreads, kNext>(row, tree, step, band);
  }
  NodesInRegisters<kThreads, kNodes> nodes(tree, step);
  const int root = RollBack(band, tree.steps, nodes);
  if (threadIdx.x == root / kNodes) {
    const double time_value = nodes.Value(root % kNodes);
    *row.price = fmax(*row.price, FromTimeValue(row.put, time_value < 1e-300 ? 0 : time_value));
  }
}

template <int kThreads>
__global__ void __launch_bounds__(kThreads, 512 / kThreads) PriceAmericans(Batch batch) {
  const TreeRow row = RowOf(batch, blockIdx.x);
  if (IsCertain(row.put, row.steps)) {
    if (threadIdx.x == 0) *row.price = CertainAmerican(row.put, row.steps);
    return;
  }
  const Tree tree = BuildTree(row.put, row.steps);
  const StepWeights step = WeightsOf(row.put, tree);
  PriceOnBand<kThreads>(row, tree, step, ChooseBand(row.put, tree, step));
}

}  // namespace

void LaunchEuropeans(const Batch& batch, CudaStreamHandle stream) {
  const auto blocks =
      static_cast<uint32_t>((batch.units + kEuropeanThreads - 1) / kEuropeanThreads);
  PriceEuropeans<<<blocks, kEuropeanThreads, 0, stream>>>(batch);
}

void LaunchAmericans(const Batch& batch, CudaStreamHandle stream) {
  LaunchEuropeans(batch, stream);
  const auto blocks = static_cast<uint32_t>(batch.units);
  if (batch.variant == kNarrowCapacity) {
    PriceAmericans<kWarpSize><<<blocks, kWarpSize, 0, stream>>>(batch);
  } else {
    PriceAmericans<kWideThreads><<<blocks, kWideThreads, 0, stream>>>(batch);
  }
}

}  // namespace warpcalc::pricing
