#include "gpu/device/cuda_error.h"

#include "absl/strings/str_format.h"
#include "gpu/device/device.h"

namespace warpcalc {

absl::Status CudaStatus(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return absl::OkStatus();
  const std::string message = absl::StrFormat("CUDA error %d (%s) in %s", static_cast<int>(error),
                                              cudaGetErrorString(error), call);
  // Asking the context beats a list of sticky codes, which grows with each CUDA release.
  static_cast<void>(cudaGetLastError());
  const cudaError_t context = cudaStreamQuery(cudaStreamLegacy);
  if (context != cudaSuccess && context != cudaErrorNotReady) return DeviceLost(message);
  if (error == cudaErrorMemoryAllocation) return absl::ResourceExhaustedError(message);
  return absl::InternalError(message);
}

}  // namespace warpcalc
