// A warp solves one option. While it steps, each lane holds a run of neighbouring nodes in
// registers. Between spans the nodes rest in shared memory, where any lane can interpolate them.
// The rate at which instructions issue limits the speed.
#include "gpu/pricing/grid/rows.h"

#ifndef PRICE_WARPS
#define PRICE_WARPS 16
#endif
#ifndef GREEKS_WARPS
#define GREEKS_WARPS 12
#endif

namespace warpcalc::pricing {
namespace {

using namespace grid;

template <int kFrom, class Real>
__device__ Real FromNeighbour(Real mine) {
  return kFrom < 0 ? __shfl_up_sync(kWholeWarp, mine, 1) : __shfl_down_sync(kWholeWarp, mine, 1);
}

template <int kFrom, class Real>
__device__ Tangents<Real> FromNeighbour(const Tangents<Real>& mine) {
  return {FromNeighbour<kFrom>(mine.value), FromNeighbour<kFrom>(mine.vega),
          FromNeighbour<kFrom>(mine.rho)};
}

template <class Rule, int kEach, class Real, class Node>
__device__ void RunInRegisters(const Stretch<Real>& stretch, const Nodes<Real, Node>& nodes) {
  // Load. The rules at the warp's two ends give no weight to the neighbours that they lack.
  const Rule inner(stretch.motion, End::kNeither);
  const Rule first(stretch.motion, threadIdx.x == 0 ? End::kLow : End::kNeither);
  const Rule last(stretch.motion, threadIdx.x == kWarpSize - 1 ? End::kHigh : End::kNeither);
  const auto rule = [&](int i) -> const Rule& {
    return i == 0 ? first : i < kEach - 1 ? inner : last;
  };
  Node* const mine = nodes.time_values + threadIdx.x * kEach;
  Node values[kEach];
  typename Rule::Constants constants[kEach];
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    values[i] = mine[i];
    constants[i] =
        rule(i).ConstantsAt(stretch.motion, nodes.payoffs[threadIdx.x * kEach + i], values[i]);
  }

  // Step.
  stretch.Through([&]<Exercise kExercise>(int steps) {
    constexpr int kUnroll = kHasTangents<Node> || kExercise == Exercise::kWary ? 1
                            : kEach <= 4                                       ? 4
                                                                               : 2;
#pragma unroll kUnroll
    for (int step = 0; step < steps; ++step) {
      Node below = FromNeighbour<-1>(values[kEach - 1]);
      const Node beyond = FromNeighbour<1>(values[0]);
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const Node here = values[i];
        const Node above = i + 1 < kEach ? values[(i + 1) % kEach] : beyond;
        values[i] = rule(i).template Step<kExercise>(below, here, above, constants[i]);
        below = here;
      }
    }
  });

  // Store.
#pragma unroll
  for (int i = 0; i < kEach; ++i) mine[i] = stretch.Settled(values[i]);
}

struct Warp {
  template <class Function>
  __device__ static void ForEach(int count, Function f) {
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += kWarpSize) f(i);
    __syncwarp();  // publishes what f wrote
  }

  template <class Function>
  __device__ static int Last(int count, Function f) {
    int last = -1;
    ForEach(count, [&](int i) { last = f(i) ? i : last; });
#pragma unroll
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
      last = max(last, __shfl_xor_sync(kWholeWarp, last, distance));
    return last;
  }

  __device__ static void Sync() { __syncwarp(); }

  template <class Rule, int kEach = 2, class Real, class Node>
  __device__ static void Run(const Stretch<Real>& stretch, const Nodes<Real, Node>& nodes) {
    if constexpr (kEach * kWarpSize < kMostNodes) {
      constexpr int kNext = kEach < 6 ? kEach + 1 : kEach / 4 * 4 + 4;
      if (nodes.count > kEach * kWarpSize) return Run<Rule, kNext>(stretch, nodes);
    }
    RunInRegisters<Rule, kEach>(stretch, nodes);
    __syncwarp();  // publishes the nodes
  }

  // Out of line, so that every caller gets the same bits from one copy.
  template <class Rule>
  __device__ __noinline__ static Solution Solve(const Option& option, Aim aim) {
    __shared__ Workspace<Rule> memory;
    const Warp team{};
    return Solver<Rule, Warp>(team, option, memory).Solve(aim);
  }

  bool writes;
};

// Each launch has a block for every row of the batch, and those past the end of its queue leave.
__global__ void __launch_bounds__(kWarpSize, PRICE_WARPS) Prices(Batch batch) {
  if (blockIdx.x >= LengthOf(batch, Queue::kGrid)) return;
  const Row row = Queued(batch, Queue::kGrid, blockIdx.x);
  const Warp team{threadIdx.x == 0};
  QuestionOf(batch) == Question::kVolatility ? FindVolatility(team, row) : FindPrice(team, row);
}

__global__ void __launch_bounds__(kWarpSize, GREEKS_WARPS) GreeksInFloats(Batch batch) {
  if (blockIdx.x >= LengthOf(batch, Queue::kGridGreeks)) return;
  FindGreeks<float>(Warp{threadIdx.x == 0}, Queued(batch, Queue::kGridGreeks, blockIdx.x),
                    Aim::kGreeks);
}

__global__ void __launch_bounds__(kWarpSize) GreeksInDoubles(Batch batch, Queue queue) {
  if (blockIdx.x >= LengthOf(batch, queue)) return;
  FindGreeks<double>(Warp{threadIdx.x == 0}, Queued(batch, queue, blockIdx.x),
                     queue == Queue::kSharpGreeks ? Aim::kSharpGreeks : Aim::kGreeks);
}

}  // namespace

void LaunchGrids(const Batch& batch, CudaStreamHandle stream) {
  const auto blocks = static_cast<uint32_t>(batch.units);
  Prices<<<blocks, kWarpSize, 0, stream>>>(batch);
  if (QuestionOf(batch) != Question::kGreeks) return;
  GreeksInFloats<<<blocks, kWarpSize, 0, stream>>>(batch);
  GreeksInDoubles<<<blocks, kWarpSize, 0, stream>>>(batch, Queue::kNoisyGreeks);
  GreeksInDoubles<<<blocks, kWarpSize, 0, stream>>>(batch, Queue::kSharpGreeks);
}

}  // namespace warpcalc::pricing
