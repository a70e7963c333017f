#include <curand_kernel.h>

#include <cub/device/device_scan.cuh>

#include "bench/peers.h"
#include "gpu/core/warp.h"

namespace warpcalc::bench {
namespace {

constexpr int kThreads = 256;

// Errors surface in the stream's check after the launch, or in the check of the answer.
template <class T>
void CubSum(const Batch& batch, cudaStream_t stream) {
  T* const input = batch.At<T>(0);
  size_t scratch_bytes = kCubScratchBytes;
  cub::DeviceScan::InclusiveSum(input + 2 * batch.units, scratch_bytes, input, input + batch.units,
                                static_cast<int>(batch.units), stream);
}

__global__ void CountWithCurand(unsigned long long* total) {
  curandStatePhilox4_32_10_t state;
  curand_init(1, blockIdx.x * kThreads + threadIdx.x, 0, &state);
  uint32_t hits = 0;
  for (int i = 0; i < static_cast<int>(kCurandPointsPerUnit / kThreads / 2); ++i) {
    const float4 u = curand_uniform4(&state);
    hits += (u.x * u.x + u.y * u.y <= 1) + (u.z * u.z + u.w * u.w <= 1);
  }
  hits = SumOverWarp(hits);
  if (threadIdx.x % kWarpSize == 0) atomicAdd(total, hits);
}

}  // namespace

void CubSumOfFloats(const Batch& batch, CudaStreamHandle stream) { CubSum<float>(batch, stream); }
void CubSumOfDoubles(const Batch& batch, CudaStreamHandle stream) { CubSum<double>(batch, stream); }
void CubSumOfLongs(const Batch& batch, CudaStreamHandle stream) { CubSum<int64_t>(batch, stream); }

void CopyOnDevice(const Batch& batch, CudaStreamHandle stream) {
  cudaMemcpyAsync(batch.memory + batch.units, batch.memory, batch.units, cudaMemcpyDeviceToDevice,
                  stream);
}

void CurandPi(const Batch& batch, CudaStreamHandle stream) {
  cudaMemsetAsync(batch.memory, 0, sizeof(uint64_t), stream);
  CountWithCurand<<<static_cast<uint32_t>(batch.units), kThreads, 0, stream>>>(
      batch.At<unsigned long long>(0));
}

}  // namespace warpcalc::bench
