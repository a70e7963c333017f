// One launch of a huge row's plan. Its threads are independent: none reads what another writes.
#pragma once

#include "gpu/bigint/rows.h"

namespace warpcalc::bigint {

enum class Region : uint8_t { kInput, kOutput, kScratch };

// Words of a row's memory, read as a number.
struct Number {
  Region region = Region::kScratch;
  uint32_t offset = 0;
  uint32_t count = 0;
  uint32_t zeros = 0;     // words below the stored ones
  bool inverted = false;  // every word up to size() is complemented

  WARPCALC_HD uint32_t size() const { return zeros + count; }

  // Zero beyond either end.
  WARPCALC_HD uint32_t Word(const RowMemory& row, uint32_t index) const {
    if (index >= size()) return 0;
    const uint32_t* const words = region == Region::kInput ? row.input + offset : Writable(row);
    const uint32_t word = index < zeros ? 0 : words[index - zeros];
    return inverted ? ~word : word;
  }

  WARPCALC_HD uint32_t* Writable(const RowMemory& row) const {
    return (region == Region::kOutput ? row.output : row.scratch) + offset;
  }
};

enum class StepKind : uint8_t {
  kShiftUp,    // out = x, shifted as far as it takes to fill the width of operand 1
  kShiftDown,  // and back
  kSeed,       // out = the reciprocal of x's top two words
  kForward,    // some levels of the transforms of x and y
  kPointwise,  // their last levels, their product, and its first levels back
  kBackward,
  // These three leave `out` short of the carries between its runs.
  kSum,         // out = x + y + constant, or x - y + constant
  kSchoolbook,  // out = x * y, for a short y
  kCombine,     // out = the product, from its residues
  kSummarise,   // what groups of runs do to a carry
  kCarry,       // completes `out`
};

struct Step {
  StepKind kind = StepKind::kSum;
  uint32_t threads = 0;
  Number x;
  Number y;
  Number out;  // takes the low words of the result

  bool subtract = false;
  int32_t constant = 0;
  Number veto;  // a sum leaves out y and the constant if this word is not zero

  uint32_t work = 0;  // where in the scratch the transforms lie, and after them the carry flags
  int order = 0;      // each transform has 2^order points; 0 if there are none
  int level = 0;      // the first level of a transform or of the flags that this step covers
  int levels = 0;
};

}  // namespace warpcalc::bigint
