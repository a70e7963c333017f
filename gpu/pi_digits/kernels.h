#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::pi_digits {

void SumBellardOnCpu(const Batch& batch);
void LaunchBellard(const Batch& batch, CudaStreamHandle stream);

// Cost is in terms.
inline constexpr Kernel kBellard{"pi_bellard", SumBellardOnCpu, LaunchBellard, 1e6, 3e7};

}  // namespace warpcalc::pi_digits
