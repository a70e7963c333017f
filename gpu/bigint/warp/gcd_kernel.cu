#include "gpu/bigint/warp/launch.cuh"

namespace warpcalc::bigint {

void LaunchGcd(const Batch& batch, CudaStreamHandle stream) {
  LaunchRows<Routine::kGcd, Routine::kInvert>(batch, stream);
}

}  // namespace warpcalc::bigint
