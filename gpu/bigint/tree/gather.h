// Makes rows of two operands out of numbers that earlier jobs of a chain have left on the device.
// A unit's input is two Sources, and its output is the input of a row of the variant's class.
#pragma once

#include "gpu/bigint/rows.h"

namespace warpcalc::bigint {

// A positive number. If it has one bit then it is 1, and needs no place.
struct Source {
  uint64_t offset = 0;  // in the kept bytes
  uint32_t bits = 1;    // at most
};

// `index` counts the words of all the batch's rows.
WARPCALC_HD void GatherWord(const Batch& batch, const RowFormat& format, uint64_t index) {
  const Piece& piece = batch.piece(0);  // a chain shares no launch
  const uint64_t row = index / format.input();
  const auto word = static_cast<uint32_t>(index - row * format.input());
  const Source* const sources = batch.At<const Source>(piece.input) + 2 * row;
  uint32_t* const output = batch.At<uint32_t>(piece.output) + index;
  if (word == 0) *reinterpret_cast<Header*>(output) = {0, {sources[0].bits, sources[1].bits, 0}};
  if (word < kHeaderWords) return;

  const int operand = word < format.Place(1) ? 0 : 1;
  const Source& source = sources[operand];
  const uint32_t limb = word - format.Place(operand);
  if (limb > (source.bits - 1) / 32) return;
  *output = source.bits == 1 ? 1 : batch.At<const uint32_t>(batch.kept + source.offset)[limb];
}

}  // namespace warpcalc::bigint
