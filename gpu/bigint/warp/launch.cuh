// A group of 1 to 32 lanes holds one row in registers, 2 to 20 limbs to a lane. Memory limits sums,
// and the integer units most of the rest. FloatRing's three fp64 operations and two additions for
// each product contend for the register file, which leaves the fp64 units 59% busy on an H200.
#pragma once

#include "gpu/bigint/kernels.h"
#include "gpu/bigint/warp/dispatch.h"
#include "gpu/core/sizes.h"

namespace warpcalc::bigint {

inline constexpr int kThreads = 128;

struct WarpLanes {
  int size;
  int rank;

  __device__ static WarpLanes Of(const Batch& batch) {
    const int size = SizeClass::OfVariant(batch.variant).lanes;
    return {size, static_cast<int>(threadIdx.x) & (size - 1)};
  }
  // Counted over the whole launch.
  __device__ uint64_t group() const {
    return (uint64_t{blockIdx.x} * kThreads + threadIdx.x) >> (__ffs(size) - 1);
  }

  __device__ uint32_t Read(uint32_t value, int from) const {
    return __shfl_sync(kWholeWarp, value, first() + (from & (size - 1)));
  }
  __device__ uint32_t Vote(bool yes) const {
    return __ballot_sync(kWholeWarp, yes) >> first() & kWholeWarp >> (kWarpSize - size);
  }
  __device__ bool AnyInWarp(bool yes) const { return __any_sync(kWholeWarp, yes); }

  // One spare value for each group spreads the groups over the banks.
  template <int kEach>
  __device__ double* Board() const {
    __shared__ double boards[kThreads * (kEach + 1)];
    return boards + (threadIdx.x - rank) * kEach + (threadIdx.x >> (__ffs(size) - 1));
  }
  __device__ void Sync() const { __syncwarp(); }

  __device__ uint32_t first() const { return threadIdx.x % kWarpSize - rank; }
};

template <Routine kRoutine, int L>
__global__ void __launch_bounds__(kThreads, ThreadsPerMultiprocessor(kRoutine) / kThreads)
    ComputeRows(Batch batch) {
  const WarpLanes lanes = WarpLanes::Of(batch);
  ComputeRow<kRoutine, L>(lanes, batch, lanes.group());
}

inline uint32_t BlocksFor(const Batch& batch) {
  const uint64_t threads = batch.units * SizeClass::OfVariant(batch.variant).lanes;
  return static_cast<uint32_t>(DivideRoundingUp(threads, kThreads));
}

template <Routine... kRoutines>
void LaunchRows(const Batch& batch, CudaStreamHandle stream) {
  VisitClass<kRoutines...>(SizeClass::OfVariant(batch.variant), [&]<Routine kRoutine, int L> {
    ComputeRows<kRoutine, L><<<BlocksFor(batch), kThreads, 0, stream>>>(batch);
  });
}

}  // namespace warpcalc::bigint
