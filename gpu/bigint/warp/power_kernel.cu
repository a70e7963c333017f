#include "gpu/bigint/warp/launch.cuh"

namespace warpcalc::bigint {

void LaunchPower(const Batch& batch, CudaStreamHandle stream) {
  LaunchRows<Routine::kPower, Routine::kFloatPower, Routine::kEvenPower>(batch, stream);
}

}  // namespace warpcalc::bigint
