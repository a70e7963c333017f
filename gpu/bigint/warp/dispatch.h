// From a warp's lanes to the rows they compute. Shared by the kernels and their simulation in
// tests.
#pragma once

#include <type_traits>

#include "gpu/bigint/warp/arithmetic.h"
#include "gpu/bigint/warp/float_ring.h"
#include "gpu/bigint/warp/gcd.h"
#include "gpu/bigint/warp/integer_rings.h"
#include "gpu/bigint/warp/power.h"
#include "gpu/bigint/warp/prime.h"
#include "gpu/bigint/warp/table_power.h"

namespace warpcalc::bigint {

// `index` counts groups of lanes over the whole launch.
template <Routine kRoutine, int L, class Lanes>
WARPCALC_HD void ComputeRow(const Lanes& lanes, const Batch& batch, uint64_t index) {
  const SizeClass size{kRoutine, L, lanes.size, SizeClass::OfVariant(batch.variant).exponent_order};
  const bool live = index < batch.units;
  if (!lanes.AnyInWarp(live)) return;
  const Group<L, Lanes> group{lanes, size,
                              RowOf(batch, live ? index : batch.units - 1, FormatOf(size)), live};
  [[maybe_unused]] const auto run = [&](const auto& program) {
    RunRounds<kRoutine>(group, program, RoundsOf(size, group.row.header()), batch);
  };
  using enum Routine;
  if constexpr (kRoutine == kAdd) AddRow(group);
  if constexpr (kRoutine == kMultiply) MultiplyRow(group);
  if constexpr (kRoutine == kDivide) DivideRow(group);
  if constexpr (kRoutine == kModMultiply) ModMultiplyRow(group);
  if constexpr (kRoutine == kPower) run(Power<L, Lanes, MontgomeryRing<L, Lanes>>(group));
  if constexpr (kRoutine == kFloatPower) run(Power<L, Lanes, FloatRing<L, Lanes>>(group));
  if constexpr (kRoutine == kEvenPower) run(Power<L, Lanes, BarrettRing<L, Lanes>>(group));
  if constexpr (kRoutine == kGcd) run(Gcd<L, Lanes>(group));
  if constexpr (kRoutine == kInvert) run(Inverse<L, Lanes>(group));
  if constexpr (kRoutine == kSieve) SieveRow(group);
  if constexpr (kRoutine == kStrongTest) run(StrongTest<L, Lanes>(group));
  if constexpr (kRoutine == kLucasTest) run(LucasTest<L, Lanes>(group));
}

template <TableStage kStage, Routine kRoutine, int L, class Lanes>
WARPCALC_HD void ComputeTableUnit(const Lanes& lanes, const Batch& batch, uint64_t index) {
  using Ring = std::conditional_t<kRoutine == Routine::kFloatPower, FloatRing<L, Lanes>,
                                  MontgomeryRing<L, Lanes>>;
  RunTableUnit<kStage, kRoutine, Ring, L>(lanes, batch, index);
}

template <Routine kRoutine, int L = 2, class Visitor>
void VisitLimbs(int limbs, Visitor& visit) {
  if constexpr (L <
                (kRoutine == Routine::kFloatPower ? kMostFloatLimbsPerLane : kMostLimbsPerLane)) {
    if (limbs > L) return VisitLimbs<kRoutine, L + 2>(limbs, visit);
  }
  visit.template operator()<kRoutine, L>();
}

// Calls `visit<routine, limbs>()`, if the class's routine is one of these.
template <Routine... kRoutines, class Visitor>
void VisitClass(const SizeClass& size, Visitor visit) {
  ((size.routine == kRoutines ? VisitLimbs<kRoutines>(size.limbs, visit) : void()), ...);
}

// The same for a job with a table. The limbs of the squares are those that Spread can leave.
template <TableStage kStage, class Visitor>
void VisitTableClass(const SizeClass& size, Visitor visit) {
  using enum Routine;
  if constexpr (kStage == TableStage::kProducts) {
    VisitClass<kPower, kFloatPower>(size, visit);
  } else {
    const auto among = [&]<Routine kRoutine, int... kLimbs> {
      ((size.routine == kRoutine && size.limbs == kLimbs
            ? visit.template operator()<kRoutine, kLimbs>()
            : void()),
       ...);
    };
    among.template operator()<kPower, 2, 4, 6, 8, 10, 12, 14, 16>();
    among.template operator()<kFloatPower, 2, 3, 4, 5, 6, 7, 8, 9, 10>();
  }
}

}  // namespace warpcalc::bigint
