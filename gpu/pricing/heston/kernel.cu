// A thread takes one row: it finds the contour, and then adds up its nodes in order. The fp64 units
// limit the speed, through the complex root, logarithm and two exponentials at each node.
#include "gpu/core/sizes.h"
#include "gpu/pricing/heston/rows.h"

namespace warpcalc::pricing {
namespace {

constexpr int kThreads = 64;

__global__ void __launch_bounds__(kThreads) HestonRows(Batch batch) {
  const uint64_t unit = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (unit < batch.units) heston::AnswerRow(Row(batch, unit));
}

}  // namespace

void LaunchHeston(const Batch& batch, CudaStreamHandle stream) {
  HestonRows<<<static_cast<uint32_t>(DivideRoundingUp(batch.units, kThreads)), kThreads, 0,
               stream>>>(batch);
}

}  // namespace warpcalc::pricing
