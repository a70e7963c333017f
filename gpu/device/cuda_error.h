#pragma once

#include <cuda_runtime_api.h>

#include "absl/status/status.h"

// The Status of a CUDA runtime call, naming the call.
#define WARPCALC_CUDA_STATUS(call) ::warpcalc::CudaStatus((call), #call)

namespace warpcalc {

// RESOURCE_EXHAUSTED for lack of memory, DeviceLost for an error that poisons the context, and
// INTERNAL for the rest. Clears the thread's last error, so that it is not blamed on a later
// launch.
absl::Status CudaStatus(cudaError_t error, const char* call);

}  // namespace warpcalc
