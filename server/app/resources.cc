#include "server/app/resources.h"

#include <sys/resource.h>

#include <algorithm>

#include "gpu/core/error.h"
#include "gpu/device/cpu_device.h"
#include "gpu/device/cuda_device.h"
#include "server/config/container.h"
#include "server/config/limits.h"
#include "server/observe/log.h"

namespace warpcalc::server {
namespace {

// Some copy while others compute, and one takes a new request. A launch on the grid ends with a few
// long rows, and only other launches can fill the card meanwhile: on an H200 the market's Greeks
// take 0.61 s with four workers, 0.56 s with six, and no less with eight.
constexpr uint32_t kCudaWorkers = 6;
// Covers a caller's round trip within a data centre, and costs a core for as long as calls come.
constexpr double kSpinSeconds = 2e-3;
constexpr uint32_t kLeastCoresToSpin = 4;
// Holds the operands of enough modular powers to fill an H100.
constexpr uint64_t kStagingBytes = 16 * kMiB;

// Each connection is an open file, and the usual soft limit is 1,024 of them.
uint64_t RaiseFileLimit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit raised{
      std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 4 * kMaxConnections)),
      files.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const Config& config) {
  if (config.device != DeviceChoice::kCpu) {
    absl::StatusOr<std::unique_ptr<Device>> card = OpenCudaDevice(config.cuda_ordinal);
    if (card.ok()) return card;
    const std::string reason(card.status().message());
    if (config.device == DeviceChoice::kCuda || !absl::IsNotFound(card.status())) {
      return absl::Status(card.status().code(),
                          "no usable GPU: " + reason + " (--device cpu runs without one)");
    }
    Log(LogLevel::kWarning, "no GPU, so computing on the CPU", {{"reason", reason}});
  }
  return std::make_unique<CpuDevice>();
}

uint64_t HostBudget(const Config& config) {
  return config.host_memory.value_or(
      std::min({CpuDevice().memory().total / 2, ContainerMemoryLimit() / 2, 4 * kGiB}));
}

double SpinSeconds(uint32_t cores, const std::filesystem::path& root) {
  return std::min<double>(cores, ContainerCoreLimit(root)) >= kLeastCoresToSpin ? kSpinSeconds : 0;
}

absl::StatusOr<Budgets> PlanBudgets(const Config& config, const Device& device) {
  const bool is_cuda = device.info().kind == DeviceKind::kCuda;
  const DeviceMemory memory = device.memory();
  const uint64_t host = HostBudget(config);
  const uint64_t pool =
      config.device_memory.value_or(is_cuda ? std::min(memory.free / 2, 8 * kGiB) : host / 4);
  if (pool > memory.total && !config.device_memory) {
    return InvalidField("--host-memory", std::to_string(host) + " bytes",
                        "at most the host's " + std::to_string(memory.total));
  }
  if (pool > memory.total) {
    return InvalidField("--device-memory", std::to_string(pool) + " bytes",
                        "at most the device's " + std::to_string(memory.total));
  }
  const uint32_t workers =
      config.workers.value_or(is_cuda ? kCudaWorkers : device.info().processors);
  const uint64_t staging = std::min(kStagingBytes, host / 8 / workers / kAlignment * kAlignment);
  return Budgets{
      .engine = {.workers = workers,
                 .device_bytes = pool,
                 .staging_bytes = staging,
                 .spin_seconds = config.spin_seconds.value_or(
                     is_cuda ? SpinSeconds(CpuDevice().info().processors) : 0),
                 .max_task_seconds = kMaxWorkSeconds,
                 .max_queued_seconds = kMaxQueuedSeconds},
      .host_bytes = host,
      .request_bytes = host / 4 * 3 - staging * workers,
      .message_bytes = std::min(kMaxMessageBytes, host / 8),
      .open_calls = std::min(kMaxOpenCalls, host / (256 * kKiB)),
      .connections = std::min({kMaxConnections, host / (512 * kKiB), RaiseFileLimit() / 2})};
}

}  // namespace warpcalc::server
