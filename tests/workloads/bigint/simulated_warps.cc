#include "tests/workloads/bigint/simulated_warps.h"

#include <algorithm>

#include "gpu/bigint/warp/dispatch.h"
#include "tests/support/simulated_warp.h"

namespace warpcalc::testing {
namespace {

using bigint::Routine;
using bigint::SizeClass;
using bigint::TableStage;

using Compute = void (*)(const SimulatedLanes&, const Batch&, uint64_t);

// Warps of two groups, where two fit: enough for rows to differ within one.
void RunWarps(const Batch& batch, Compute compute) {
  const SizeClass size = SizeClass::OfVariant(batch.variant);
  const int groups = std::min(2, kWarpSize / size.lanes);
  for (uint64_t first = 0; first < batch.units; first += groups) {
    SimulateWarp(groups * size.lanes, size.lanes, [&](const SimulatedLanes& lanes) {
      compute(lanes, batch, first + lanes.lane / size.lanes);
    });
  }
}

template <TableStage kStage>
void SimulateTableStage(const Batch& batch) {
  bigint::VisitTableClass<kStage>(SizeClass::OfVariant(batch.variant),
                                  [&]<Routine kRoutine, int L> {
                                    RunWarps(batch, bigint::ComputeTableUnit<kStage, kRoutine, L>);
                                  });
}

}  // namespace

void SimulateRows(const Batch& batch) {
  using enum Routine;
  bigint::VisitClass<kAdd, kMultiply, kDivide, kModMultiply, kPower, kFloatPower, kEvenPower, kGcd,
                     kInvert, kSieve, kStrongTest, kLucasTest>(
      SizeClass::OfVariant(batch.variant),
      [&]<Routine kRoutine, int L> { RunWarps(batch, bigint::ComputeRow<kRoutine, L>); });
}

void SimulateSquares(const Batch& batch) { SimulateTableStage<TableStage::kSquares>(batch); }

void SimulateTableProducts(const Batch& batch) { SimulateTableStage<TableStage::kProducts>(batch); }

}  // namespace warpcalc::testing
