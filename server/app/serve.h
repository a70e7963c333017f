#pragma once

#include <functional>
#include <memory>

#include "gpu/device/device.h"
#include "server/config/config.h"

namespace warpcalc::server {

using DeviceOpener = std::function<absl::StatusOr<std::unique_ptr<Device>>(const Config&)>;

// The whole of warpcalcd. Returns its exit status.
int Main(int argc, const char* const* argv, const DeviceOpener& open_device);

}  // namespace warpcalc::server
