// The classes of rows too long for a warp.
#pragma once

#include <bit>

#include "gpu/bigint/rows.h"

namespace warpcalc::bigint {

// A width of 4 to 7 times a power of two, so that padding stays under a quarter.
struct HugeWidth {
  uint8_t code = 0;

  static HugeWidth For(int64_t bits) {
    HugeWidth width;
    while (32 * int64_t{width.words()} < bits) ++width.code;
    return width;
  }
  uint32_t words() const { return (16U + 4 * (code % 4)) << code / 4; }
};

struct HugeClass {
  Routine routine;
  bool flipped;
  HugeWidth first;  // in a division, of the quotient
  HugeWidth second;

  static HugeClass For(Routine routine, const Header& header) {
    int64_t first = header.bits[0];
    if (routine == Routine::kHugeDivide) first += 2 - int64_t{header.bits[1]};
    return {routine, header.flipped != 0, HugeWidth::For(first), HugeWidth::For(header.bits[1])};
  }
  uint32_t AsVariant() const { return std::bit_cast<uint32_t>(*this); }
  static HugeClass OfVariant(uint32_t variant) { return std::bit_cast<HugeClass>(variant); }
};

// Without the scratch, which the plan decides.
inline RowFormat FormatOf(const HugeClass& size) {
  const uint32_t first = size.first.words();
  const uint32_t second = size.second.words();
  if (size.routine == Routine::kHugeDivide) return {{first + second, second}, {first, second}};
  return {{first, second}, {first + (size.routine == Routine::kHugeAdd ? 2 : second)}};
}

}  // namespace warpcalc::bigint
