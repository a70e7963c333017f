#include "gpu/device/pinned_pool.h"

#include "gpu/core/sizes.h"

namespace warpcalc {

absl::StatusOr<std::unique_ptr<PinnedPool>> PinnedPool::Create(Device& device, uint64_t block_bytes,
                                                               uint32_t blocks) {
  block_bytes = RoundUp(block_bytes, kAlignment);
  absl::StatusOr<std::byte*> area = device.AllocatePinned(MultiplySizes(block_bytes, blocks));
  if (!area.ok()) return area.status();
  return std::unique_ptr<PinnedPool>(new PinnedPool(device, *area, block_bytes, blocks));
}

PinnedPool::PinnedPool(Device& device, std::byte* area, uint64_t block_bytes, uint32_t blocks)
    : device_(device), area_(area), block_bytes_(block_bytes), limit_(block_bytes * blocks) {
  for (uint32_t i = 0; i < blocks; ++i) free_blocks_.push_back(area + i * block_bytes);
}

absl::StatusOr<Lease<PinnedPool>> PinnedPool::Acquire(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes > block_bytes_ || free_blocks_.empty()) {
    return absl::ResourceExhaustedError("the pinned pool is full");
  }
  std::byte* block = free_blocks_.back();
  free_blocks_.pop_back();
  in_use_ += bytes;
  return Lease<PinnedPool>(*this, block, bytes);
}

uint64_t PinnedPool::in_use() const {
  const std::scoped_lock lock(mutex_);
  return in_use_;
}

void PinnedPool::Release(std::byte* block, uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  free_blocks_.push_back(block);
  in_use_ -= bytes;
}

}  // namespace warpcalc
