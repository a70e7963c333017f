// Marks for code that both the host compiler and nvcc read.
#pragma once

#ifdef __CUDACC__
#define WARPCALC_HD __host__ __device__ __forceinline__
// For long functions that a kernel calls from several places.
#define WARPCALC_HD_CALLED __host__ __device__ __noinline__ inline
#else
#define WARPCALC_HD inline
#define WARPCALC_HD_CALLED inline
#endif

// Register arrays stay in registers only if every index is a constant.
#ifdef __CUDA_ARCH__
#define WARPCALC_UNROLL _Pragma("unroll")
#define WARPCALC_NO_UNROLL _Pragma("unroll 1")
#else
#define WARPCALC_UNROLL
#define WARPCALC_NO_UNROLL
#endif

// Compiles a CPU loop for AVX2 as well as the baseline; the loader picks one. The loader does so
// before ThreadSanitizer's runtime exists, so that build keeps the baseline alone.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WARPCALC_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define WARPCALC_VECTORISED
#endif
