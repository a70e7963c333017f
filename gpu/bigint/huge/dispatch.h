// What one thread of a step does. Shared by the kernel and its simulation in tests.
#pragma once

#include "gpu/bigint/huge/carry.h"
#include "gpu/bigint/huge/transform.h"

namespace warpcalc::bigint {

WARPCALC_HD void ShiftWord(const Step& step, const RowMemory& row, uint32_t index, bool up) {
  const int shift = static_cast<int>(32 * row.format.operands[1]) - row.bits(1);
  const int down = up ? -shift : shift;
  const uint32_t from = index + (down >> 5);
  const uint64_t pair = uint64_t{step.x.Word(row, from + 1)} << 32 | step.x.Word(row, from);
  step.out.Writable(row)[index] = static_cast<uint32_t>(pair >> (down & 31));
}

WARPCALC_HD void SeedReciprocal(const Step& step, const RowMemory& row) {
  const uint32_t top = step.x.size() - 1;
  const uint64_t leading = uint64_t{step.x.Word(row, top)} << 32 | step.x.Word(row, top - 1);
  const __uint128_t reciprocal = ~__uint128_t{0} / (__uint128_t{leading} + 1);
  for (int i = 0; i < 3; ++i)
    step.out.Writable(row)[i] = static_cast<uint32_t>(reciprocal >> 32 * i);
}

// Negative terms are in two's complement.
WARPCALC_HD uint64_t ColumnOfSum(const Step& step, const RowMemory& row, uint32_t index) {
  const uint64_t x = step.x.Word(row, index);
  if (step.veto.Word(row, 0) != 0) return x;
  const uint32_t y = step.y.Word(row, index);
  const int32_t constant = step.constant + (step.subtract ? 1 : 0);
  return x + (step.subtract ? ~y : y) +
         static_cast<uint32_t>(index == 0 ? constant : constant >> 31);
}

WARPCALC_HD __uint128_t ColumnOfProduct(const Step& step, const RowMemory& row, uint32_t index) {
  __uint128_t column = 0;
  WARPCALC_NO_UNROLL
  for (uint32_t i = 0; i < step.y.size(); ++i)
    column += uint64_t{step.x.Word(row, index - i)} * step.y.Word(row, i);
  return column;
}

template <StepKind kKind>
WARPCALC_HD void RunThread(const Step& step, const RowMemory& row,
                           [[maybe_unused]] const Fields& fields,
                           [[maybe_unused]] uint32_t thread) {
  using enum StepKind;
  if constexpr (kKind == kShiftUp || kKind == kShiftDown)
    ShiftWord(step, row, thread, kKind == kShiftUp);
  if constexpr (kKind == kSeed) SeedReciprocal(step, row);
  if constexpr (kKind == kForward || kKind == kBackward)
    Transform<kKind == kForward>(step, row, fields, thread);
  if constexpr (kKind == kPointwise) MultiplyPoints(step, row, fields, thread);
  if constexpr (kKind == kSum)
    SumRun(step, row, thread, [&](uint32_t i) { return ColumnOfSum(step, row, i); });
  if constexpr (kKind == kSchoolbook)
    SumRun(step, row, thread, [&](uint32_t i) { return ColumnOfProduct(step, row, i); });
  if constexpr (kKind == kCombine)
    SumRun(step, row, thread, [&](uint32_t i) { return CombineResidues(step, row, fields, i); });
  if constexpr (kKind == kSummarise) SummariseGroup(step, row, thread);
  if constexpr (kKind == kCarry) CarryIntoRun(step, row, thread);
}

// Calls `visit<kind>()`.
template <StepKind kKind = StepKind::kCarry, class Visitor>
void VisitKind(StepKind kind, Visitor visit) {
  if constexpr (kKind != StepKind{}) {
    if (kind < kKind)
      return VisitKind<static_cast<StepKind>(static_cast<int>(kKind) - 1)>(kind, visit);
  }
  visit.template operator()<kKind>();
}

}  // namespace warpcalc::bigint
