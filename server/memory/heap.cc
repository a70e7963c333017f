#include "server/memory/heap.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "gpu/core/sizes.h"

namespace warpcalc::server {

uint64_t ResidentBytes() {
  uint64_t pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  return resident_pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

void BoundFreedMemory(uint64_t budget) {
  mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<uint64_t>(budget / (128 * kMiB), 1, 32)));
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(std::min(budget / 512, 32 * kMiB)));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(std::min(budget / 64, 64 * kMiB)));
}

void ReleaseFreedMemory() { malloc_trim(0); }

}  // namespace warpcalc::server
