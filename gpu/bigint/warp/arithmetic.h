// The routines that finish in one launch.
#pragma once

#include "gpu/bigint/warp/divide.h"
#include "gpu/bigint/warp/group.h"

namespace warpcalc::bigint {

template <int L, class Lanes>
WARPCALC_HD void AddRow(const Group<L, Lanes>& group) {
  const bool subtract = group.row.flipped();
  Limbs<L> x = group.Operand(0);
  const Limbs<L> b = group.Operand(1);
  const uint32_t carry = Add(group.lanes, x, Select(subtract, Complement(b), b), subtract ? 1 : 0);
  group.SetResult(0, x);
  if (group.live && group.lanes.rank == 0)
    group.row.output[L * group.lanes.size] = subtract ? 0 : carry;
}

template <int L, class Lanes>
WARPCALC_HD void MultiplyRow(const Group<L, Lanes>& group) {
  const Lanes& lanes = group.lanes;
  uint32_t* const output = group.row.output;
  const Limbs<L> high =
      Multiply(lanes, group.Operand(0), group.Operand(1), [&](int lane, const Limbs<L>& share) {
        if (group.live && lanes.rank == lanes.size - 1) StoreLimbs(output + lane * L, share);
      });
  if (group.live) StoreLimbs(output + (lanes.size + lanes.rank) * L, high);
}

template <int L, class Lanes>
WARPCALC_HD void DivideRow(const Group<L, Lanes>& group) {
  const Lanes& lanes = group.lanes;
  Division<L> x = Divisor(lanes, group.Operand(1), group.row.bits(1)).Divide(group.Operand(0));
  const bool rounds_away = NegateModulo(lanes, group.row.flipped(), x.remainder, group.Operand(1));
  SettleCarries(lanes, x.quotient, 0, rounds_away ? 1 : 0);
  group.SetResult(0, x.quotient);
  group.SetResult(1, x.remainder);
}

template <int L, class Lanes>
WARPCALC_HD void ModMultiplyRow(const Group<L, Lanes>& group) {
  const Lanes& lanes = group.lanes;
  Wide<L> product = Multiply(lanes, group.Operand(0), group.Operand(1));
  const Divisor modulus(lanes, group.Operand(2), group.row.bits(2));
  SubtractIfReached(lanes, product.high, modulus.filled());
  Limbs<L> x = modulus.Divide(modulus.DivideWide(product).remainder).remainder;
  NegateModulo(lanes, group.row.flipped(), x, group.Operand(2));
  group.SetResult(0, x);
}

}  // namespace warpcalc::bigint
