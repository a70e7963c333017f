#include "gpu/bigint/warp/launch.cuh"

namespace warpcalc::bigint {

void LaunchArithmetic(const Batch& batch, CudaStreamHandle stream) {
  LaunchRows<Routine::kAdd, Routine::kMultiply, Routine::kDivide, Routine::kModMultiply>(batch,
                                                                                         stream);
}

}  // namespace warpcalc::bigint
