#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::pi {

void CountHitsOnCpu(const Batch& batch);
void LaunchCountHits(const Batch& batch, CudaStreamHandle stream);

// Cost is in samples.
inline constexpr Kernel kPlain{"pi_plain", CountHitsOnCpu, LaunchCountHits, 4e8, 6e9};

}  // namespace warpcalc::pi
