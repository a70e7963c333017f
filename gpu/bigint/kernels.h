// A unit is a row, laid out as rows.h says. The variant is the size class.
#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::bigint {

inline constexpr int kThreadsPerMultiprocessor = 512;

void AddOnCpu(const Batch& batch);
void MultiplyOnCpu(const Batch& batch);
void PowerOnCpu(const Batch& batch);
void LaunchAdd(const Batch& batch, CudaStreamHandle stream);
void LaunchMultiply(const Batch& batch, CudaStreamHandle stream);
void LaunchPower(const Batch& batch, CudaStreamHandle stream);

// Cost is in limbs for sums, and in products of two limbs for the rest.
inline constexpr Kernel kAdd{"bigint_add", AddOnCpu, LaunchAdd, 3e8, 1e9};
inline constexpr Kernel kMultiply{"bigint_mul", MultiplyOnCpu, LaunchMultiply, 4e9, 5e10};
inline constexpr Kernel kPower{"bigint_modexp", PowerOnCpu, LaunchPower, 6e9, 5e10};

}  // namespace warpcalc::bigint
