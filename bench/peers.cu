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

struct AsianPath {
  __device__ float operator()(curandStatePhilox4_32_10_t& state) const {
    constexpr float kDt = 1.0F / kCurandSteps;
    constexpr float kDrift = (0.04F - 0.01F - 0.3F * 0.3F / 2) * kDt;
    const float spread = 0.3F * sqrtf(kDt);
    float spot = 100;
    float sum = 0;
    for (uint32_t i = 0; i < kCurandSteps; i += 4) {
      const float4 z = curand_normal4(&state);
      for (const float each : {z.x, z.y, z.z, z.w}) sum += spot *= expf(kDrift + spread * each);
    }
    return expf(-0.04F) * fmaxf(sum / kCurandSteps - 100, 0);
  }
};

// Andersen's scheme as his paper gives it, without the martingale correction.
struct HestonPath {
  __device__ float operator()(curandStatePhilox4_32_10_t& state) const {
    constexpr float kKappa = 1.5F, kTheta = 0.04F, kXi = 0.6F, kRho = -0.7F, kRate = 0.05F;
    constexpr auto kDt = static_cast<float>(kCurandHestonYears / kCurandSteps);
    constexpr float kShared = kDt / 2 * (kKappa * kRho / kXi - 0.5F);
    const float kept = expf(-kKappa * kDt);
    const float noise = kXi * kXi * (1 - kept) / kKappa;
    float x = 0;
    float v = kTheta;
    for (uint32_t i = 0; i < kCurandSteps; ++i) {
      const float2 z = curand_normal2(&state);
      const float u = curand_uniform(&state);
      const float mean = kTheta + kept * (v - kTheta);
      const float per_psi = mean * mean / (noise * (kept * v + kTheta * (1 - kept) / 2));
      float next = 0;
      if (per_psi >= 1 / 1.5F) {
        const float b2 = 2 * per_psi - 1 + sqrtf(2 * per_psi * (2 * per_psi - 1));
        const float root = sqrtf(b2) + z.x;
        next = mean / (1 + b2) * root * root;
      } else if (const float alive = 2 * per_psi / (1 + per_psi); u < alive) {
        next = mean / alive * logf(alive / u);
      }
      x += (kRate - kRho * kKappa * kTheta / kXi) * kDt + kShared * (v + next) +
           kRho / kXi * (next - v) + sqrtf(kDt / 2 * (1 - kRho * kRho) * (v + next)) * z.y;
      v = next;
    }
    return expf(-kRate * kDt * kCurandSteps) * fmaxf(100 * expf(x) - 100, 0);
  }
};

template <class Path>
__global__ void PriceWithCurand(double* totals) {
  curandStatePhilox4_32_10_t state;
  curand_init(1, blockIdx.x * kThreads + threadIdx.x, 0, &state);
  double sum = 0;
  double squares = 0;
  for (uint32_t i = 0; i < kCurandPathsPerUnit / kThreads; ++i) {
    const double paid = Path()(state);
    sum += paid;
    squares += paid * paid;
  }
  sum = SumOverWarp(sum);
  squares = SumOverWarp(squares);
  if (threadIdx.x % kWarpSize != 0) return;
  atomicAdd(totals, sum);
  atomicAdd(totals + 1, squares);
}

template <class Path>
void LaunchPaths(const Batch& batch, cudaStream_t stream) {
  cudaMemsetAsync(batch.memory, 0, 2 * sizeof(double), stream);
  PriceWithCurand<Path>
      <<<static_cast<uint32_t>(batch.units), kThreads, 0, stream>>>(batch.At<double>(0));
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

void CurandAsian(const Batch& batch, CudaStreamHandle stream) {
  LaunchPaths<AsianPath>(batch, stream);
}
void CurandHeston(const Batch& batch, CudaStreamHandle stream) {
  LaunchPaths<HestonPath>(batch, stream);
}

}  // namespace warpcalc::bench
