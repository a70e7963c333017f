// The simulation's kernels. run.h describes their units, and catalogue.h their variants.
#pragma once

#include "gpu/core/kernel.h"

namespace warpcalc::pricing::paths {

void WalkOnCpu(const Batch& batch);
void FitOnCpu(const Batch& batch);
void LaunchWalks(const Batch& batch, CudaStreamHandle stream);
void LaunchFits(const Batch& batch, CudaStreamHandle stream);

// Cost is in steps of one lognormal path.
inline constexpr Kernel kWalk{"simulate_paths", WalkOnCpu, LaunchWalks, 3e7, 5e9};
inline constexpr Kernel kFit{"simulate_fit", FitOnCpu, LaunchFits, 3e7, 1e9};

}  // namespace warpcalc::pricing::paths
