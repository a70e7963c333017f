// One block counts one chunk, and each thread every 256th pair of it.
//
// The integer multiplier limits the speed, so it is left to Philox alone: points are judged in
// fp32, and only a group with a point too near the circle to tell is counted again exactly. A
// chunk's counters share their high word, which lets the compiler hoist two of Philox's twenty
// multiplications.
#include "gpu/core/warp.h"
#include "gpu/pi/kernels.h"
#include "gpu/pi/math.h"

namespace warpcalc::pi {
namespace {

constexpr int kThreads = 256;
constexpr int kPairsPerGroup = 8;
constexpr uint32_t kChunkPairs = kChunkSamples / 2;
static_assert(kChunkPairs % (kThreads * kPairsPerGroup) == 0);

// Converting a coordinate errs by at most 2^7, so its square by 2^40. Two squares, two roundings
// of at most 2^39 and the dropped linear terms stay below this.
constexpr float kTooClose = 0x1p42f;

// i^2 + j^2 - 2^64, approximately.
__device__ float Excess(uint32_t i, uint32_t j) {
  const float x = __uint2float_rn(i);
  const float y = __uint2float_rn(j);
  return fmaf(x, x, fmaf(y, y, -0x1p64f));
}

__device__ __noinline__ uint32_t CountGroupExactly(uint64_t seed, uint32_t low, uint32_t high) {
  uint32_t hits = 0;
#pragma unroll 1
  for (int k = 0; k < kPairsPerGroup; ++k) {
    const PhiloxBlock x = Pair(seed, low + k * kThreads, high);
    hits += IsHit(x.w0, x.w1) + IsHit(x.w2, x.w3);
  }
  return hits;
}

__device__ uint32_t CountWholeChunk(const Samples& chunk) {
  const auto high = static_cast<uint32_t>(chunk.first / 2 >> 32);
  auto low = static_cast<uint32_t>(chunk.first / 2) + threadIdx.x;
  uint32_t hits = 0;
#pragma unroll 1
  for (uint32_t group = 0; group < kChunkPairs / (kThreads * kPairsPerGroup); ++group) {
    uint32_t inside = 0;
    float closest = 0x1p64f;
#pragma unroll
    for (int k = 0; k < kPairsPerGroup; ++k) {
      const PhiloxBlock x = Pair(chunk.seed, low + k * kThreads, high);
      const float even = Excess(x.w0, x.w1);
      const float odd = Excess(x.w2, x.w3);
      inside += (__float_as_uint(even) >> 31) + (__float_as_uint(odd) >> 31);
      closest = fminf(closest, fminf(fabsf(even), fabsf(odd)));
    }
    hits += closest < kTooClose ? CountGroupExactly(chunk.seed, low, high) : inside;
    low += kThreads * kPairsPerGroup;
  }
  return hits;
}

__device__ uint32_t CountPartOfChunk(const Samples& chunk) {
  uint32_t hits = 0;
  for (uint64_t offset = threadIdx.x; offset <= chunk.last - chunk.first; offset += kThreads) {
    hits += IsHit(chunk, chunk.first + offset);
  }
  return hits;
}

__global__ void __launch_bounds__(kThreads) CountHits(Batch batch) {
  const Piece& piece = batch.PieceOf(blockIdx.x);
  const Samples chunk =
      ChunkOf(*batch.At<const Samples>(piece.input), blockIdx.x - piece.first_unit);
  uint32_t hits = chunk.last - chunk.first == kChunkSamples - 1 ? CountWholeChunk(chunk)
                                                                : CountPartOfChunk(chunk);
  hits = SumOverWarp(hits);
  if (threadIdx.x % kWarpSize == 0) atomicAdd(batch.At<unsigned long long>(piece.output), hits);
}

}  // namespace

void LaunchCountHits(const Batch& batch, CudaStreamHandle stream) {
  CountHits<<<static_cast<uint32_t>(batch.units), kThreads, 0, stream>>>(batch);
}

}  // namespace warpcalc::pi
