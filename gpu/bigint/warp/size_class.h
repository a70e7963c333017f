// The classes of rows that fit a warp: their shapes, their memory and the lengths of their
// programs.
#pragma once

#include "gpu/bigint/rows.h"
#include "gpu/core/warp.h"

namespace warpcalc::bigint {

inline constexpr int kMostLimbsPerLane = 16;
inline constexpr uint32_t kMaxWarpBits = 32 * kMostLimbsPerLane * kWarpSize;

inline constexpr int kFloatLimbBits = 52;
// On an H200, modexp_2048 runs 11% faster with 20 limbs in 256 threads than with 10 in 384, and 40%
// faster than with 20 in 384, which spill.
inline constexpr int kMostFloatLimbsPerLane = 20;

// Each number is held by `lanes` lanes of `limbs` limbs.
struct SizeClass {
  Routine routine = Routine::kAdd;
  int limbs = 2;
  int lanes = 1;
  int exponent_order = 0;  // a power's exponent has 2^order words

  uint32_t AsVariant() const {
    return static_cast<uint32_t>(routine) | limbs << 8 | lanes << 16 | exponent_order << 24;
  }
  WARPCALC_HD static SizeClass OfVariant(uint32_t variant) {
    return {RoutineOf(variant), static_cast<int>(variant >> 8 & 0xFF),
            static_cast<int>(variant >> 16 & 0xFF), static_cast<int>(variant >> 24)};
  }

  WARPCALC_HD bool is_float() const { return routine == Routine::kFloatPower; }
  WARPCALC_HD int bits() const { return limbs * lanes * (is_float() ? kFloatLimbBits : 32); }
  // What one of a power's numbers takes in memory, in its ring's form.
  WARPCALC_HD uint32_t entry_words() const { return limbs * lanes * (is_float() ? 2 : 1); }
  // A power takes its exponent this many bits at a time, from a table of small powers.
  WARPCALC_HD int window() const { return exponent_order < 6 ? 2 + (exponent_order + 1) / 2 : 6; }
};

// The narrowest class for operands of `bits`. Few lanes with many limbs spend least on talking to
// each other, and four classes or more to each doubling keep the padding under a quarter.
inline SizeClass ClassFor(Routine routine, int bits, int exponent_bits = 0) {
  SizeClass size{routine};
  size.limbs = size.is_float() ? kMostFloatLimbsPerLane : kMostLimbsPerLane;
  if (size.is_float()) bits += 2;  // see FloatRing
  while (size.bits() < bits) size.lanes *= 2;
  size.limbs = 2;
  while (size.bits() < bits) size.limbs += 2;
  while (32 << size.exponent_order < exponent_bits) ++size.exponent_order;
  return size;
}

// The same width over more lanes, in which a lone number's products take less time. Its numbers lie
// in memory as before.
inline SizeClass Spread(SizeClass size) {
  const int multiple = size.is_float() ? 2 : 4;  // integer limbs stay in pairs
  while (size.limbs % multiple == 0 && size.limbs > 2 && size.lanes < kWarpSize) {
    size.limbs /= 2;
    size.lanes *= 2;
  }
  return size;
}

// What a lane keeps between launches, at most: so many numbers and a few words.
WARPCALC_HD constexpr uint32_t StateWords(Routine routine, int limbs) {
  const int numbers = routine == Routine::kInvert || routine == Routine::kLucasTest ? 4 : 2;
  return numbers * (AlignWords(limbs) + 4) + 4;
}

// One return with every element given: nvcc 13.0 can drop the zeros of arrays that several returns
// fill in part.
WARPCALC_HD RowFormat FormatOf(const SizeClass& size) {
  using enum Routine;
  const Routine routine = size.routine;
  const uint32_t width = (size.bits() + 63) / 64 * 2;
  const bool tests = routine >= kSieve;
  const uint32_t third = IsPower(routine)          ? 1U << size.exponent_order
                         : routine == kModMultiply ? width
                                                   : 0;
  const uint32_t result = tests                  ? 2
                          : routine == kAdd      ? width + 2
                          : routine == kMultiply ? 2 * width
                                                 : width;
  const bool pauses = routine >= kPower && routine != kSieve;
  const uint32_t state = pauses ? size.lanes * StateWords(routine, size.limbs) : 0;
  const uint32_t entry = IsPower(routine) ? size.entry_words() : 0;
  return {{width, tests ? 0 : width, third},
          {result, routine == kDivide ? width : 0},
          state + (entry << size.window())};
}

// The register file sets these: routines that hold more numbers at once get fewer threads.
WARPCALC_HD constexpr int ThreadsPerMultiprocessor(Routine routine) {
  switch (routine) {
    case Routine::kDivide:
    case Routine::kModMultiply:
    case Routine::kGcd:
    case Routine::kStrongTest:
      return 384;
    case Routine::kFloatPower:
    case Routine::kEvenPower:
    case Routine::kInvert:
    case Routine::kLucasTest:
      return 256;
    default:
      return 512;
  }
}

// The squarings that turn a ring's seed into the factor that brings a number into the ring.
WARPCALC_HD int SeedSquarings(const SizeClass& size) {
  if (size.routine == Routine::kEvenPower) return 0;
  const int seed_bits_per_limb = size.is_float() ? kFloatLimbBits / 2 : 1;
  int squarings = 0;
  for (int bits = seed_bits_per_limb * size.limbs; bits < size.bits(); bits *= 2) ++squarings;
  return squarings;
}

// A power is one product a round. First come the seed's squarings; then the table, from entry 1;
// then for each digit after the top one, `window` squarings and a product with an entry; and last a
// product with 1, to leave the ring.
struct PowerProgram {
  int window;
  int digits;
  int table_start;
  int digits_start;
  int rounds;

  WARPCALC_HD PowerProgram(const SizeClass& size, int exponent_bits)
      : window(size.window()),
        digits(exponent_bits == 0 ? 1 : (exponent_bits - 1) / window + 1),
        table_start(SeedSquarings(size)),
        digits_start(table_start + (1 << window) - 1),
        rounds(digits_start + (digits - 1) * (window + 1) + 1) {}
};

inline constexpr int kDivisionStepsPerRound = 30;

// The rounds of a row's program.
WARPCALC_HD int RoundsOf(const SizeClass& size, const Header& header) {
  const auto bits = [&](int index) { return static_cast<int>(header.bits[index]); };
  switch (size.routine) {
    case Routine::kPower:
    case Routine::kFloatPower:
    case Routine::kEvenPower:
      return PowerProgram(size, bits(2)).rounds;
    case Routine::kGcd:
    case Routine::kInvert:  // Bernstein and Yang's bound
      return (49 * (bits(0) > bits(1) ? bits(0) : bits(1)) + 80) / 17 / kDivisionStepsPerRound + 1;
    case Routine::kStrongTest:
      return bits(0) - 1;
    case Routine::kLucasTest:
      return bits(0);
    default:
      return 1;
  }
}

// The sieve tries the odd numbers below this.
WARPCALC_HD uint32_t SieveLimit(int bits) { return 64 + (bits < 2048 ? 2 * bits : 4096); }

}  // namespace warpcalc::bigint
