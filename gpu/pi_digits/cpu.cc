#include "gpu/pi_digits/bellard.h"
#include "gpu/pi_digits/kernels.h"

namespace warpcalc::pi_digits {

void SumBellardOnCpu(const Batch& batch) {
  for (uint32_t index = 0; index < batch.piece_count; ++index) {
    const Piece& piece = batch.piece(index);
    const auto [place, first] = *batch.At<const BellardTerms>(piece.input);
    for (uint32_t i = 0; i < piece.units * kTermsPerUnit; ++i)
      batch.At<uint64_t>(piece.output)[i / kTermsPerUnit] += BellardTerm(place, first + i);
  }
}

}  // namespace warpcalc::pi_digits
