// A piece's input is a TreeSettings and then a Put for each row. Its output is a price for each.
#pragma once

#include <cstdint>

#include "gpu/core/kernel.h"
#include "gpu/pricing/put.h"

namespace warpcalc::pricing {

struct alignas(16) TreeSettings {
  int32_t steps;
};

struct TreeRow {
  Put put;
  int steps;
  double* price;
};

WARPCALC_HD TreeRow RowOf(const Batch& batch, uint64_t unit) {
  const Piece& piece = batch.PieceOf(unit);
  const uint64_t row = unit - piece.first_unit;
  return {batch.At<const Put>(piece.input + sizeof(TreeSettings))[row],
          batch.At<const TreeSettings>(piece.input)->steps, batch.At<double>(piece.output) + row};
}

void PriceEuropeansOnCpu(const Batch& batch);
void PriceAmericansOnCpu(const Batch& batch);
void LaunchEuropeans(const Batch& batch, CudaStreamHandle stream);
void LaunchAmericans(const Batch& batch, CudaStreamHandle stream);

// Cost is in leaves.
inline constexpr Kernel kCrrEuropean{"price_crr_european", PriceEuropeansOnCpu, LaunchEuropeans,
                                     3e8, 3.5e9};
// Cost is in nodes of a full-width band. The variant is the band's capacity.
inline constexpr Kernel kCrrAmerican{"price_crr_american", PriceAmericansOnCpu, LaunchAmericans,
                                     4e9, 6e10};

}  // namespace warpcalc::pricing
