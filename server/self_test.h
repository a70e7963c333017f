#pragma once

#include "gpu/engine/engine.h"

namespace warpcalc::server {

// Puts small questions with known answers to each workload, which also warms the device.
absl::Status RunSelfTest(Engine& engine, const DeviceInfo& device);

}  // namespace warpcalc::server
