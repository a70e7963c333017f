// A thread takes one row. The copies to and from the card take far longer than this.
#include "gpu/core/sizes.h"
#include "gpu/pricing/bachelier/rows.h"

namespace warpcalc::pricing {
namespace {

constexpr int kThreads = 64;

__global__ void __launch_bounds__(kThreads) BachelierRows(Batch batch) {
  const uint64_t unit = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (unit < batch.units) bachelier::AnswerRow(Row(batch, unit));
}

}  // namespace

void LaunchBachelier(const Batch& batch, CudaStreamHandle stream) {
  BachelierRows<<<static_cast<uint32_t>(DivideRoundingUp(batch.units, kThreads)), kThreads, 0,
                  stream>>>(batch);
}

}  // namespace warpcalc::pricing
