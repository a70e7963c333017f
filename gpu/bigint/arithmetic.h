// One row's sum or product, computed by a group of lanes. A group past the batch's end repeats the
// last row with `live` false, and writes nothing.
#pragma once

#include "gpu/bigint/limbs.h"
#include "gpu/bigint/rows.h"

namespace warpcalc::bigint {

template <int L, class Lanes>
WARPCALC_HD void AddRow(const Lanes& lanes, const RowMemory& row, bool live) {
  const int width = L * lanes.size;
  const int mine = L * lanes.rank;
  const bool subtract = row.header().signs_differ != 0;
  Limbs<L> x = LoadLimbs<L>(row.operand(0, width) + mine);
  const Limbs<L> b = LoadLimbs<L>(row.operand(1, width) + mine);

  const uint32_t carry = Add(lanes, x, Select(subtract, Complement(b), b), subtract ? 1 : 0);
  const bool flipped = subtract && carry == 0;
  x = Select(flipped, Complement(x), x);
  SettleCarries(lanes, x, 0, flipped ? 1 : 0);

  if (!live) return;
  StoreLimbs(row.output + mine, x);
  if (lanes.rank == 0) {
    auto& trailer = *reinterpret_cast<SumTrailer*>(row.output + width);
    trailer.carry = subtract ? 0 : carry;
    trailer.sign_flipped = flipped ? 1 : 0;
  }
}

template <int L, class Lanes>
WARPCALC_HD void MultiplyRow(const Lanes& lanes, const RowMemory& row, bool live) {
  const int width = L * lanes.size;
  const int mine = L * lanes.rank;
  const bool is_top = lanes.rank == lanes.size - 1;
  const Limbs<L> a = LoadLimbs<L>(row.operand(0, width) + mine);
  const Limbs<L> b = LoadLimbs<L>(row.operand(1, width) + mine);

  // The finished limbs that leave the bottom lane come round to the top one, which stores them.
  ProductSum<L> sum;
  Limbs<L> x;
  WARPCALC_NO_UNROLL
  for (int lane = 0; lane < lanes.size; ++lane) {
    WARPCALC_UNROLL
    for (int i = 0; i < L; ++i) {
      sum.template Add<true>(a, lanes.Read(b.at[i], lane));
      x.at[i] = lanes.Read(sum.lowest(), lanes.rank + 1);
      sum.Shift(is_top ? 0 : x.at[i]);
    }
    if (live && is_top) StoreLimbs(row.output + static_cast<int64_t>(lane) * L, x);
  }
  sum.Finish(lanes, x);
  if (live) StoreLimbs(row.output + width + mine, x);
}

}  // namespace warpcalc::bigint
