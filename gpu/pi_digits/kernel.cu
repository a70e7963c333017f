// One block sums one unit, and each thread every 256th term of it. The integer multiplier limits
// the speed.
#include "gpu/core/warp.h"
#include "gpu/pi_digits/bellard.h"
#include "gpu/pi_digits/kernels.h"

namespace warpcalc::pi_digits {
namespace {

constexpr int kThreads = 256;

__global__ void __launch_bounds__(kThreads) SumBellard(Batch batch) {
  const Piece& piece = batch.PieceOf(blockIdx.x);
  const auto unit = static_cast<uint32_t>(blockIdx.x - piece.first_unit);
  const BellardTerms terms = *batch.At<const BellardTerms>(piece.input);
  unsigned long long sum = 0;
#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < kTermsPerUnit; i += kThreads)
    sum += BellardTerm(terms.place, terms.first + unit * kTermsPerUnit + i);
  sum = SumOverWarp(sum);
  if (threadIdx.x % kWarpSize == 0)
    atomicAdd(batch.At<unsigned long long>(piece.output) + unit, sum);
}

}  // namespace

void LaunchBellard(const Batch& batch, CudaStreamHandle stream) {
  SumBellard<<<static_cast<uint32_t>(batch.units), kThreads, 0, stream>>>(batch);
}

}  // namespace warpcalc::pi_digits
