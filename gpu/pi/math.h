// Which samples hit the quarter circle. Hits depend only on the seed and the sample's index.
#pragma once

#include <cstdint>

#include "gpu/core/philox.h"

namespace warpcalc::pi {

// A unit of work is a chunk: the samples whose indices agree above the low 16 bits.
inline constexpr uint64_t kChunkSamples = uint64_t{1} << 16;

// A piece's input. Its output is a uint64_t count of hits.
struct Samples {
  uint64_t seed;
  uint64_t first;
  uint64_t last;  // inclusive, so that a range can end at 2^64
};

// The part of a piece that lies in its `unit`-th chunk.
WARPCALC_HD Samples ChunkOf(const Samples& piece, uint64_t unit) {
  const uint64_t first = (piece.first / kChunkSamples + unit) * kChunkSamples;
  const uint64_t last = first + (kChunkSamples - 1);
  return {piece.seed, first > piece.first ? first : piece.first,
          last < piece.last ? last : piece.last};
}

// Samples 2n and 2n + 1 are words (0, 1) and (2, 3) of pair n.
WARPCALC_HD PhiloxBlock Pair(uint64_t seed, uint32_t n_low, uint32_t n_high) {
  return Philox({n_low, n_high, 0, 0}, seed);
}

// Whether the centre of cell (i, j) is inside the circle: i(i+1) + j(j+1) < 2^64.
WARPCALC_HD bool IsHit(uint32_t i, uint32_t j) {
  return uint64_t{i} * i + i <= ~(uint64_t{j} * j + j);
}

WARPCALC_HD bool IsHit(const Samples& samples, uint64_t index) {
  const uint64_t n = index / 2;
  const PhiloxBlock x =
      Pair(samples.seed, static_cast<uint32_t>(n), static_cast<uint32_t>(n >> 32));
  return index % 2 == 0 ? IsHit(x.w0, x.w1) : IsHit(x.w2, x.w3);
}

}  // namespace warpcalc::pi
