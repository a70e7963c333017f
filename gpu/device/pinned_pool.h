#pragma once

#include <mutex>
#include <vector>

#include "gpu/device/device.h"
#include "gpu/device/lease.h"

namespace warpcalc {

// Equal blocks of staging memory, cut from one area that is pinned at the start. Thread-safe.
class PinnedPool {
 public:
  static absl::StatusOr<std::unique_ptr<PinnedPool>> Create(Device& device, uint64_t block_bytes,
                                                            uint32_t blocks);
  PinnedPool(const PinnedPool&) = delete;
  PinnedPool& operator=(const PinnedPool&) = delete;
  ~PinnedPool() { device_.FreePinned(area_); }

  // RESOURCE_EXHAUSTED when `bytes` exceeds a block or every block is out.
  absl::StatusOr<Lease<PinnedPool>> Acquire(uint64_t bytes);

  uint64_t limit() const { return limit_; }
  uint64_t in_use() const;

 private:
  friend Lease<PinnedPool>;
  PinnedPool(Device& device, std::byte* area, uint64_t block_bytes, uint32_t blocks);
  void Release(std::byte* block, uint64_t bytes);

  Device& device_;
  std::byte* const area_;
  const uint64_t block_bytes_;
  const uint64_t limit_;

  mutable std::mutex mutex_;  // guards the members below
  std::vector<std::byte*> free_blocks_;
  uint64_t in_use_ = 0;
};

}  // namespace warpcalc
