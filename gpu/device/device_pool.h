#pragma once

#include <atomic>

#include "gpu/device/device.h"
#include "gpu/device/lease.h"

namespace warpcalc {

// A byte budget over the device's own pooled allocator. Thread-safe.
class DevicePool {
 public:
  static absl::StatusOr<std::unique_ptr<DevicePool>> Create(Device& device, uint64_t limit);

  // RESOURCE_EXHAUSTED when the budget or the device has too little left.
  absl::StatusOr<Lease<DevicePool>> Acquire(uint64_t bytes);

  uint64_t limit() const { return limit_; }
  uint64_t in_use() const { return in_use_; }

 private:
  friend Lease<DevicePool>;
  DevicePool(Device& device, uint64_t limit) : device_(device), limit_(limit) {}
  void Release(std::byte* memory, uint64_t bytes);

  Device& device_;
  const uint64_t limit_;
  std::atomic<uint64_t> in_use_ = 0;
};

}  // namespace warpcalc
