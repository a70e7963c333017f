#pragma once

#include <atomic>
#include <mutex>

#include "gpu/device/cpu_device.h"

namespace warpcalc::testing {

// Computes like the CPU but behaves like a card at its least forgiving: queued work runs only at
// Wait, new and freed memory is poisoned, writes past an allocation are caught, and any call can be
// made to fail.
class FakeDevice final : public CpuDevice {
 public:
  absl::StatusOr<std::unique_ptr<Stream>> NewStream(Priority priority) override;
  absl::StatusOr<std::byte*> Allocate(uint64_t bytes) override;
  void Free(std::byte* memory, uint64_t bytes) override;

  // The device call after the next `calls` fails. If that loses the device, so do all after it.
  void FailAfter(int64_t calls, absl::Status failure);
  // Counts one device call and gives its outcome.
  absl::Status Call();
  int64_t calls() const { return calls_; }
  int64_t allocations() const { return allocations_; }

 private:
  std::atomic<int64_t> calls_ = 0;
  std::atomic<int64_t> allocations_ = 0;
  std::mutex mutex_;  // guards the members below
  int64_t failing_call_ = -1;
  absl::Status failure_;
};

}  // namespace warpcalc::testing
