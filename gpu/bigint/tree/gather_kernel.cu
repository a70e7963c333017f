// A thread copies one word. Memory limits the speed.
#include "gpu/bigint/kernels.h"
#include "gpu/bigint/row_class.h"
#include "gpu/bigint/tree/gather.h"

namespace warpcalc::bigint {
namespace {

constexpr int kThreads = 256;

__global__ void __launch_bounds__(kThreads) Gather(Batch batch, RowFormat format) {
  const uint64_t word = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (word < batch.units * format.input()) GatherWord(batch, format, word);
}

}  // namespace

void LaunchGather(const Batch& batch, CudaStreamHandle stream) {
  const RowFormat format = FormatOfVariant(batch.variant);
  const auto blocks =
      static_cast<uint32_t>(DivideRoundingUp(batch.units * format.input(), kThreads));
  Gather<<<blocks, kThreads, 0, stream>>>(batch, format);
}

}  // namespace warpcalc::bigint
