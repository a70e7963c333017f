#pragma once

#include <memory>

#include "gpu/device/device.h"

namespace warpcalc {

// A non-blocking CUDA stream on card `ordinal`, timed and awaited through events.
absl::StatusOr<std::unique_ptr<Stream>> NewCudaStream(int ordinal, Priority priority);

}  // namespace warpcalc
