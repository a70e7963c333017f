#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace warpcalc {

// Move-only ownership of memory from a pool, which must outlive it. Destroying a lease lets
// another client's slice use the memory, so wait for the work queued on it first.
template <class Pool>
struct ReturnToPool {
  Pool* pool = nullptr;
  uint64_t bytes = 0;
  void operator()(std::byte* memory) const { pool->Release(memory, bytes); }
};

template <class Pool>
using Lease = std::unique_ptr<std::byte, ReturnToPool<Pool>>;

}  // namespace warpcalc
