#pragma once

#include <cuda_runtime_api.h>

namespace warpcalc {

// Fails unless this build has code that the current card can run.
cudaError_t FindMachineCode();

}  // namespace warpcalc
