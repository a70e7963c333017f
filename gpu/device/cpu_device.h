#pragma once

#include <atomic>

#include "gpu/device/device.h"

namespace warpcalc {

// The host as a Device. A stream runs each call at once, on the caller's thread.
class CpuDevice : public Device {
 public:
  CpuDevice();

  const DeviceInfo& info() const override { return info_; }
  DeviceMemory memory() const override;
  absl::StatusOr<std::unique_ptr<Stream>> NewStream(Priority priority) override;
  absl::Status CreatePool(uint64_t bytes) override;
  absl::StatusOr<std::byte*> Allocate(uint64_t bytes) override;
  void Free(std::byte* memory, uint64_t bytes) override;
  absl::StatusOr<std::byte*> AllocatePinned(uint64_t bytes) override;
  void FreePinned(std::byte* memory) override;

 private:
  DeviceInfo info_;
  std::atomic<uint64_t> allocated_ = 0;
};

}  // namespace warpcalc
