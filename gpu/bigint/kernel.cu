// A group of 1 to 32 lanes holds one row in registers, 2 to 16 limbs to a lane. Memory limits sums;
// the integer multiplier limits products and powers.
#include "gpu/bigint/kernels.h"
#include "gpu/bigint/warp_rows.h"
#include "gpu/core/sizes.h"
#include "gpu/core/warp.h"

namespace warpcalc::bigint {
namespace {

constexpr int kThreads = 128;
static_assert(kMaxBits == 32 * kMostLimbsPerLane * kWarpSize, "a warp holds the widest number");

struct WarpLanes {
  int size;
  int rank;

  __device__ uint32_t Read(uint32_t value, int from) const {
    return __shfl_sync(kWholeWarp, value, from, size);
  }
  __device__ uint32_t Vote(bool yes) const {
    const uint32_t first = threadIdx.x % kWarpSize - rank;
    return __ballot_sync(kWholeWarp, yes) >> first & kWholeWarp >> (kWarpSize - size);
  }
  __device__ bool AnyInWarp(bool yes) const { return __any_sync(kWholeWarp, yes); }
};

template <Routine kRoutine, int L>
__global__ void __launch_bounds__(kThreads, kThreadsPerMultiprocessor / kThreads)
    ComputeRows(Batch batch) {
  const int size = SizeClass::OfVariant(batch.variant).lanes;
  const WarpLanes lanes{size, static_cast<int>(threadIdx.x) & (size - 1)};
  const uint64_t thread = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  ComputeRow<kRoutine, L>(lanes, batch, thread >> (__ffs(size) - 1));
}

template <Routine kRoutine>
void Launch(const Batch& batch, CudaStreamHandle stream) {
  const SizeClass size = SizeClass::OfVariant(batch.variant);
  const auto blocks = static_cast<uint32_t>(DivideRoundingUp(batch.units * size.lanes, kThreads));
  VisitLimbs(size.limbs, [&](auto limbs) {
    ComputeRows<kRoutine, decltype(limbs)::value><<<blocks, kThreads, 0, stream>>>(batch);
  });
}

}  // namespace

void LaunchAdd(const Batch& batch, CudaStreamHandle stream) {
  Launch<Routine::kAdd>(batch, stream);
}

void LaunchMultiply(const Batch& batch, CudaStreamHandle stream) {
  Launch<Routine::kMultiply>(batch, stream);
}

void LaunchPower(const Batch& batch, CudaStreamHandle stream) {
  Launch<Routine::kPower>(batch, stream);
}

}  // namespace warpcalc::bigint
