// The rings of power.h that use the integer multiplier.
//
// Both work modulo m shifted up to fill the width, a multiple of m for which reducing takes one
// subtraction. So a base needs no reduction, and m may be far shorter than its class.
#pragma once

#include "gpu/bigint/warp/divide.h"
#include "gpu/bigint/warp/montgomery.h"

namespace warpcalc::bigint {

template <int L, class Lanes>
class MontgomeryRing {
 public:
  using Value = Limbs<L>;

  WARPCALC_HD explicit MontgomeryRing(const Group<L, Lanes>& group)
      : group_(group), montgomery_(group.lanes, group.Operand(1)) {}

  WARPCALC_HD Value Base() const { return group_.Operand(0); }

  // 2^L.
  WARPCALC_HD Value Seed(Value& one) const {
    const Value filled =
        RotatedDown(group_.lanes, montgomery_.modulus(), group_.row.bits(1) - group_.size.bits());
    one = {};
    Subtract(group_.lanes, one, filled);
    Value x = one;
    WARPCALC_NO_UNROLL
    for (int i = 0; i < L; ++i) AddModulo(group_.lanes, x, x, filled);
    return x;
  }

  WARPCALC_HD Value Multiply(const Value& a, const Value& b) const {
    return montgomery_.Multiply(a, b);
  }

  WARPCALC_HD void SetResult(Value x, bool wanted) const {
    SubtractIfReached(group_.lanes, x, montgomery_.modulus());
    group_.SetResult(0, x, wanted);
  }

 private:
  const Group<L, Lanes>& group_;
  Montgomery<L, Lanes> montgomery_;
};

// Barrett's reduction takes any modulus, at three products to Montgomery's two. Values are plain.
template <int L, class Lanes>
class BarrettRing {
 public:
  using Value = Limbs<L>;

  WARPCALC_HD explicit BarrettRing(const Group<L, Lanes>& group)
      : group_(group),
        modulus_(group.lanes, group.Operand(1), group.row.bits(1)),
        reciprocal_(
            modulus_.DivideWide({Complement(Value{}), Complement(modulus_.filled())}).quotient) {}

  WARPCALC_HD Value Base() const { return group_.Operand(0); }
  WARPCALC_HD Value Seed(Value& one) const { return one = FromWord<L>(group_.lanes, 1); }

  // The estimated quotient is at most three too small.
  WARPCALC_HD Value Multiply(const Value& a, const Value& b) const {
    const Lanes& lanes = group_.lanes;
    Wide<L> x = bigint::Multiply(lanes, a, b);
    Value quotient = bigint::Multiply(lanes, x.high, reciprocal_, [](int, const Value&) {});
    Add(lanes, quotient, x.high);
    const Wide<L> taken = bigint::Multiply(lanes, quotient, modulus_.filled());
    uint32_t top = lanes.Read(x.high.at[0] - taken.high.at[0], 0);
    if (!Subtract(lanes, x.low, taken.low)) --top;
    WARPCALC_NO_UNROLL
    for (int i = 0; i < 3; ++i) {
      Value less = x.low;
      const bool reached = Subtract(lanes, less, modulus_.filled());
      x.low = Select(reached || top > 0, less, x.low);
      if (!reached && top > 0) --top;
    }
    return x.low;
  }

  WARPCALC_HD void SetResult(const Value& x, bool wanted) const {
    group_.SetResult(0, modulus_.Divide(x).remainder, wanted);
  }

 private:
  const Group<L, Lanes>& group_;
  Divisor<L, Lanes> modulus_;
  Value reciprocal_;  // (R^2 - 1) / modulus - R
};

}  // namespace warpcalc::bigint
