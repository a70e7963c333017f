// One launch of a plan. Its threads are independent: none reads what another writes.
#pragma once

#include "gpu/bigint/huge/number.h"

namespace warpcalc::bigint {

enum class StepKind : uint8_t {
  kShiftUp,    // out = x, shifted by (amount - y) / 2^level bits
  kShiftDown,  // the same, the other way
  kSequence,   // out = value + increment * the item's index
  kSelect,     // out = entry d of the table x, where d is `levels` bits of y from bit `amount` on
  kLength,   // out's words = the bits of x up to each group's end; past level 0, the most of those
  kResidue,  // out's words = each group of x, as digits in the base `value`, modulo kCheckPrime
  kReciprocalSeed,   // out = 1 / x, from x's top two words
  kInverseRootSeed,  // out = 1 / sqrt(x), likewise
  kToLimbs,          // out = a short x, in decimal limbs
  kFromLimbs,        // and back
  kSpell,            // out = the last `amount` digits of the decimal limbs x, as text
  kParse,            // out = the decimal limbs of the text x, which has `amount` bytes and y bits
  kForward,          // some levels of the transforms of x and y
  kPointwise,        // their last levels, their product, and its first levels back
  kBackward,
  // These three leave `out` short of the carries between its runs.
  kSum,         // out = x + y + constant, or x - y + constant
  kSchoolbook,  // out = x * y, for a short y
  kCombine,     // out = the product, from its residues
  kSummarise,   // what groups of runs do to a carry
  kCarry,       // completes `out`
  // Only in plans for the CPU device.
  kGmpProduct,  // out = x * y
};

struct Step {
  StepKind kind = StepKind::kSum;
  uint32_t threads = 0;  // for each of out's items
  Number x;
  Number y;
  Number out;  // takes the low words of the result

  bool subtract = false;
  int32_t constant = 0;
  Number veto;  // a sum leaves out y and the constant if this word is not zero

  uint32_t amount = 0;
  uint64_t value = 0;
  uint64_t increment = 0;

  Number work;    // the transforms, and after them the carry flags
  int order = 0;  // each transform has 2^order points; 0 if there are none
  int level = 0;  // the first level of a transform or of the flags that this step covers
  int levels = 0;
};

}  // namespace warpcalc::bigint
