// How a tile learns the total of the tiles before it, in the same pass that scans them.
//
// Each tile publishes its own total as soon as it has it, and later its prefix through itself. A
// tile finds the nearest prefix behind it and takes in the totals from there, left to right. Any
// prefix was made the same way, so the result does not depend on which was ready.
#pragma once

#include <type_traits>

#include "gpu/core/warp.h"
#include "gpu/scan/compensated.h"
#include "gpu/scan/kernels.h"

namespace warpcalc::scan {

enum class Stage : uint32_t { kEmpty, kTotal, kPrefix };

// Only 8-byte accesses are atomic on every card, so each 32 bits of the total carry the stage.
template <class Total>
struct TileState {
  static constexpr int kWords = kTileStateBytes<Total> / sizeof(uint64_t);
  uint64_t words[kWords];

  __device__ Stage stage() const {
    bool agree = true;
#pragma unroll
    for (int i = 1; i < kWords; ++i) agree &= words[i] >> 32 == words[0] >> 32;
    return agree ? static_cast<Stage>(words[0] >> 32) : Stage::kEmpty;
  }

  __device__ Total total() const {
    AnyTotal any = {};
#pragma unroll
    for (int i = 0; i < kWords; i += 2)
      any.words[i / 2] = words[i + 1] << 32 | (words[i] & 0xFFFFFFFF);
    return any.As<Total>();
  }
};

// The states of a piece's tiles. Each 16 bytes of a state lie in an array of their own, so that a
// warp's loads for neighbouring tiles are coalesced.
template <class Total>
class TileStates {
 public:
  __device__ TileStates(uint64_t* words, uint64_t tiles) : words_(words), tiles_(tiles) {}

  __device__ void Publish(int tile, Stage stage, const Total& total) const {
    const uint64_t tag = static_cast<uint64_t>(stage) << 32;
    const AnyTotal any = AnyTotal::Of(total);
#pragma unroll
    for (int i = 0; i < TileState<Total>::kWords; i += 2) {
      asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(Word(tile, i)),
                   "l"(tag | (any.words[i / 2] & 0xFFFFFFFF)), "l"(tag | any.words[i / 2] >> 32)
                   : "memory");
    }
  }

  // A tile before the first is empty.
  __device__ TileState<Total> Read(int tile) const {
    TileState<Total> state = {};
#pragma unroll
    for (int i = 0; i < TileState<Total>::kWords && tile >= 0; i += 2) {
      asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(state.words[i]), "=l"(state.words[i + 1])
                   : "l"(Word(tile, i))
                   : "memory");
    }
    return state;
  }

 private:
  // `i` is even.
  __device__ uint64_t* Word(int tile, int i) const { return words_ + i * tiles_ + 2 * tile; }

  uint64_t* words_;
  uint64_t tiles_;
};

// H200, 2^28 floats: 0.62 ms with two, 0.65 ms with four and 0.67 ms with eight. Compensated
// sums take twice as long to combine, and make up for it with fewer round trips to memory.
// H100, 2^27 doubles: 0.97 ms with two, 0.90 ms with three or four, and 1.00 ms with six.
template <class Total>
inline constexpr int kLoadsPerLane = std::is_same_v<Total, Compensated> ? 3 : 2;
inline constexpr int kNanosecondsBetweenPolls = 200;

// Copies the window behind `tile` to `window`, nearest first. Returns where its first prefix is, or
// -1 if there is none or a total before it is missing.
template <class Total>
__device__ int ReadWindow(const TileStates<Total>& states, int tile, Total* window) {
  const int lane = threadIdx.x;
  TileState<Total> seen[kLoadsPerLane<Total>];
#pragma unroll
  for (int k = 0; k < kLoadsPerLane<Total>; ++k)
    seen[k] = states.Read(tile - 1 - k * kWarpSize - lane);
#pragma unroll
  for (int k = 0; k < kLoadsPerLane<Total>; ++k) {
    window[k * kWarpSize + lane] = seen[k].total();
    const uint32_t prefixes = __ballot_sync(kWholeWarp, seen[k].stage() == Stage::kPrefix);
    const int first = __ffs(__ballot_sync(kWholeWarp, seen[k].stage() != Stage::kTotal)) - 1;
    if (first >= 0) return (prefixes >> first & 1) != 0 ? k * kWarpSize + first : -1;
  }
  return -1;
}

// Called by a block's first warp. It ends because tiles start in order and tile 0 publishes a
// prefix without waiting.
template <class Op>
__device__ typename Op::Total LookBack(const TileStates<typename Op::Total>& states, int tile) {
  using Total = typename Op::Total;
  __shared__ Total window[kLoadsPerLane<Total> * kWarpSize];

  int nearest = 0;
  while ((nearest = ReadWindow(states, tile, window)) < 0) __nanosleep(kNanosecondsBetweenPolls);
  __syncwarp();  // every lane reads the whole window

  Total prefix = window[nearest];
#pragma unroll 8
  for (int i = nearest - 1; i >= 0; --i) prefix = Op::Combine(prefix, window[i]);
  return prefix;
}

}  // namespace warpcalc::scan
