#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace warpcalc::client {

// Makes room for results, in huge pages if the system has them, as NumPy does. With small pages,
// the faults for a gigabyte take one thread half a second.
template <class T>
void ReserveResults(std::vector<T>& results, size_t count) {
  constexpr size_t kHugePage = size_t{2} << 20;
  results.reserve(count);
  const size_t bytes = count * sizeof(T);
  if (bytes < 2 * kHugePage) return;
  char* const start = reinterpret_cast<char*>(results.data());
  const size_t skipped = -reinterpret_cast<uintptr_t>(start) % kHugePage;
  madvise(start + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace warpcalc::client
