// A unit is a row, laid out as rows.h says. The variant is its class.
#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::bigint {

void ComputeWithGmp(const Batch& batch);
void LaunchArithmetic(const Batch& batch, CudaStreamHandle stream);
void LaunchPower(const Batch& batch, CudaStreamHandle stream);
void LaunchGcd(const Batch& batch, CudaStreamHandle stream);
void LaunchPrime(const Batch& batch, CudaStreamHandle stream);
void LaunchHuge(const Batch& batch, CudaStreamHandle stream);

// Cost is in limbs.
inline constexpr Kernel kAdd{"bigint_add", ComputeWithGmp, LaunchArithmetic, 3e8, 1e9};
// Cost is in products of two limbs, or what takes a card as long.
inline constexpr Kernel kMultiply{"bigint_mul", ComputeWithGmp, LaunchArithmetic, 4e9, 5e10};
inline constexpr Kernel kDivide{"bigint_divmod", ComputeWithGmp, LaunchArithmetic, 1e10, 5e10};
inline constexpr Kernel kModMultiply{"bigint_modmul", ComputeWithGmp, LaunchArithmetic, 1e10, 5e10};
inline constexpr Kernel kPower{"bigint_modexp", ComputeWithGmp, LaunchPower, 5e9, 5e10};
inline constexpr Kernel kGcd{"bigint_gcd", ComputeWithGmp, LaunchGcd, 3e10, 5e10};
inline constexpr Kernel kPrimality{"bigint_isprime", ComputeWithGmp, LaunchPrime, 6e9, 5e10};
// Cost is in words moved.
inline constexpr Kernel kHuge{"bigint_huge", ComputeWithGmp, LaunchHuge, 5e8, 5e9};

}  // namespace warpcalc::bigint
