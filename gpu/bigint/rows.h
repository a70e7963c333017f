// How a row lies in device memory, as 32-bit words: a Header and up to three operands in, up to two
// results out. All are magnitudes, zero-padded to the widths of the row's class.
#pragma once

#include <cstdint>

#include "gpu/core/batch.h"

namespace warpcalc::bigint {

// What a kernel computes. Every modulus and divisor is positive.
enum class Routine : uint8_t {
  kAdd,          // (a, b) -> a + b; if flipped a - b, where a >= b
  kMultiply,     // (a, b) -> a * b
  kDivide,       // (a, b) -> quotient, remainder; if flipped, their magnitudes for floor(-a / b)
  kModMultiply,  // (a, b, m) -> a * b mod m; if flipped, -a * b mod m
  kPower,        // (a, m, e) -> a^e mod m, for odd m
  kFloatPower,   // the same, on the fp64 units
  kEvenPower,    // the same, for any m
  kGcd,          // (a, b) -> their greatest common divisor, where a > 0
  kInvert,       // (a, m) -> 1/a mod m, or 0 if there is none; if flipped, -1/a. One is odd
  kSieve,        // (n) -> a Verdict, by trial division
  kStrongTest,   // (n) -> a Verdict, to base 2, once the sieve has left it open
  kLucasTest,    // (n) -> a Verdict, once the strong test has left it open
  // The first five again, for numbers too long for a warp. The power takes any m.
  kHugeAdd,
  kHugeMultiply,
  kHugeDivide,
  kHugeModMultiply,
  kHugeModPower,
  // These are huge routines at any size.
  kSquareRoot,  // (a) -> its square root, rounded down, where a > 0
  kExactPower,  // (a, e) -> a^e, where e is at most the result's bits, which the header gives third
  kToDecimal,   // (a) -> text that fills the result, with leading zeros
  kFromDecimal,  // (text) -> its value
};

enum Verdict : uint8_t { kComposite, kPrime, kOpen };

struct alignas(16) Header {
  uint32_t flipped;
  uint32_t bits[3];  // of each operand; for a product, upper bounds will do
};
inline constexpr uint64_t kWordBytes = sizeof(uint32_t);
inline constexpr uint32_t kHeaderWords = sizeof(Header) / kWordBytes;

// Rows start on 16-byte boundaries.
WARPCALC_HD constexpr uint32_t AlignWords(uint32_t words) { return (words + 3) / 4 * 4; }

struct RowFormat {
  uint32_t operands[3] = {};
  uint32_t results[2] = {};
  uint32_t scratch = 0;

  // Where an operand starts in the input.
  WARPCALC_HD uint32_t Place(int index) const {
    return kHeaderWords + (index > 0 ? operands[0] : 0) + (index > 1 ? operands[1] : 0);
  }
  WARPCALC_HD uint32_t input() const { return AlignWords(Place(2) + operands[2]); }
  WARPCALC_HD uint32_t output() const { return AlignWords(results[0] + results[1]); }
};

struct RowMemory {
  const uint32_t* input;
  uint32_t* output;
  uint32_t* scratch;
  RowFormat format;

  WARPCALC_HD const Header& header() const { return *reinterpret_cast<const Header*>(input); }
  WARPCALC_HD bool flipped() const { return header().flipped != 0; }
  WARPCALC_HD int bits(int index) const { return static_cast<int>(header().bits[index]); }
  WARPCALC_HD const uint32_t* operand(int index) const { return input + format.Place(index); }
  WARPCALC_HD uint32_t* result(int index) const { return output + index * format.results[0]; }

  // 32 bits of an operand, from any bit on. Beyond either end it reads as zeros.
  WARPCALC_HD uint32_t BitsAt(int index, int bit) const {
    const auto word = [&](int i) -> uint64_t {
      return static_cast<uint32_t>(i) < format.operands[index] ? operand(index)[i] : 0;
    };
    return static_cast<uint32_t>((word((bit >> 5) + 1) << 32 | word(bit >> 5)) >> (bit & 31));
  }
};

WARPCALC_HD RowMemory RowOf(const Batch& batch, uint64_t unit, const RowFormat& format) {
  const Piece& piece = batch.PieceOf(unit);
  const uint64_t row = unit - piece.first_unit;
  return {batch.At<const uint32_t>(piece.input) + row * format.input(),
          batch.At<uint32_t>(piece.output) + row * format.output(),
          batch.At<uint32_t>(piece.scratch) + row * format.scratch, format};
}

// Rows of one class share a launch. A class is a kernel's variant, whose lowest byte is the
// routine.
WARPCALC_HD Routine RoutineOf(uint32_t variant) { return static_cast<Routine>(variant & 0xFF); }
WARPCALC_HD bool IsPower(Routine routine) {
  return routine >= Routine::kPower && routine <= Routine::kEvenPower;
}
inline bool IsHuge(Routine routine) { return routine >= Routine::kHugeAdd; }

}  // namespace warpcalc::bigint
