#pragma once

#include <cstdint>

#include "gpu/core/portable.h"
#include "gpu/core/warp.h"

namespace warpcalc {

// Adds one to the length of a kernel's queue, and returns what it was. On the CPU one core has the
// whole batch. A card's blocks must have one dimension.
WARPCALC_HD uint32_t TakePlace(uint32_t& length) {
#ifdef __CUDA_ARCH__
  // Lanes that join together add to the length once, as additions to one address take turns.
  const uint32_t lanes = __match_any_sync(__activemask(), reinterpret_cast<uint64_t>(&length));
  const int before = __popc(lanes & ((1U << threadIdx.x % kWarpSize) - 1));
  const uint32_t first = before == 0 ? atomicAdd(&length, __popc(lanes)) : 0;
  return __shfl_sync(lanes, first, __ffs(lanes) - 1) + before;
#else
  return length++;
#endif
}

}  // namespace warpcalc
