#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::pi {

void CountHitsOnCpu(const Batch& batch);
void LaunchCountHits(const Batch& batch, CudaStreamHandle stream);

// Cost is in samples.
inline constexpr Kernel kPlain{"pi_plain", CountHitsOnCpu, LaunchCountHits, 2e8, 5.3e9};

}  // namespace warpcalc::pi
