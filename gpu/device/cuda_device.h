#pragma once

#include <memory>

#include "gpu/device/device.h"

namespace warpcalc {

// Opens a card. On failure the message says what is missing: a driver, a card, machine code for
// the card, or CUDA support in this build. Call it before starting threads.
absl::StatusOr<std::unique_ptr<Device>> OpenCudaDevice(int ordinal);

}  // namespace warpcalc
