// A modular power by fixed windows, as a program for RunRounds. PowerProgram lists its rounds.
//
// A `Ring` is a form of numbers modulo m in which products are quick. It has
//   Value Base()                  the row's, as a plain number
//   Value Seed(Value& one)        gives 1 and a power of two, both in the ring's form
//   Value Multiply(a, b)          in that form; if one factor is plain, so is the product
//   Value Square(a)               if that is quicker than a product
//   void SetResult(plain, wanted)
#pragma once

#include "gpu/bigint/warp/group.h"

namespace warpcalc::bigint {

template <int L, class Lanes, class Ring>
class Power {
 public:
  using Value = typename Ring::Value;

  WARPCALC_HD explicit Power(const Group<L, Lanes>& group)
      : group_(group), ring_(group), program_(group.size, group.row.bits(2)) {}

  WARPCALC_HD Value Begin() const {
    Value one;
    const Value seed = ring_.Seed(one);
    const Value base = ring_.Base();  // which takes every lane of the warp
    if (group_.live) {
      Entry(0) = one;
      Entry(1) = base;
    }
    return seed;
  }

  WARPCALC_HD void Step(Value& x, int round, bool active) const {
    if (active && round == program_.digits_start) x = Entry(Digit(program_.digits - 1));
    const int entry = active ? EntryFor(round) : kItself;
    // Entry 0 is 1, so a sparse exponent that the rows share skips most of its products.
    if (!group_.lanes.AnyInWarp(active && entry != 0)) return;
    if constexpr (requires { ring_.Square(x); }) {
      // Rows of one class square in the same rounds, unless one of them is just ending.
      if (!group_.lanes.AnyInWarp(entry != kItself)) {
        x = ring_.Square(x);
        return;
      }
    }
    Value factor = x;
    if (entry >= 0) factor = Entry(entry);
    if (entry == kPlainOne) factor = PlainOne<Value>(group_.lanes);
    x = ring_.Multiply(x, factor);
    if (active && round >= program_.table_start && round < program_.digits_start)
      Entry(round - program_.table_start + 1) = x;
  }

  WARPCALC_HD void Finish(const Value& x, bool ended) const { ring_.SetResult(x, ended); }

 private:
  // The factors that are not in the table.
  static constexpr int kItself = -1;
  static constexpr int kPlainOne = -2;

  WARPCALC_HD Value& Entry(int index) const {
    const Lanes& lanes = group_.lanes;
    uint32_t* const table = group_.row.scratch + lanes.size * StateWords(group_.size.routine, L);
    return reinterpret_cast<Value*>(table)[index * lanes.size + lanes.rank];
  }

  WARPCALC_HD int Digit(int index) const {
    return static_cast<int>(group_.row.BitsAt(2, index * program_.window) %
                            (1U << program_.window));
  }

  WARPCALC_HD int EntryFor(int round) const {
    if (round == program_.rounds - 1) return kPlainOne;
    if (round < program_.table_start) return kItself;
    if (round < program_.digits_start) return 1;  // plain, the first time
    const int step = round - program_.digits_start + 1;
    const int digit = step / (program_.window + 1);
    return step == digit * (program_.window + 1) ? Digit(program_.digits - 1 - digit) : kItself;
  }

  const Group<L, Lanes>& group_;
  Ring ring_;
  PowerProgram program_;
};

}  // namespace warpcalc::bigint
