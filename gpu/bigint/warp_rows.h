// From a warp's lanes to the rows they compute. Shared by the kernel and its simulation in tests.
#pragma once

#include <type_traits>

#include "gpu/bigint/arithmetic.h"
#include "gpu/bigint/power.h"

namespace warpcalc::bigint {

// `group` counts groups of lanes over the whole launch.
template <Routine kRoutine, int L, class Lanes>
WARPCALC_HD void ComputeRow(const Lanes& lanes, const Batch& batch, uint64_t group) {
  const SizeClass size = SizeClass::OfVariant(batch.variant);
  const bool live = group < batch.units;
  if (!lanes.AnyInWarp(live)) return;
  const RowMemory row = RowOf(batch, live ? group : batch.units - 1, WordsOf(kRoutine, size));
  if constexpr (kRoutine == Routine::kAdd) {
    AddRow<L>(lanes, row, live);
  } else if constexpr (kRoutine == Routine::kMultiply) {
    MultiplyRow<L>(lanes, row, live);
  } else {
    Power<L, Lanes>(lanes, size, row, live)
        .Run(static_cast<int>(batch.first_round), static_cast<int>(batch.end_round));
  }
}

// Calls `visit` with `limbs` as a constant.
template <int L = 2, class Visitor>
void VisitLimbs(int limbs, Visitor&& visit) {
  if constexpr (L < kMostLimbsPerLane) {
    if (limbs > L) return VisitLimbs<L + 2>(limbs, visit);
  }
  visit(std::integral_constant<int, L>{});
}

}  // namespace warpcalc::bigint
