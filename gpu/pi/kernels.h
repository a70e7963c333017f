#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::pi {

void CountHitsOnCpu(const Batch& batch);
void CountSobolHitsOnCpu(const Batch& batch);
void LaunchCountHits(const Batch& batch, CudaStreamHandle stream);
void LaunchCountSobolHits(const Batch& batch, CudaStreamHandle stream);

// Cost is in samples.
inline constexpr Kernel kPlain{"pi_plain", CountHitsOnCpu, LaunchCountHits, 2e8, 5.3e9};
inline constexpr Kernel kSobol{"pi_sobol", CountSobolHitsOnCpu, LaunchCountSobolHits, 1.5e9,
                               1.8e10};

}  // namespace warpcalc::pi
