#include "gpu/device/device_pool.h"

#include "gpu/core/error.h"

namespace warpcalc {

absl::StatusOr<std::unique_ptr<DevicePool>> DevicePool::Create(Device& device, uint64_t limit) {
  WARPCALC_RETURN_IF_ERROR(device.CreatePool(limit));
  return std::unique_ptr<DevicePool>(new DevicePool(device, limit));
}

absl::StatusOr<Lease<DevicePool>> DevicePool::Acquire(uint64_t bytes) {
  uint64_t used = in_use_;
  do {
    if (bytes > limit_ - used) return absl::ResourceExhaustedError("the device pool is full");
  } while (!in_use_.compare_exchange_weak(used, used + bytes));

  absl::StatusOr<std::byte*> memory = device_.Allocate(bytes);
  if (!memory.ok()) {
    in_use_ -= bytes;
    return memory.status();
  }
  return Lease<DevicePool>(*this, *memory, bytes);
}

void DevicePool::Release(std::byte* memory, uint64_t bytes) {
  device_.Free(memory, bytes);
  in_use_ -= bytes;
}

}  // namespace warpcalc
