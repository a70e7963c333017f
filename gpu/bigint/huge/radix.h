// A thread's share of a decimal conversion. A decimal limb is a word with nine digits.
#pragma once

#include "gpu/bigint/huge/step.h"

namespace warpcalc::bigint {

inline constexpr uint32_t kLimbDigits = 9;
inline constexpr uint64_t kDecimalBase = 1'000'000'000;
inline constexpr uint64_t kWordBase = uint64_t{1} << 32;
inline constexpr uint32_t kMostLeafLimbs = 16;

// One thread converts a whole short number, by Horner's rule in the new base.
template <uint64_t kFrom, uint64_t kTo>
WARPCALC_HD void ChangeBase(const Step& step, const Item& item) {
  uint32_t limbs[kMostLeafLimbs] = {};
  WARPCALC_NO_UNROLL
  for (uint32_t end = step.x.size(); end > 0; --end) {
    uint64_t carry = step.x.Word(item, end - 1);
    WARPCALC_UNROLL
    for (uint32_t& limb : limbs) {
      const uint64_t sum = limb * kFrom + carry;
      limb = static_cast<uint32_t>(sum % kTo);
      carry = sum / kTo;
    }
  }
  WARPCALC_UNROLL
  for (uint32_t i = 0; i < kMostLeafLimbs; ++i) {
    if (i < step.out.count) step.out.Writable(item)[i] = limbs[i];
  }
}

// Four characters of the text.
WARPCALC_HD uint32_t SpeltWord(const Step& step, const Item& item, uint32_t index) {
  uint32_t word = 0;
  for (uint32_t i = 0; i < kWordBytes && kWordBytes * index + i < step.amount; ++i) {
    const uint32_t place = step.amount - 1 - (4 * index + i);
    uint32_t limb = step.x.Word(item, place / kLimbDigits);
    for (uint32_t below = place % kLimbDigits; below > 0; --below) limb /= 10;
    word |= ('0' + limb % 10) << 8 * i;
  }
  return word;
}

WARPCALC_HD uint32_t ParsedLimb(const Step& step, const Item& item, uint32_t index) {
  const uint32_t length = step.amount + (step.y.Word(item, 0) + 7) / 8;
  uint32_t limb = 0;
  for (uint32_t end = (index + 1) * kLimbDigits; end > index * kLimbDigits; --end) {
    if (end > length) continue;
    const uint32_t at = length - end;
    limb = 10 * limb + (step.x.Word(item, at / 4) >> at % 4 * 8 & 0xFF) - '0';
  }
  return limb;
}

}  // namespace warpcalc::bigint
