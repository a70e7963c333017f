// The classes of rows that a plan computes: those too long for a warp, and those of the routines
// that a warp does not have.
#pragma once

#include <bit>

#include "gpu/bigint/rows.h"

namespace warpcalc::bigint {

// A width of 4 to 7 times a power of two, so that padding stays under a quarter.
struct HugeWidth {
  uint8_t code = 0;

  static HugeWidth AtLeast(int64_t count) {
    HugeWidth width;
    while (width.count() < count) ++width.code;
    return width;
  }
  static HugeWidth OfWords(int64_t bits) { return AtLeast((bits + 31) / 32); }
  uint32_t count() const { return (16U + 4 * (code % 4)) << code / 4; }
};

// The widths count words, unless this says otherwise.
//
//   Routine            first                    second
//   kHugeDivide        the quotient             b
//   kHugeModMultiply   the longer factor        m
//   kHugeModPower      the exponent, in bits    m
//   kExactPower        the base                 the result
//   kToDecimal, From   decimal limbs
//   the others         a                        b
struct HugeClass {
  Routine routine;
  bool flipped;
  HugeWidth first;
  HugeWidth second;

  static HugeClass For(Routine routine, const Header& header);
  uint32_t AsVariant() const { return std::bit_cast<uint32_t>(*this); }
  static HugeClass OfVariant(uint32_t variant) { return std::bit_cast<HugeClass>(variant); }
};

// Without the scratch, which the plan decides.
RowFormat FormatOf(const HugeClass& size);

// The rounds into which its plan is dealt.
uint32_t RoundsOf(const HugeClass& size);

// A guess at its plan's work that takes no time to make.
double WorkOf(const HugeClass& size);

}  // namespace warpcalc::bigint
