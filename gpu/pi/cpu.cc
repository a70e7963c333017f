#include "gpu/pi/kernels.h"
#include "gpu/pi/sobol.h"

namespace warpcalc::pi {
namespace {

WARPCALC_VECTORISED uint32_t CountPairs(uint64_t seed, uint64_t first_pair, uint32_t pairs) {
  const auto low = static_cast<uint32_t>(first_pair);
  const auto high = static_cast<uint32_t>(first_pair >> 32);
  uint32_t hits = 0;
  for (uint32_t k = 0; k < pairs; ++k) {
    const PhiloxBlock x = Pair(seed, low + k, high);
    hits += static_cast<uint32_t>(IsHit(x.w0, x.w1)) + static_cast<uint32_t>(IsHit(x.w2, x.w3));
  }
  return hits;
}

// Counts whole pairs, then takes off the samples that the chunk's ends leave out.
uint32_t CountChunk(const Samples& chunk) {
  uint32_t hits = CountPairs(chunk.seed, chunk.first / 2,
                             static_cast<uint32_t>(chunk.last / 2 - chunk.first / 2 + 1));
  if (chunk.first % 2 == 1 && IsHit(chunk, chunk.first - 1)) --hits;
  if (chunk.last % 2 == 0 && IsHit(chunk, chunk.last + 1)) --hits;
  return hits;
}

WARPCALC_VECTORISED uint32_t CountPoints(const Scramble& scramble, uint64_t first, uint64_t end) {
  return CountSobolHits(scramble, first, end);
}

}  // namespace

void CountSobolHitsOnCpu(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    const SobolChunk chunk(batch, unit);
    *chunk.hits += CountPoints(*chunk.scramble, chunk.first, chunk.end);
  }
}

void CountHitsOnCpu(const Batch& batch) {
  for (uint32_t i = 0; i < batch.piece_count; ++i) {
    const Piece& piece = batch.piece(i);
    for (uint64_t unit = 0; unit < piece.units; ++unit) {
      *batch.At<uint64_t>(piece.output) +=
          CountChunk(ChunkOf(*batch.At<const Samples>(piece.input), unit));
    }
  }
}

}  // namespace warpcalc::pi
