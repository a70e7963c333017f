#include "tests/reference/pi.h"

#include <array>

namespace warpcalc::reference {

uint64_t CountHits(uint64_t seed, uint64_t first_sample, uint64_t samples) {
  constexpr uint64_t kWord = uint64_t{1} << 32;
  uint64_t hits = 0;
  for (uint64_t n = first_sample; n != first_sample + samples; ++n) {
    std::array<uint64_t, 4> x = {n / 2 % kWord, n / 2 / kWord, 0, 0};
    for (uint64_t round = 0; round < 10; ++round) {
      const uint64_t left = x[0] * 0xD2511F53;
      const uint64_t right = x[2] * 0xCD9E8D57;
      x = {right / kWord ^ x[1] ^ (seed + round * 0x9E3779B9) % kWord, right % kWord,
           left / kWord ^ x[3] ^ (seed / kWord + round * 0xBB67AE85) % kWord, left % kWord};
    }
    const __uint128_t i = x[n % 2 * 2];
    const __uint128_t j = x[n % 2 * 2 + 1];
    if (i * (i + 1) + j * (j + 1) < __uint128_t{1} << 64) ++hits;
  }
  return hits;
}

}  // namespace warpcalc::reference
