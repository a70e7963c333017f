// How a tile learns the total of the tiles before it, in the same pass that scans them.
//
// Each tile publishes its own total as soon as it has it, and later its prefix through itself. A
// tile finds the nearest prefix behind it and takes in the totals from there, left to right. Any
// prefix was made the same way, so the result does not depend on which was ready.
#pragma once

#include "gpu/core/warp.h"
#include "gpu/scan/kernels.h"
#include "gpu/scan/math.h"

namespace warpcalc::scan {

enum class Stage : uint32_t { kEmpty, kTotal, kPrefix };

// Only 8-byte accesses are atomic on every card, so each half of the value carries the stage.
struct alignas(16) TileState {
  uint64_t low;
  uint64_t high;

  __device__ Stage stage() const {
    return low >> 32 == high >> 32 ? static_cast<Stage>(low >> 32) : Stage::kEmpty;
  }
  __device__ uint64_t bits() const { return high << 32 | (low & 0xFFFFFFFF); }
};
static_assert(sizeof(TileState) == kTileStateBytes);

__device__ inline void Publish(TileState* state, Stage stage, uint64_t bits) {
  const uint64_t tag = static_cast<uint64_t>(stage) << 32;
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(state),
               "l"(tag | (bits & 0xFFFFFFFF)), "l"(tag | bits >> 32)
               : "memory");
}

__device__ inline TileState Read(const TileState* states, int tile) {
  TileState state = {};
  if (tile >= 0) {
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(state.low), "=l"(state.high)
                 : "l"(states + tile)
                 : "memory");
  }
  return state;
}

// H200, 2^28 floats: 0.62 ms with two, 0.65 ms with four and 0.67 ms with eight.
inline constexpr int kLoadsPerLane = 2;
inline constexpr int kNanosecondsBetweenPolls = 200;
inline constexpr int kWindow = kLoadsPerLane * kWarpSize;

// Copies the window behind `tile` to `window`, nearest first. Returns where its first prefix is, or
// -1 if there is none or a total before it is missing.
template <class Total>
__device__ int ReadWindow(const TileState* states, int tile, Total* window) {
  const int lane = threadIdx.x;
  TileState seen[kLoadsPerLane];
#pragma unroll
  for (int k = 0; k < kLoadsPerLane; ++k) seen[k] = Read(states, tile - 1 - k * kWarpSize - lane);
#pragma unroll
  for (int k = 0; k < kLoadsPerLane; ++k) {
    window[k * kWarpSize + lane] = FromBits<Total>(seen[k].bits());
    const uint32_t prefixes = __ballot_sync(kWholeWarp, seen[k].stage() == Stage::kPrefix);
    const int first = __ffs(__ballot_sync(kWholeWarp, seen[k].stage() != Stage::kTotal)) - 1;
    if (first >= 0) return (prefixes >> first & 1) != 0 ? k * kWarpSize + first : -1;
  }
  return -1;
}

// Called by a block's first warp. It ends because tiles start in order and tile 0 publishes a
// prefix without waiting.
template <class Op>
__device__ typename Op::Total LookBack(const TileState* states, int tile) {
  using Total = typename Op::Total;
  __shared__ Total window[kWindow];

  int nearest = 0;
  while ((nearest = ReadWindow(states, tile, window)) < 0) __nanosleep(kNanosecondsBetweenPolls);
  __syncwarp();  // every lane reads the whole window

  Total prefix = window[nearest];
#pragma unroll 8
  for (int i = nearest - 1; i >= 0; --i) prefix = Op::Combine(prefix, window[i]);
  return prefix;
}

}  // namespace warpcalc::scan
