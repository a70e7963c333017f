// One block counts one chunk, and each thread a run of its points. A point takes two exclusive-ors
// and the exact test, whose two wide multiplications limit the speed.
#include "gpu/core/warp.h"
#include "gpu/pi/kernels.h"
#include "gpu/pi/sobol.h"

namespace warpcalc::pi {
namespace {

constexpr int kThreads = 128;
constexpr uint64_t kRunPoints = kSobolChunkPoints / kThreads;

__global__ void __launch_bounds__(kThreads) CountSobol(Batch batch) {
  const SobolChunk chunk(batch, blockIdx.x);
  const uint64_t start = chunk.first / kRunPoints * kRunPoints + threadIdx.x * kRunPoints;
  const uint32_t hits = SumOverWarp(
      CountSobolHits(*chunk.scramble, max(start, chunk.first), min(start + kRunPoints, chunk.end)));
  if (threadIdx.x % kWarpSize == 0)
    atomicAdd(reinterpret_cast<unsigned long long*>(chunk.hits), hits);
}

}  // namespace

void LaunchCountSobolHits(const Batch& batch, CudaStreamHandle stream) {
  CountSobol<<<static_cast<uint32_t>(batch.units), kThreads, 0, stream>>>(batch);
}

}  // namespace warpcalc::pi
