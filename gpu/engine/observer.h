#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "gpu/device/device.h"
#include "gpu/engine/task.h"

namespace warpcalc {

struct StepReport {
  const Kernel* kernel = nullptr;
  uint64_t jobs = 0;
  uint64_t uploaded_bytes = 0;
  uint64_t downloaded_bytes = 0;
  bool computed = false;  // some steps only copy
  Timeline timeline{};
  double busy_seconds = 0;  // the part of the kernel's time that no earlier step had covered
  std::vector<std::pair<ClientId, double>> shares;  // whose work it was; they add up to 1
};

// Hears what the engine does. Workers call it concurrently, with no lock held.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void OnStep(const StepReport& /*report*/) {}
  // Called once. The engine has stopped every task and refuses new ones.
  virtual void OnDeviceLost(const absl::Status& /*cause*/,
                            const std::vector<const Kernel*>& /*in_flight*/) {}
};

}  // namespace warpcalc
