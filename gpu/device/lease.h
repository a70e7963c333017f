#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace warpcalc {

// Move-only ownership of memory from a pool, which must outlive it. Destroying a lease lets
// another client's slice use the memory, so wait for the work queued on it first.
template <class Pool>
class Lease {
 public:
  Lease() = default;
  Lease(Lease&& other) noexcept { Swap(other); }
  Lease& operator=(Lease other) noexcept {
    Swap(other);
    return *this;
  }
  ~Lease() {
    if (pool_ != nullptr) pool_->Release(data_, size_);
  }

  std::byte* data() const { return data_; }
  uint64_t size() const { return size_; }

 private:
  friend Pool;
  Lease(Pool& pool, std::byte* data, uint64_t size) : pool_(&pool), data_(data), size_(size) {}

  void Swap(Lease& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  Pool* pool_ = nullptr;
  std::byte* data_ = nullptr;
  uint64_t size_ = 0;
};

}  // namespace warpcalc
