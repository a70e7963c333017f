// Bits of pi from far along, without those before them, by Bellard's formula of the
// Bailey-Borwein-Plouffe kind. It shares no arithmetic with the series, so it can check that.
//
//   64 pi = sum of (-1)^n / 2^(10 n) * (-32 / (4n + 1) - 1 / (4n + 3) + 256 / (10n + 1)
//                                       - 64 / (10n + 3) - 4 / (10n + 5) - 4 / (10n + 7) + 1 / (10n
//                                       + 9))
#pragma once

#include <cstdint>

#include "gpu/core/portable.h"

namespace warpcalc::pi_digits {

// A unit of the kernel is so many terms, and its output is their sum.
inline constexpr uint32_t kTermsPerUnit = 1024;

// The input of a piece.
struct BellardTerms {
  uint32_t place;  // the sum is for the 64 bits that end with this one after the point
  uint32_t first;
};

// Later terms are all zero. The moduli stay within 32 bits while `place` is below 2^32 - 2^16.
WARPCALC_HD uint32_t TermsUpTo(uint32_t place) { return (place + 2) / 10 + 1; }

// The low 64 bits of 2^exponent / m, rounded down, for an odd m. Less its remainder the power is a
// multiple of m, so the division is a product with m's inverse.
WARPCALC_HD uint64_t QuotientOfPower(int64_t exponent, uint32_t m) {
  if (exponent < 64) return exponent < 0 ? 0 : (uint64_t{1} << exponent) / m;
  uint32_t inverse = m;  // right to 3 bits, and each step doubles that
  for (int i = 0; i < 4; ++i) inverse *= 2 - m * inverse;

  // Montgomery's form of 2^(exponent - 32) is the remainder itself.
  const auto bits = static_cast<uint32_t>(exponent - 32);
  uint32_t bit = 1U << 31;
  while (bit > bits) bit /= 2;
  uint32_t power = (0 - m) % m;
  for (; bit != 0; bit /= 2) {
    const uint64_t square = uint64_t{power} * power;
    const auto high = static_cast<uint32_t>(square >> 32);
    const auto taken =
        static_cast<uint32_t>(uint64_t{static_cast<uint32_t>(square) * inverse} * m >> 32);
    power = high - taken + (high < taken ? m : 0);
    if ((bits & bit) != 0) power += power - (power >= m - power ? m : 0);
  }
  return (0 - uint64_t{power}) * (inverse * (2 - uint64_t{m} * inverse));
}

// Term n times 2^place, modulo 2^64. It errs by less than 5.
WARPCALC_HD uint64_t BellardTerm(uint32_t place, uint32_t n) {
  const int64_t e = int64_t{place} - 6 - 10 * int64_t{n};
  const uint64_t sum = QuotientOfPower(e + 8, 10 * n + 1) + QuotientOfPower(e, 10 * n + 9) -
                       QuotientOfPower(e + 5, 4 * n + 1) - QuotientOfPower(e, 4 * n + 3) -
                       QuotientOfPower(e + 6, 10 * n + 3) - QuotientOfPower(e + 2, 10 * n + 5) -
                       QuotientOfPower(e + 2, 10 * n + 7);
  return n % 2 == 0 ? sum : 0 - sum;
}

}  // namespace warpcalc::pi_digits
