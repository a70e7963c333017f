// A thread's share of the steps that need no carries: it makes one word, or a seed of three.
#pragma once

#include <cmath>

#include "gpu/bigint/huge/step.h"

namespace warpcalc::bigint {

inline constexpr uint32_t kWordsPerGroup = 64;
inline constexpr uint64_t kCheckPrime = (uint64_t{1} << 32) - 5;

WARPCALC_HD uint32_t BitsFrom(const Number& x, const Item& item, int64_t bit) {
  const auto word = static_cast<uint32_t>(bit >> 5);
  const uint64_t pair = uint64_t{x.Word(item, word + 1)} << 32 | x.Word(item, word);
  return static_cast<uint32_t>(pair >> (bit & 31));
}

WARPCALC_HD uint32_t ShiftedWord(const Step& step, const Item& item, uint32_t index, bool up) {
  const int64_t distance = (step.amount - step.y.Word(item, 0)) >> step.level;
  return BitsFrom(step.x, item, 32 * int64_t{index} + (up ? -distance : distance));
}

WARPCALC_HD uint32_t WordOfSequence(const Step& step, const Item& item, uint32_t index) {
  const uint64_t value = step.value + step.increment * item.index;
  return index < 2 ? static_cast<uint32_t>(value >> 32 * index) : 0;
}

WARPCALC_HD uint32_t SelectedWord(const Step& step, const Item& item, uint32_t index) {
  const uint32_t entry = BitsFrom(step.y, item, step.amount) % (1U << step.levels);
  return step.x.Word(item, entry * step.out.count + index);
}

WARPCALC_HD uint32_t LengthOfGroup(const Step& step, const Item& item, uint32_t group) {
  for (uint32_t end = (group + 1) * kWordsPerGroup; end > group * kWordsPerGroup; --end) {
    uint32_t word = step.x.Word(item, end - 1);
    if (word == 0) continue;
    if (step.level > 0) return word;
    uint32_t bits = 32 * (end - 1);
    for (; word != 0; word /= 2) ++bits;
    return bits;
  }
  return 0;
}

WARPCALC_HD uint32_t ResidueOfGroup(const Step& step, const Item& item, uint32_t group) {
  uint64_t residue = 0;
  for (uint32_t end = (group + 1) * kWordsPerGroup; end > group * kWordsPerGroup; --end)
    residue = (residue * step.value + step.x.Word(item, end - 1)) % kCheckPrime;
  return static_cast<uint32_t>(residue);
}

// Reads x as a fraction, and gives two words after the point. Both seeds are too small: the
// reciprocal by less than 9 in the last place, and the inverse root by less than 2^15.
template <StepKind kKind>
WARPCALC_HD void Seed(const Step& step, const Item& item) {
  const uint32_t top = step.x.size() - 1;
  const uint64_t leading = uint64_t{step.x.Word(item, top)} << 32 | step.x.Word(item, top - 1);
  __uint128_t seed = 0;
  if constexpr (kKind == StepKind::kReciprocalSeed) {
    seed = ~__uint128_t{0} / (__uint128_t{leading} + 1);
  } else {
    // Three roundings err by less than 4 in the last of these 52 bits.
    const auto root = static_cast<uint64_t>(0x1p84 / std::sqrt(static_cast<double>(leading)));
    seed = __uint128_t{root - 4} << 12;
  }
  for (int i = 0; i < 3; ++i) step.out.Writable(item)[i] = static_cast<uint32_t>(seed >> 32 * i);
}

}  // namespace warpcalc::bigint
