// Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw (SC 2011).
#pragma once

#include <cstdint>

#include "gpu/core/portable.h"

namespace warpcalc {

struct PhiloxBlock {
  uint32_t w0, w1, w2, w3;
};

WARPCALC_HD uint64_t MultiplyWide(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
  // Given the plain expression and a constant, nvcc 13.0 emits a useless addition after each.
  uint64_t product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return uint64_t{a} * b;
#endif
}

// The key's low half is Philox's first key word.
WARPCALC_HD PhiloxBlock Philox(PhiloxBlock x, uint64_t key) {
  auto k0 = static_cast<uint32_t>(key);
  auto k1 = static_cast<uint32_t>(key >> 32);
#if defined(__CUDA_ARCH__)
#pragma unroll
#elif !defined(__CUDACC__)
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; ++round) {
    const uint64_t p = MultiplyWide(x.w0, 0xD2511F53);
    const uint64_t q = MultiplyWide(x.w2, 0xCD9E8D57);
    x = {static_cast<uint32_t>(q >> 32) ^ x.w1 ^ k0, static_cast<uint32_t>(q),
         static_cast<uint32_t>(p >> 32) ^ x.w3 ^ k1, static_cast<uint32_t>(p)};
    k0 += 0x9E3779B9;
    k1 += 0xBB67AE85;
  }
  return x;
}

}  // namespace warpcalc
