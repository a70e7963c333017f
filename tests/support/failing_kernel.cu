#undef NDEBUG
#include <cassert>

#include "gpu/core/kernel.h"

namespace warpcalc::testing {

__global__ void FailAssertion(uint64_t units) { assert(units == 0); }

void LaunchFailingAssertion(const Batch& batch, CudaStreamHandle stream) {
  FailAssertion<<<1, 1, 0, stream>>>(batch.units);
}

}  // namespace warpcalc::testing
