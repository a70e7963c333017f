#include "gpu/bigint/warp/launch.cuh"

namespace warpcalc::bigint {

void LaunchPrime(const Batch& batch, CudaStreamHandle stream) {
  LaunchRows<Routine::kSieve, Routine::kStrongTest, Routine::kLucasTest>(batch, stream);
}

}  // namespace warpcalc::bigint
