// The three prime fields of the number-theoretic transform.
//
// Each has 2^26-th roots of unity. The primes' product exceeds 2^90, and a column of a product of
// 2^25 words by 2^25 is below 2^89, so three residues determine it exactly.
#pragma once

#include <cstdint>

#include "gpu/core/portable.h"

namespace warpcalc::bigint {

inline constexpr int kFieldCount = 3;
inline constexpr int kMostOrder = 26;

// A factor is "scaled" if it stands multiplied by 2^32, which Multiply takes off again.
struct Modulus {
  uint32_t prime;    // below 2^31
  uint32_t inverse;  // modulo 2^32

  WARPCALC_HD static constexpr uint32_t Less(uint32_t a, uint32_t b) { return a < b ? a : b; }
  WARPCALC_HD constexpr uint32_t Add(uint32_t a, uint32_t b) const {
    return Less(a + b, a + b - prime);
  }
  WARPCALC_HD constexpr uint32_t Subtract(uint32_t a, uint32_t b) const {
    return Less(a - b, a - b + prime);
  }
  // `a` may be any word.
  WARPCALC_HD constexpr uint32_t Multiply(uint32_t a, uint32_t scaled) const {
    const uint64_t product = uint64_t{a} * scaled;
    const uint64_t multiple = uint64_t{static_cast<uint32_t>(product) * inverse} * prime;
    return Subtract(static_cast<uint32_t>(product >> 32), static_cast<uint32_t>(multiple >> 32));
  }
};

struct Field {
  static constexpr int kDigitBits = 9;
  static constexpr int kDigits = 3;

  Modulus modulus;
  uint32_t one;                      // scaled, like all that follow
  uint32_t undo[kMostOrder + 1];     // 2^32 / 2^order, which cancels a round trip and a Multiply
  uint32_t over_prime[kFieldCount];  // the inverses of the earlier fields' primes
  uint32_t roots[kDigits][1 << kDigitBits];

  // The twiddle of a block, at whatever level: each bit i of its index gives a 2^(i+2)-th root of
  // unity. So Root(2k) squared is Root(k).
  WARPCALC_HD uint32_t Root(uint32_t block) const {
    constexpr uint32_t kMask = (1 << kDigitBits) - 1;
    const uint32_t low =
        modulus.Multiply(roots[0][block & kMask], roots[1][block >> kDigitBits & kMask]);
    return modulus.Multiply(low, roots[2][block >> 2 * kDigitBits]);
  }
};

struct Fields {
  Field at[kFieldCount];
};

constexpr uint64_t PowerModulo(uint64_t base, uint64_t exponent, uint64_t modulus) {
  uint64_t power = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus) {
    if (exponent % 2 != 0) power = power * base % modulus;
  }
  return power;
}

constexpr Fields MakeFields() {
  // In rising order, each with a number that is not a square.
  constexpr uint32_t kPrimes[kFieldCount] = {(7 << 26) + 1, (27 << 26) + 1, (15 << 27) + 1};
  constexpr uint32_t kNonSquares[kFieldCount] = {3, 13, 31};
  Fields fields{};
  for (int f = 0; f < kFieldCount; ++f) {
    Field& field = fields.at[f];
    const uint32_t p = kPrimes[f];
    const auto scaled = [p](uint64_t x) { return static_cast<uint32_t>((x << 32) % p); };
    field.modulus = {p, 2 - p};  // since (p - 1)^2 is a multiple of 2^32
    field.one = scaled(1);
    for (int order = 0; order <= kMostOrder; ++order)
      field.undo[order] = scaled(scaled(p - ((p - 1) >> order)));
    for (int earlier = 0; earlier < f; ++earlier)
      field.over_prime[earlier] = scaled(PowerModulo(kPrimes[earlier], p - 2, p));

    for (auto& digit : field.roots) digit[0] = field.one;
    for (int bit = 0; bit + 2 <= kMostOrder; ++bit) {
      const uint32_t root = scaled(PowerModulo(kNonSquares[f], (p - 1) >> (bit + 2), p));
      uint32_t* const digit = field.roots[bit / Field::kDigitBits];
      const int half = 1 << bit % Field::kDigitBits;
      for (int i = 0; i < half; ++i) digit[half + i] = field.modulus.Multiply(digit[i], root);
    }
  }
  return fields;
}

}  // namespace warpcalc::bigint
