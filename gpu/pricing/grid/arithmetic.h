// The forms of a few operations that take one instruction on a card, and that vectorise on a CPU.
#pragma once

#include <cmath>

#include "gpu/core/portable.h"

namespace warpcalc::pricing::grid {

template <class Real>
WARPCALC_HD Real Least(Real a, Real b) {
#ifdef __CUDA_ARCH__
  return std::fmin(a, b);
#else
  return a < b ? a : b;
#endif
}

template <class Real>
WARPCALC_HD Real Positive(Real x) {
#ifdef __CUDA_ARCH__
  return std::fmax(x, Real{0});
#else
  return x > 0 ? x : 0;
#endif
}

// The nearest number from 0 to 1. On a card it is a flag on the instruction that computes x.
WARPCALC_HD float Saturate(float x) {
#ifdef __CUDA_ARCH__
  return __saturatef(x);
#else
  return Least(Positive(x), 1.0F);
#endif
}

// For a normal x. CUDA's rsqrtf spends three more instructions on subnormal ones.
WARPCALC_HD float InverseRoot(float x) {
#ifdef __CUDA_ARCH__
  float root;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
  return root;
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace warpcalc::pricing::grid
