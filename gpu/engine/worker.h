#pragma once

#include "gpu/device/device_pool.h"
#include "gpu/device/pinned_pool.h"
#include "gpu/engine/slice.h"

namespace warpcalc {

// Runs the slice's current step on `stream` and waits for it. The first step uploads, to memory
// that it leases unless the slice has some or runs in staging; the last downloads and gives the
// jobs their results. Whatever the outcome, the stream is idle afterwards, so the slice is safe to
// release.
absl::StatusOr<Timeline> RunStep(Slice& slice, Stream& stream, DevicePool& device_pool,
                                 PinnedPool& pinned_pool);

}  // namespace warpcalc
