// What a kernel sees of a slice: one allocation holding pieces of one or more jobs.
//
//   | piece table | inputs | outputs | scratch | what a chain keeps |
//
// Every piece's input, output and scratch starts on a kAlignment boundary, unless its job has
// placed it among the kept bytes. Outputs and scratch are zero before the first round, and scratch
// keeps its contents between rounds.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/core/portable.h"

namespace warpcalc {

inline constexpr uint64_t kAlignment = 128;

struct Piece {
  uint64_t first_unit;  // counted over the whole batch
  uint64_t units;
  uint64_t input;  // byte offsets into the batch's memory
  uint64_t output;
  uint64_t scratch;
};

struct Batch {
  std::byte* memory = nullptr;
  uint64_t units = 0;
  uint32_t piece_count = 0;
  uint32_t variant = 0;
  uint32_t first_round = 0;  // this launch runs rounds [first_round, end_round)
  uint32_t end_round = 1;
  uint64_t kept = 0;                  // in a chain, the offset of the kept bytes
  const void* launch_data = nullptr;  // the job's, in the host's memory

  template <class T>
  WARPCALC_HD T* At(uint64_t offset) const {
    return reinterpret_cast<T*>(memory + offset);
  }

  WARPCALC_HD const Piece& piece(uint32_t index) const { return At<const Piece>(0)[index]; }

  WARPCALC_HD const Piece& PieceOf(uint64_t unit) const {
    uint32_t low = 0;
    uint32_t high = piece_count;
    while (high - low > 1) {
      const uint32_t middle = (low + high) / 2;
      if (piece(middle).first_unit <= unit) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return piece(low);
  }
};

}  // namespace warpcalc
