// The first 2^30 points of Sobol's sequence in 16 dimensions, with Owen's scrambling.
#pragma once

#include <cstdint>

#include "gpu/core/portable.h"

namespace warpcalc::pricing::paths {

inline constexpr int kDimensions = 16;

// Four neighbouring dimensions, which a card loads at once.
struct alignas(16) SobolQuad {
  uint32_t of[4];
};

// A point is the exclusive-or of an entry for each group of bits in its index. The entries have
// their bits reversed, so that a coordinate's first digit is the lowest bit.
struct SobolTable {
  static constexpr int kGroups = 5;
  static constexpr int kGroupBits = 6;
  static constexpr int kBits = kGroups * kGroupBits;

  SobolQuad of[kGroups][1 << kGroupBits][kDimensions / 4];
};

// The polynomials and first direction numbers are Joe and Kuo's (SIAM J. Sci. Comput. 30, 2008).
constexpr SobolTable MakeSobolTable() {
  struct Recipe {
    int degree;
    uint32_t inner_coefficients;
    uint32_t first[6];
  };
  constexpr Recipe kRecipes[kDimensions] = {{0, 0, {}},
                                            {1, 0, {1}},
                                            {2, 1, {1, 3}},
                                            {3, 1, {1, 3, 1}},
                                            {3, 2, {1, 1, 1}},
                                            {4, 1, {1, 1, 3, 3}},
                                            {4, 4, {1, 3, 5, 13}},
                                            {5, 2, {1, 1, 5, 5, 17}},
                                            {5, 4, {1, 1, 5, 5, 5}},
                                            {5, 7, {1, 1, 7, 11, 19}},
                                            {5, 11, {1, 1, 5, 1, 1}},
                                            {5, 13, {1, 1, 1, 3, 11}},
                                            {5, 14, {1, 3, 5, 5, 31}},
                                            {6, 1, {1, 3, 3, 9, 7, 49}},
                                            {6, 13, {1, 1, 1, 15, 21, 21}},
                                            {6, 16, {1, 3, 1, 13, 27, 49}}};
  SobolTable table{};
  for (int dimension = 0; dimension < kDimensions; ++dimension) {
    const Recipe& recipe = kRecipes[dimension];
    const int degree = recipe.degree;
    uint32_t directions[SobolTable::kBits] = {};
    for (int i = 0; i < SobolTable::kBits; ++i) {
      uint32_t& direction = directions[i];
      if (degree == 0) {
        direction = 1U << i;
      } else if (i < degree) {
        for (int bit = 0; bit <= i; ++bit) direction |= (recipe.first[i] >> bit & 1) << (i - bit);
      } else {
        direction = directions[i - degree] ^ directions[i - degree] << degree;
        for (int k = 1; k < degree; ++k)
          direction ^= (recipe.inner_coefficients >> (degree - 1 - k) & 1) * directions[i - k];
      }
      const auto entry = [&](int bits) -> uint32_t& {
        return table.of[i / SobolTable::kGroupBits][bits][dimension / 4].of[dimension % 4];
      };
      const int half = 1 << i % SobolTable::kGroupBits;
      for (int low = 0; low < half; ++low) entry(half + low) = entry(low) ^ direction;
    }
  }
  return table;
}

inline constexpr SobolTable kSobolTable = MakeSobolTable();
#ifdef __CUDACC__
static __device__ const SobolTable kSobolTableOnCard = kSobolTable;
#endif

WARPCALC_HD SobolQuad ReversedSobol(uint32_t point, int quad) {
#ifdef __CUDA_ARCH__
  const SobolTable& table = kSobolTableOnCard;
#else
  const SobolTable& table = kSobolTable;
#endif
  SobolQuad digits{};
  WARPCALC_UNROLL
  for (int group = 0; group < SobolTable::kGroups; ++group, point >>= SobolTable::kGroupBits) {
    const SobolQuad entry = table.of[group][point % (1 << SobolTable::kGroupBits)][quad];
    for (int i = 0; i < 4; ++i) digits.of[i] ^= entry.of[i];
  }
  return digits;
}

WARPCALC_HD uint32_t Reversed(uint32_t x) {
#ifdef __CUDA_ARCH__
  return __brev(x);
#else
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F);
  return __builtin_bswap32(x);
#endif
}

// Owen's scrambling flips each digit by a random function of those before it. On reversed digits,
// sums and products with constants do that, as in Laine and Karras's hash; the constants are
// Vegdahl's. A random `shift` alone makes the result exactly uniform.
struct alignas(8) Scramble {
  uint32_t shift;
  uint32_t factor;

  WARPCALC_HD uint32_t operator()(uint32_t reversed) const {
    uint32_t x = reversed ^ reversed * 0x3D20ADEA;
    x = (x + shift) * (factor | 1);
    x ^= x * 0x05526C56;
    x ^= x * 0x53A22864;
    return Reversed(x);
  }
};

}  // namespace warpcalc::pricing::paths
