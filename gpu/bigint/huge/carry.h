// Turns columns of up to 96 bits into limbs, with the carries resolved in parallel.
//
// A thread first sums a run of columns and flags what the run does to a carry. Flags are then
// summarised in groups, level upon level, so that a thread finds the carry into its run by looking
// back through one group on each level at most.
#pragma once

#include "gpu/bigint/huge/field.h"
#include "gpu/bigint/huge/step.h"

namespace warpcalc::bigint {

inline constexpr uint32_t kRunWords = 8;
inline constexpr uint32_t kFlagsPerGroup = 64;

enum class Flag : uint8_t { kStops, kGenerates, kPasses };

// One level of flags.
struct Flags {
  Flag* at;
  uint32_t count;

  WARPCALC_HD static uint32_t CountAbove(uint32_t count) {
    return (count - 1) / kFlagsPerGroup + 1;
  }
  WARPCALC_HD Flags Above() const { return {at + count, CountAbove(count)}; }

  // The joint effect of flags [first, end).
  WARPCALC_HD Flag Over(uint32_t first, uint32_t end) const {
    while (end > first) {
      if (const Flag flag = at[--end]; flag != Flag::kPasses) return flag;
    }
    return Flag::kPasses;
  }
};

WARPCALC_HD uint32_t RunsOf(const Number& out) { return (out.count - 1) / kRunWords + 1; }
// For the flags of all levels.
inline uint32_t FlagWords(const Number& out) { return RunsOf(out) / 3 + 2; }
WARPCALC_HD uint32_t TransformWords(int order) {
  return order == 0 ? 0 : 2U * kFieldCount << order;
}

WARPCALC_HD Flags FlagsOf(const Step& step, const Item& item) {
  return {reinterpret_cast<Flag*>(step.work.Writable(item) + TransformWords(step.order)),
          RunsOf(step.out)};
}

// Three columns overlap in each limb. Their sum's own overflow goes to the next limb, and what
// overflows then is a single bit. The three columns before the run are computed again here.
template <class Column>
WARPCALC_HD void SumRun(const Step& step, const Item& item, uint32_t run, Column column) {
  uint64_t overlap = 0;   // of earlier columns with this limb
  uint32_t top_word = 0;  // of the last column
  uint32_t overflow = 0;
  uint32_t carry = 0;
  uint32_t all = UINT32_MAX;
  WARPCALC_UNROLL
  for (int i = -3; i < static_cast<int>(kRunWords); ++i) {
    const uint32_t index = run * kRunWords + i;
    const __uint128_t value = index < step.out.count ? column(index) : 0;
    const uint64_t sum = overlap + static_cast<uint32_t>(value);
    if (i >= 0) {
      const uint64_t limb = uint64_t{static_cast<uint32_t>(sum)} + overflow + carry;
      if (index < step.out.count) step.out.Writable(item)[index] = static_cast<uint32_t>(limb);
      all &= static_cast<uint32_t>(limb);
      carry = static_cast<uint32_t>(limb >> 32);
    }
    overflow = static_cast<uint32_t>(sum >> 32);
    overlap = uint64_t{static_cast<uint32_t>(value >> 32)} + top_word;
    top_word = static_cast<uint32_t>(value >> 64);
  }
  FlagsOf(step, item).at[run] = carry != 0          ? Flag::kGenerates
                                : all == UINT32_MAX ? Flag::kPasses
                                                    : Flag::kStops;
}

WARPCALC_HD void SummariseGroup(const Step& step, const Item& item, uint32_t group) {
  Flags flags = FlagsOf(step, item);
  for (int level = 0; level < step.level; ++level) flags = flags.Above();
  const uint32_t end = (group + 1) * kFlagsPerGroup;
  flags.Above().at[group] =
      flags.Over(group * kFlagsPerGroup, end < flags.count ? end : flags.count);
}

WARPCALC_HD void CarryIntoRun(const Step& step, const Item& item, uint32_t run) {
  Flags flags = FlagsOf(step, item);
  Flag before = Flag::kPasses;
  for (uint32_t end = run; end > 0 && before == Flag::kPasses; end /= kFlagsPerGroup) {
    before = flags.Over(end - end % kFlagsPerGroup, end);
    flags = flags.Above();
  }
  if (before != Flag::kGenerates) return;
  for (uint32_t i = run * kRunWords; i < (run + 1) * kRunWords && i < step.out.count; ++i) {
    if (++step.out.Writable(item)[i] != 0) break;
  }
}

}  // namespace warpcalc::bigint
