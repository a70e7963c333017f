// The kernels of gpu/bigint/warp on a simulated warp. They are slow to compile, so they stand
// apart.
#pragma once

#include "gpu/core/batch.h"

namespace warpcalc::testing {

void SimulateRows(const Batch& batch);
void SimulateSquares(const Batch& batch);
void SimulateTableProducts(const Batch& batch);

}  // namespace warpcalc::testing
