// The grid's team on a card. While it steps, each lane of a block holds a run of neighbouring nodes
// in registers. Between spans the nodes rest in shared memory, where any lane can interpolate them.
#pragma once

#include "gpu/pricing/grid/solve.h"

namespace warpcalc::pricing::grid {

// The blocks of one warp that a multiprocessor holds while they find prices. On an H100, with 20
// the market's launches take a quarter longer.
inline constexpr int kPriceBlocks = 16;

template <int kFrom, class Real>
__device__ Real Shuffled(Real mine) {
  return kFrom < 0 ? __shfl_up_sync(kWholeWarp, mine, 1) : __shfl_down_sync(kWholeWarp, mine, 1);
}

template <int kFrom, class Real>
__device__ Tangents<Real> Shuffled(const Tangents<Real>& mine) {
  return {Shuffled<kFrom>(mine.value), Shuffled<kFrom>(mine.vega), Shuffled<kFrom>(mine.rho)};
}

// The nodes on either side of a lane's run. The rules at the two ends of all the nodes give no
// weight to the neighbours that they lack.
template <class Node>
struct Neighbours {
  Node below;
  Node above;
};

template <int kLanes, class Node>
__device__ Neighbours<Node> Exchange(const Node& lowest, const Node& highest, int turn) {
  Neighbours<Node> neighbours{Shuffled<-1>(highest), Shuffled<1>(lowest)};
  if constexpr (kLanes > kWarpSize) {
    constexpr int kWarps = kLanes / kWarpSize;
    __shared__ Neighbours<Node> of_warps[2][kWarps];  // by turns, so one barrier serves a step
    const int warp = threadIdx.x / kWarpSize;
    const int lane = threadIdx.x % kWarpSize;
    if (lane == 0) of_warps[turn][(warp + kWarps - 1) % kWarps].above = lowest;
    if (lane == kWarpSize - 1) of_warps[turn][(warp + 1) % kWarps].below = highest;
    __syncthreads();  // publishes them
    if (lane == 0) neighbours.below = of_warps[turn][warp].below;
    if (lane == kWarpSize - 1) neighbours.above = of_warps[turn][warp].above;
  }
  return neighbours;
}

template <class Rule, int kLanes, int kEach, class Real, class Node>
__device__ void RunInRegisters(const Stretch<Real>& stretch, const Nodes<Real, Node>& nodes) {
  // Load. Lanes beyond the nodes keep a copy of the first run, and only join in the exchanges.
  const int lanes = kLanes == kWarpSize ? kWarpSize : nodes.count / kEach;
  const bool idle = kLanes > kWarpSize && threadIdx.x >= lanes;
  const int from = idle ? 0 : threadIdx.x * kEach;
  const End high = threadIdx.x == lanes - 1 ? End::kHigh : End::kNeither;
  const Rule inner(stretch.motion, End::kNeither);
  const Rule first(stretch.motion, threadIdx.x == 0 ? End::kLow
                                   : kEach == 1     ? high
                                                    : End::kNeither);
  const Rule last(stretch.motion, high);
  const auto rule = [&](int i) -> const Rule& {
    return i == 0 ? first : i < kEach - 1 ? inner : last;
  };
  Node values[kEach];
  typename Rule::Constants constants[kEach];
#pragma unroll
  for (int i = 0; i < kEach; ++i) {
    values[i] = nodes.time_values[from + i];
    constants[i] = rule(i).ConstantsAt(stretch.motion, nodes.payoffs[from + i], values[i]);
  }

  // Step.
  int turn = 0;
  stretch.Through([&]<Exercise kExercise>(int steps) {
    constexpr int kUnroll = kHasTangents<Node> || kExercise == Exercise::kWary ? 1
                            : kEach <= 4                                       ? 4
                                                                               : 2;
#pragma unroll kUnroll
    for (int step = 0; step < steps; ++step, turn = 1 - turn) {
      auto [below, beyond] = Exchange<kLanes>(values[0], values[kEach - 1], turn);
      if (idle) continue;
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
  if (idle) return;
#pragma unroll
  for (int i = 0; i < kEach; ++i) nodes.time_values[from + i] = stretch.Settled(values[i]);
}

template <int kLanes>
struct Block {
  __device__ static void Sync() { kLanes == kWarpSize ? __syncwarp() : __syncthreads(); }

  template <class Function>
  __device__ static void Once(Function f) {
    Sync();  // ends the reads of what f replaces
    if (threadIdx.x == 0) f();
    Sync();  // publishes what f wrote
  }

  template <class Function>
  __device__ static void ForEach(int count, Function f) {
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += kLanes) f(i);
    Sync();  // publishes what f wrote
  }

  template <class Function>
  __device__ static int Last(int count, Function f) {
    int last = -1;
    ForEach(count, [&](int i) { last = f(i) ? i : last; });
#pragma unroll
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
      last = max(last, __shfl_xor_sync(kWholeWarp, last, distance));
    if constexpr (kLanes > kWarpSize) {
      __shared__ int of_warps[kLanes / kWarpSize];
      if (threadIdx.x % kWarpSize == 0) of_warps[threadIdx.x / kWarpSize] = last;
      Sync();  // publishes them
      for (const int other : of_warps) last = max(last, other);
    }
    return last;
  }

  // Runs with the fewest nodes a lane that hold them all.
  template <class Rule, int kEach = (kLanes == kWarpSize ? 2 : 1), class Real, class Node>
  __device__ static void Run(const Stretch<Real>& stretch, const Nodes<Real, Node>& nodes) {
    if constexpr (kEach * kLanes < Rule::kCapacity) {
      constexpr int kNext = kLanes > kWarpSize ? 2 * kEach
                            : kEach < 6        ? kEach + 1
                                               : kEach / 4 * 4 + 4;
      if (nodes.count > kEach * kLanes) return Run<Rule, kNext>(stretch, nodes);
    }
    RunInRegisters<Rule, kLanes, kEach>(stretch, nodes);
    Sync();  // publishes the nodes
  }

  template <class Rule>
  __device__ static Workspace<Rule>& Memory() {
    __shared__ Workspace<Rule> memory;
    return memory;
  }

  // Out of line, so that every caller gets the same bits from one copy.
  template <class Rule>
  __device__ __noinline__ static Solution Solve(const Option& option, Aim aim) {
    const Block team{};
    return Solver<Rule, Block>(team, Memory<Rule>()).Solve(option, aim);
  }

  bool writes = threadIdx.x == 0;
};

}  // namespace warpcalc::pricing::grid
