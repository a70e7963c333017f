// Points of the two-dimensional Sobol sequence, to 32 bits, in independently scrambled replicates.
//
// Sample n is point n / 32 of replicate n % 32. A point is the exclusive-or of the replicate's
// shift and of its direction for each set bit of the point's index.
#pragma once

#include "gpu/core/batch.h"
#include "gpu/pi/math.h"

namespace warpcalc::pi {

inline constexpr uint32_t kReplicates = 32;

struct alignas(8) Point {
  uint32_t x;
  uint32_t y;

  WARPCALC_HD Point operator^(const Point& other) const { return {x ^ other.x, y ^ other.y}; }
};

struct Scramble {
  Point shift;
  Point directions[64];

  WARPCALC_HD Point Offset(uint64_t index) const {
    Point point = {0, 0};
    for (int bit = 0; index != 0; ++bit, index /= 2) {
      if (index % 2 != 0) point = point ^ directions[bit];
    }
    return point;
  }
};

// The hits among points [first, end). Aligned groups of 16 share their offsets from the first.
WARPCALC_HD uint32_t CountSobolHits(const Scramble& scramble, uint64_t first, uint64_t end) {
  constexpr int kOrder = 4;
  constexpr uint32_t kGroup = 1 << kOrder;
  uint32_t hits = 0;
  while (first < end && (first % kGroup != 0 || end % kGroup != 0)) {
    const Point point = scramble.shift ^ scramble.Offset(first % kGroup != 0 ? first++ : --end);
    hits += IsHit(point.x, point.y) ? 1 : 0;
  }
  uint32_t xs[kGroup];
  uint32_t ys[kGroup];
  WARPCALC_UNROLL
  for (uint32_t i = 0; i < kGroup; ++i) {
    xs[i] = scramble.Offset(i).x;
    ys[i] = scramble.Offset(i).y;
  }
  Point base = scramble.shift ^ scramble.Offset(first);
  for (uint64_t group = first / kGroup; group < end / kGroup && first < end; ++group) {
    WARPCALC_UNROLL
    for (uint32_t i = 0; i < kGroup; ++i) hits += IsHit(base.x ^ xs[i], base.y ^ ys[i]) ? 1 : 0;
    int bit = kOrder;
    for (uint64_t changed = group ^ (group + 1); changed != 0; changed /= 2)
      base = base ^ scramble.directions[bit++];
  }
  return hits;
}

// The index of a replicate's first point at or after a sample.
WARPCALC_HD uint64_t PointFrom(uint64_t sample, uint32_t replicate) {
  return sample / kReplicates + (sample % kReplicates > replicate ? 1 : 0);
}
// And of its first point after one.
WARPCALC_HD uint64_t PointAfter(uint64_t sample, uint32_t replicate) {
  return sample / kReplicates + (sample % kReplicates >= replicate ? 1 : 0);
}

// A unit of work is the points of one replicate whose indices agree above the low 18 bits.
inline constexpr uint64_t kSobolChunkPoints = uint64_t{1} << 18;

// A piece's input. Its output is a uint64_t count of hits for each replicate.
struct SobolInput {
  Samples samples;
  uint64_t first_unit;  // counted from sample 0
  Scramble scrambles[kReplicates];
};

struct SobolChunk {
  const Scramble* scramble;
  uint64_t* hits;
  uint64_t first;
  uint64_t end;  // it may be before `first`

  WARPCALC_HD SobolChunk(const Batch& batch, uint64_t unit) {
    const Piece& piece = batch.PieceOf(unit);
    const SobolInput& input = *batch.At<const SobolInput>(piece.input);
    unit += input.first_unit - piece.first_unit;
    const auto replicate = static_cast<uint32_t>(unit % kReplicates);
    const uint64_t start = unit / kReplicates * kSobolChunkPoints;
    scramble = &input.scrambles[replicate];
    hits = batch.At<uint64_t>(piece.output) + replicate;
    first = PointFrom(input.samples.first, replicate);
    end = PointAfter(input.samples.last, replicate);
    if (first < start) first = start;
    if (end > start + kSobolChunkPoints) end = start + kSobolChunkPoints;
  }
};

}  // namespace warpcalc::pi
