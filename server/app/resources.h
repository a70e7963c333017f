// From the configuration to a device and the budgets for it.
#pragma once

#include <filesystem>
#include <memory>

#include "gpu/engine/scheduler.h"
#include "server/config/config.h"

namespace warpcalc::server {

// `auto` falls back to the CPU only where there is no GPU, and logs why. A GPU that is there but
// cannot be used is an error.
absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const Config& config);

struct Budgets {
  SchedulerOptions engine;
  uint64_t host_bytes = 0;
  uint64_t request_bytes = 0;  // the share of host_bytes that admission hands out
  // What the rest has room for.
  uint64_t message_bytes = 0;
  uint64_t open_calls = 0;
  uint64_t connections = 0;
};

uint64_t HostBudget(const Config& config);
// The default with a GPU, on a host of so many cores. Tests put control groups of their own at
// `root`.
double SpinSeconds(uint32_t cores, const std::filesystem::path& root = "/");
absl::StatusOr<Budgets> PlanBudgets(const Config& config, const Device& device);

}  // namespace warpcalc::server
