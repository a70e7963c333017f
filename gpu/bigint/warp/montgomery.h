// Montgomery's product on the integer multiplier, for an odd modulus m. R is 2 to the width.
#pragma once

#include "gpu/bigint/warp/group.h"
#include "gpu/bigint/warp/product.h"

namespace warpcalc::bigint {

// -1/m modulo the word's range. Each of Newton's steps doubles the 3 bits that are right at first.
template <class Word>
WARPCALC_HD Word NegatedInverse(Word m) {
  Word inverse = m;
  for (int bits = 3; bits < 8 * static_cast<int>(sizeof m); bits *= 2) inverse *= 2 - m * inverse;
  return 0 - inverse;
}

template <int L, class Lanes>
class Montgomery {
 public:
  WARPCALC_HD Montgomery(const Lanes& lanes, const Limbs<L>& modulus)
      : lanes_(lanes), modulus_(modulus), inverse_(NegatedInverse(lanes.Read(modulus.at[0], 0))) {}

  WARPCALC_HD const Limbs<L>& modulus() const { return modulus_; }

  // a * b / R modulo m. It is below R, and below 2m if either factor is below m.
  WARPCALC_HD Limbs<L> Multiply(const Limbs<L>& a, const Limbs<L>& b) const {
    ProductSum<L> sum;
    WARPCALC_NO_UNROLL
    for (int lane = 0; lane < lanes_.size; ++lane) {
      WARPCALC_UNROLL
      for (int i = 0; i < L; ++i) {
        sum.template Add<true>(a, lanes_.Read(b.at[i], lane));
        sum.template Add<false>(modulus_, lanes_.Read(sum.lowest() * inverse_, 0));
        // The bottom lane's lowest limb is now zero, which is what the top lane should take in.
        sum.Shift(lanes_.Read(sum.lowest(), lanes_.rank + 1));
      }
    }
    Limbs<L> x;
    const bool too_large = sum.Finish(lanes_, x) != 0;
    if (lanes_.AnyInWarp(too_large)) Subtract(lanes_, x, Select(too_large, modulus_, Limbs<L>{}));
    return x;
  }

 private:
  Lanes lanes_;
  Limbs<L> modulus_;
  uint32_t inverse_;
};

// x = x + y modulo m, for both below m.
template <class Lanes, int L>
WARPCALC_HD void AddModulo(const Lanes& lanes, Limbs<L>& x, const Limbs<L> y, const Limbs<L>& m) {
  const bool carry = Add(lanes, x, y) != 0;
  SubtractIfReached(lanes, x, m, carry);
}

}  // namespace warpcalc::bigint
