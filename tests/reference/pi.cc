#include "tests/reference/pi.h"

#include <array>

namespace warpcalc::reference {

namespace {

constexpr uint64_t kWord = uint64_t{1} << 32;

std::array<uint64_t, 4> Philox(std::array<uint64_t, 4> x, uint64_t seed) {
  for (uint64_t round = 0; round < 10; ++round) {
    const uint64_t left = x[0] * 0xD2511F53;
    const uint64_t right = x[2] * 0xCD9E8D57;
    x = {right / kWord ^ x[1] ^ (seed + round * 0x9E3779B9) % kWord, right % kWord,
         left / kWord ^ x[3] ^ (seed / kWord + round * 0xBB67AE85) % kWord, left % kWord};
  }
  return x;
}

int Hit(__uint128_t i, __uint128_t j) {
  return i * (i + 1) + j * (j + 1) < __uint128_t{1} << 64 ? 1 : 0;
}

}  // namespace

uint64_t CountHits(uint64_t seed, uint64_t first_sample, uint64_t samples) {
  uint64_t hits = 0;
  for (uint64_t n = first_sample; n != first_sample + samples; ++n) {
    const std::array<uint64_t, 4> x = Philox({n / 2 % kWord, n / 2 / kWord, 0, 0}, seed);
    hits += Hit(x[n % 2 * 2], x[n % 2 * 2 + 1]);
  }
  return hits;
}

uint64_t CountSobolHits(uint64_t seed, uint64_t first_sample, uint64_t samples) {
  std::array<std::array<std::array<uint64_t, 4>, 33>, 32> noise{};
  for (uint64_t i = 0; i < noise.size() * 33; ++i)
    noise[i / 33][i % 33] = Philox({i % 33, i / 33, 1, 0}, seed);
  uint64_t hits = 0;
  for (uint64_t n = first_sample; n != first_sample + samples; ++n) {
    std::array<uint64_t, 2> point = {0, 0};
    std::array<uint64_t, 2> direction = {uint64_t{1} << 63, uint64_t{1} << 63};
    for (uint64_t index = n / 32; index > 0; index /= 2) {
      if (index % 2 == 1) point = {point[0] ^ direction[0], point[1] ^ direction[1]};
      direction = {direction[0] / 2, direction[1] ^ direction[1] / 2};
    }
    std::array<uint64_t, 4> x = noise[n % 32][32];
    for (int axis = 0; axis < 2; ++axis) {
      for (int digit = 0; digit < 32; ++digit)
        x[axis] ^=
            (point[axis] >> (63 - digit) & 1) * ((noise[n % 32][digit][axis] | kWord / 2) >> digit);
    }
    hits += Hit(x[0], x[1]);
  }
  return hits;
}

}  // namespace warpcalc::reference
