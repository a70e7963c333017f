// A group of lanes and the row that it computes.
#pragma once

#include "gpu/bigint/warp/limbs.h"
#include "gpu/bigint/warp/size_class.h"

namespace warpcalc::bigint {

template <int L, class Lanes>
struct Group {
  Lanes lanes;
  SizeClass size;
  RowMemory row;
  bool live;  // a group past the batch's end repeats the last row, and writes nothing

  WARPCALC_HD Limbs<L> Operand(int index) const {
    return LoadLimbs<L>(row.operand(index) + L * lanes.rank);
  }
  WARPCALC_HD void SetResult(int index, const Limbs<L>& x, bool wanted = true) const {
    if (live && wanted) StoreLimbs(row.result(index) + L * lanes.rank, x);
  }
  WARPCALC_HD void SetVerdict(Verdict verdict, bool wanted = true) const {
    if (live && wanted && lanes.rank == 0) *row.output = verdict;
  }

  // The lowest bit of an operand, from bit `from` on, that is `value`; its length if there is none.
  WARPCALC_HD int FindBit(int index, bool value, int from) const {
    for (; from < row.bits(index); from += 32) {
      uint32_t word = value ? row.BitsAt(index, from) : ~row.BitsAt(index, from);
      if (word == 0) continue;
      for (; word % 2 == 0; word /= 2) ++from;
      return from;
    }
    return row.bits(index);
  }
};

// The number 1 in a ring's limbs, as it is and not in the ring's form.
template <class Value, class Lanes>
WARPCALC_HD Value PlainOne(const Lanes& lanes) {
  Value one = {};
  one.at[0] = lanes.rank == 0 ? 1 : 0;
  return one;
}

// Runs the batch's share of a program's rounds. It can pause between any two. A `Program` has
//   State Begin()                    what a lane keeps from round to round
//   void Step(State&, round, active) a row that is not active may compute anything, but not store
//   void Finish(State, ended)        writes the result of a row that has ended
template <Routine kRoutine, int L, class Lanes, class Program>
WARPCALC_HD void RunRounds(const Group<L, Lanes>& group, const Program& program, int rounds,
                           const Batch& batch) {
  using State = decltype(program.Begin());
  static_assert(sizeof(State) <= StateWords(kRoutine, L) * sizeof(uint32_t));
  State& saved = reinterpret_cast<State*>(group.row.scratch)[group.lanes.rank];
  const auto first = static_cast<int>(batch.first_round);
  const auto end = static_cast<int>(batch.end_round);
  const int stop = !group.live ? 0 : end < rounds ? end : rounds;

  State state = first == 0 ? program.Begin() : first < stop ? saved : State{};
  for (int round = first; group.lanes.AnyInWarp(round < stop); ++round) {
    program.Step(state, round, round < stop);
    if (round + 1 == stop) saved = state;
  }
  const bool ended = first < stop && stop == rounds;
  if (group.lanes.AnyInWarp(ended)) program.Finish(ended ? saved : State{}, ended);
}

}  // namespace warpcalc::bigint
