// What one thread of a step does. Shared by the kernel and its simulation in tests.
#pragma once

#include "gpu/bigint/huge/carry.h"
#include "gpu/bigint/huge/radix.h"
#include "gpu/bigint/huge/transform.h"
#include "gpu/bigint/huge/words.h"

namespace warpcalc::bigint {

// Negative terms are in two's complement.
WARPCALC_HD uint64_t ColumnOfSum(const Step& step, const Item& item, uint32_t index) {
  const uint64_t x = step.x.Word(item, index);
  if (step.veto.Word(item, 0) != 0) return x;
  const uint32_t y = step.y.Word(item, index);
  const int32_t constant = step.constant + (step.subtract ? 1 : 0);
  return x + (step.subtract ? ~y : y) +
         static_cast<uint32_t>(index == 0 ? constant : constant >> 31);
}

WARPCALC_HD __uint128_t ColumnOfProduct(const Step& step, const Item& item, uint32_t index) {
  __uint128_t column = 0;
  WARPCALC_NO_UNROLL
  for (uint32_t i = 0; i < step.y.size(); ++i)
    column += uint64_t{step.x.Word(item, index - i)} * step.y.Word(item, i);
  return column;
}

template <StepKind kKind>
WARPCALC_HD void RunThread(const Step& step, const Item& item,
                           [[maybe_unused]] const Fields& fields,
                           [[maybe_unused]] uint32_t thread) {
  using enum StepKind;
  [[maybe_unused]] const auto put = [&](uint32_t word) { step.out.Writable(item)[thread] = word; };
  if constexpr (kKind == kShiftUp || kKind == kShiftDown)
    put(ShiftedWord(step, item, thread, kKind == kShiftUp));
  if constexpr (kKind == kSequence) put(WordOfSequence(step, item, thread));
  if constexpr (kKind == kSelect) put(SelectedWord(step, item, thread));
  if constexpr (kKind == kLength) put(LengthOfGroup(step, item, thread));
  if constexpr (kKind == kResidue) put(ResidueOfGroup(step, item, thread));
  if constexpr (kKind == kReciprocalSeed || kKind == kInverseRootSeed) Seed<kKind>(step, item);
  if constexpr (kKind == kToLimbs) ChangeBase<kWordBase, kDecimalBase>(step, item);
  if constexpr (kKind == kFromLimbs) ChangeBase<kDecimalBase, kWordBase>(step, item);
  if constexpr (kKind == kSpell) put(SpeltWord(step, item, thread));
  if constexpr (kKind == kParse) put(ParsedLimb(step, item, thread));
  if constexpr (kKind == kForward || kKind == kBackward)
    Transform<kKind == kForward>(step, item, fields, thread);
  if constexpr (kKind == kPointwise) MultiplyPoints(step, item, fields, thread);
  if constexpr (kKind == kSum)
    SumRun(step, item, thread, [&](uint32_t i) { return ColumnOfSum(step, item, i); });
  if constexpr (kKind == kSchoolbook)
    SumRun(step, item, thread, [&](uint32_t i) { return ColumnOfProduct(step, item, i); });
  if constexpr (kKind == kCombine)
    SumRun(step, item, thread, [&](uint32_t i) { return CombineResidues(step, item, fields, i); });
  if constexpr (kKind == kSummarise) SummariseGroup(step, item, thread);
  if constexpr (kKind == kCarry) CarryIntoRun(step, item, thread);
}

// Calls `visit<kind>()`, for any kind that a card has.
template <StepKind kKind = StepKind::kCarry, class Visitor>
void VisitKind(StepKind kind, Visitor visit) {
  if constexpr (kKind != StepKind{}) {
    if (kind < kKind)
      return VisitKind<static_cast<StepKind>(static_cast<int>(kKind) - 1)>(kind, visit);
  }
  visit.template operator()<kKind>();
}

}  // namespace warpcalc::bigint
