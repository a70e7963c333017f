#include "gpu/device/cuda_probe.h"

namespace warpcalc {
namespace {

__global__ void Nothing() {}

}  // namespace

cudaError_t FindMachineCode() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, Nothing);
}

}  // namespace warpcalc
