// Size arithmetic that cannot wrap. A result past 64 bits sticks at kTooLarge, which exceeds every
// limit, so one comparison at the end checks a whole expression.
#pragma once

#include <cstdint>

#include "gpu/core/portable.h"

namespace warpcalc {

inline constexpr uint64_t kKiB = 1024;
inline constexpr uint64_t kMiB = 1024 * kKiB;
inline constexpr uint64_t kGiB = 1024 * kMiB;
inline constexpr uint64_t kTooLarge = UINT64_MAX;

WARPCALC_HD constexpr uint64_t AddSizes(uint64_t a, uint64_t b) {
  return a > kTooLarge - b ? kTooLarge : a + b;
}

WARPCALC_HD constexpr uint64_t MultiplySizes(uint64_t a, uint64_t b) {
  return b != 0 && a > kTooLarge / b ? kTooLarge : a * b;
}

WARPCALC_HD constexpr uint64_t DivideRoundingUp(uint64_t a, uint64_t b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

WARPCALC_HD constexpr uint64_t RoundUp(uint64_t a, uint64_t multiple) {
  return MultiplySizes(DivideRoundingUp(a, multiple), multiple);
}

}  // namespace warpcalc
