// Long division of numbers spread over lanes, a 32-bit digit at a time.
#pragma once

#include "gpu/bigint/warp/product.h"

namespace warpcalc::bigint {

template <int L>
struct Division {
  Limbs<L> quotient;
  Limbs<L> remainder;
};

template <int L, class Lanes>
class Divisor {
 public:
  // `value` has `bits` bits, at least one.
  WARPCALC_HD Divisor(const Lanes& lanes, const Limbs<L>& value, int bits)
      : lanes_(lanes),
        shift_(32 * L * lanes.size - bits),
        filled_(RotatedDown(lanes, value, -shift_)),
        reciprocal_(static_cast<uint64_t>((~__uint128_t{0} >> 1) /
                                          (Top(filled_, 1) << 32 | Top(filled_, 2)))) {}

  // The value shifted up until it fills the width, and by how much.
  WARPCALC_HD const Limbs<L>& filled() const { return filled_; }
  WARPCALC_HD int shift() const { return shift_; }

  // Divides by filled(), which x's high half must be less than.
  WARPCALC_HD Division<L> DivideWide(const Wide<L>& x) const { return Digits(x, L * lanes_.size); }

  // Divides by the value itself.
  WARPCALC_HD Division<L> Divide(const Limbs<L>& x) const {
    const int bits = 32 - shift_ % 32;
    Wide<L> shifted{{}, x};
    ShiftDown(lanes_, shifted.low, bits, lanes_.Read(x.at[0], 0));
    ShiftDown(lanes_, shifted.high, bits, 0);
    Division<L> division = Digits(shifted, shift_ / 32 + 1);
    division.remainder = RotatedDown(lanes_, division.remainder, shift_);
    return division;
  }

 private:
  WARPCALC_HD uint64_t Top(const Limbs<L>& x, int nth) const {
    return lanes_.Read(x.at[L - nth], lanes_.size - 1);
  }

  // If `wanted`, moves x up a limb and puts `word` at the bottom.
  WARPCALC_HD void Feed(Limbs<L>& x, uint32_t word, bool wanted) const {
    const uint32_t below = lanes_.Read(x.at[L - 1], lanes_.rank - 1);
    WARPCALC_UNROLL
    for (int i = L - 1; i > 0; --i) x.at[i] = wanted ? x.at[i - 1] : x.at[i];
    if (wanted) x.at[0] = lanes_.rank == 0 ? word : below;
  }

  // The dividend's limbs leave the top of the low half as the quotient's enter at its bottom.
  WARPCALC_HD Division<L> Digits(Wide<L> x, int count) const {
    WARPCALC_NO_UNROLL
    for (int place = 0; lanes_.AnyInWarp(place < count); ++place) {
      const bool active = place < count;
      // From 64 bits of each number. It is right, or about once in 2^28 it is one too large.
      const uint64_t leading = Top(x.high, 1) << 32 | Top(x.high, 2);
      const uint64_t estimate =
          (static_cast<uint64_t>(__uint128_t{leading} * reciprocal_ >> 64) + 4) >> 31;
      const auto digit = static_cast<uint32_t>(!active ? 0 : estimate - (estimate >> 32));

      Feed(x.high, static_cast<uint32_t>(Top(x.low, 1)), active);
      const uint32_t spill =
          AddMultiple(x.high, Complement(filled_), digit, lanes_.rank == 0 ? digit : 0);
      const uint32_t top = SettleSpills(lanes_, x.high, spill) - digit;
      const bool too_large = active && top + static_cast<uint32_t>(leading >> 32) != 0;
      if (lanes_.AnyInWarp(too_large)) Add(lanes_, x.high, Select(too_large, filled_, Limbs<L>{}));
      Feed(x.low, digit - (too_large ? 1 : 0), active);
    }
    return {x.low, x.high};
  }

  Lanes lanes_;
  int shift_;
  Limbs<L> filled_;
  uint64_t reciprocal_;  // 2^127 over its top 64 bits
};

}  // namespace warpcalc::bigint
