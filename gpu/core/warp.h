#pragma once

#include <cstdint>

namespace warpcalc {

inline constexpr int kWarpSize = 32;
inline constexpr uint32_t kWholeWarp = 0xFFFFFFFF;

#ifdef __CUDACC__
// Every lane gets the sum.
template <class T>
__device__ T SumOverWarp(T value) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kWholeWarp, value, distance);
  }
  return value;
}
#endif

}  // namespace warpcalc
