// The process's own memory.
#pragma once

#include <cstdint>

namespace warpcalc::server {

uint64_t ResidentBytes();

// The allocator keeps freed memory for each thread, which would add up to many times what is in
// use. This bounds what it keeps to a share of `budget`. Call it before any thread starts.
void BoundFreedMemory(uint64_t budget);

void ReleaseFreedMemory();

}  // namespace warpcalc::server
