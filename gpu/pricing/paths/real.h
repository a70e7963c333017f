// The functions of a path's inner loop. A card steps in floats, on its special-function units, and
// the CPU steps in doubles.
#pragma once

#include <cmath>
#include <numbers>

#include "gpu/pricing/formula/closed_form.h"

namespace warpcalc::pricing::paths {

inline constexpr double kLn2 = std::numbers::ln2;
inline constexpr double kLog2E = std::numbers::log2e;

template <class Real>
inline constexpr Real kTiny = Real{1e-30F};

template <class Real>
struct Pair {
  Real first;
  Real second;
};

#ifdef __CUDACC__
__device__ inline float Exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ inline float Log2(float x) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ inline float Root(float x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ inline float Inverse(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ inline float UpperTail(float x) { return 0.5F * erfcf(x * 0.707106781F); }
__device__ inline float InverseUpperTail(float p) { return -normcdfinvf(p); }

// A point on the unit circle, from 32 random bits.
__device__ inline Pair<float> Direction(float /*kind*/, uint32_t bits) {
  const float angle = fmaf(__uint_as_float(bits >> 9 | 0x3F800000), 6.28318531F, -9.42477796F);
  return {__cosf(angle), __sinf(angle)};
}
#endif

inline double Exp2(double x) { return std::exp2(x); }
inline double Log2(double x) { return std::log2(x); }
inline double Root(double x) { return std::sqrt(x); }
inline double Inverse(double x) { return 1 / x; }
inline double UpperTail(double x) { return Normal(-x); }

// For p up to a half, within 1e-9: Hastings's fit (Abramowitz and Stegun, 26.2.23), and one step of
// Halley's method.
inline double InverseUpperTail(double p) {
  const double t = std::sqrt(-2 * std::log(p));
  const double x = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                           (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  const double newton = (UpperTail(x) - p) / NormalDensity(x);
  return x + newton / (1 - x * newton / 2);
}

inline Pair<double> Direction(double /*kind*/, uint32_t bits) {
  const double angle = ((bits >> 9) * 0x1p-23 - 0.5) * 2 * std::numbers::pi;
  return {std::cos(angle), std::sin(angle)};
}

template <class Real>
WARPCALC_HD Real Exp(Real x) {
  return Exp2(x * static_cast<Real>(kLog2E));
}

template <class Real>
WARPCALC_HD Real Log(Real x) {
  return Log2(x) * static_cast<Real>(kLn2);
}

template <class Real>
WARPCALC_HD Real Most(Real a, Real b) {
#ifdef __CUDA_ARCH__
  return fmax(a, b);
#else
  return a > b ? a : b;
#endif
}

template <class Real>
WARPCALC_HD Real AboveZero(Real x) {
  return Most(x, Real{0});
}

}  // namespace warpcalc::pricing::paths
