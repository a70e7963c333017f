// How rows lie in device memory, as 32-bit words. Operands are magnitudes, zero-padded to the width
// of their size class; signs travel in the header.
//
//              input                                  output
//   add        Header, a, b                           sum, SumTrailer
//   multiply   Header, a, b                           product (two widths)
//   power      Header, base, modulus, exponent        result
#pragma once

#include <cstdint>

#include "gpu/core/batch.h"

namespace warpcalc::bigint {

inline constexpr uint32_t kMaxBits = 16384;
inline constexpr int kMostLimbsPerLane = 16;

// Numbers of one size class share a launch. Each is held by `lanes` lanes of `limbs` limbs.
struct SizeClass {
  int limbs = 2;
  int lanes = 1;
  int exponent_words = 0;  // a power of two, for powers only

  WARPCALC_HD int width() const { return limbs * lanes; }
  uint32_t AsVariant() const { return limbs | lanes << 8 | exponent_words << 16; }
  WARPCALC_HD static SizeClass OfVariant(uint32_t variant) {
    return {static_cast<int>(variant & 0xFF), static_cast<int>(variant >> 8 & 0xFF),
            static_cast<int>(variant >> 16)};
  }
};

// The narrowest class for `words`. Few lanes with many limbs spend least on talking to each other,
// and four classes to each doubling keep the padding under a quarter.
inline SizeClass ClassFor(int words) {
  SizeClass size;
  while (size.lanes * kMostLimbsPerLane < words) size.lanes *= 2;
  while (size.width() < words) size.limbs += 2;
  return size;
}

struct alignas(16) Header {
  uint32_t signs_differ;   // add: the magnitudes are subtracted
  uint32_t negate;         // power: a negative base to an odd exponent
  uint32_t modulus_bits;   // power
  uint32_t exponent_bits;  // power
};
inline constexpr int kHeaderWords = sizeof(Header) / sizeof(uint32_t);

// Follows a sum's limbs, so that its carry reads as one more.
struct SumTrailer {
  uint32_t carry;
  uint32_t sign_flipped;  // |b| was the larger, so the sum has b's sign and not a's
  uint32_t padding[2];
};
inline constexpr int kTrailerWords = sizeof(SumTrailer) / sizeof(uint32_t);

enum class Routine : uint8_t { kAdd, kMultiply, kPower };

// A power takes its exponent this many bits at a time, from a table of small powers.
WARPCALC_HD int WindowBits(const SizeClass& size) {
  if (size.exponent_words <= 4) return 3;
  return size.exponent_words <= 16 ? 4 : 5;
}

struct RowWords {
  int input;
  int output;
  int scratch;
};

WARPCALC_HD RowWords WordsOf(Routine routine, const SizeClass& size) {
  const int width = size.width();
  const int input = kHeaderWords + 2 * width + size.exponent_words;
  if (routine == Routine::kAdd) return {input, width + kTrailerWords, 0};
  if (routine == Routine::kMultiply) return {input, 2 * width, 0};
  return {input, width, ((1 << WindowBits(size)) + 1) * width};  // the table and the running value
}

struct RowMemory {
  const uint32_t* input;
  uint32_t* output;
  uint32_t* scratch;

  WARPCALC_HD const Header& header() const { return *reinterpret_cast<const Header*>(input); }
  // Operands are numbered from 0, in the order of the table above.
  WARPCALC_HD const uint32_t* operand(int index, int width) const {
    return input + kHeaderWords + static_cast<int64_t>(index) * width;
  }
};

WARPCALC_HD RowMemory RowOf(const Batch& batch, uint64_t unit, const RowWords& words) {
  const Piece& piece = batch.PieceOf(unit);
  const uint64_t row = unit - piece.first_unit;
  return {batch.At<const uint32_t>(piece.input) + row * words.input,
          batch.At<uint32_t>(piece.output) + row * words.output,
          batch.At<uint32_t>(piece.scratch) + row * words.scratch};
}

}  // namespace warpcalc::bigint
