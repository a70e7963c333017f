// Powers of one base, from a table of that base's powers in a ring's form (see power.h).
//
// A table with a window of w bits has 2^w entries at each place: entry d of place i is the base to
// the power d * 2^(w i). A power is then one product for each digit of its exponent. So is an entry
// of a table whose window is a multiple of w, and that is how wide tables are made from narrow
// ones.
#pragma once

#include "gpu/bigint/warp/group.h"

namespace warpcalc::bigint {

// The start of a job's input. One row of the class follows, with the base and the modulus, and then
// for each unit the first place that it reads and its exponent.
struct alignas(16) TableJob {
  uint64_t table = 0;  // the one that it reads, as an offset in the chain's kept bytes
  uint32_t window = 1;
  uint32_t places = 0;        // that each unit reads, or that Squares writes
  uint32_t unit_words = 0;    // of the input
  bool makes_entries = true;  // and not plain results

  // The first entry needs no product, and a plain result needs one more.
  WARPCALC_HD int rounds() const { return static_cast<int>(places) - (makes_entries ? 1 : 0); }

  // `place` counts from the unit's first. Its exponent has a word to spare.
  WARPCALC_HD uint32_t Digit(const uint32_t* unit, uint32_t place) const {
    const uint32_t bit = place * window;
    const uint32_t* const words = unit + 1 + bit / 32;
    return static_cast<uint32_t>((uint64_t{words[1]} << 32 | words[0]) >> bit % 32) %
           (1U << window);
  }
  WARPCALC_HD uint32_t EntryOf(const uint32_t* unit, uint32_t place) const {
    return ((unit[0] + place) << window) + Digit(unit, place);
  }
};

// Fills the table with a window of 1, as a program for RunRounds. Its one unit squares the base
// over and over, so its class spreads a number over many lanes.
template <int L, class Lanes, class Ring>
class Squares {
 public:
  using Value = typename Ring::Value;

  WARPCALC_HD Squares(const Group<L, Lanes>& group, const TableJob& job)
      : group_(group), ring_(group), places_(job.places), start_(SeedSquarings(group.size)) {}

  WARPCALC_HD int rounds() const { return start_ + static_cast<int>(places_); }

  WARPCALC_HD Value Begin() const {
    Value one;
    const Value seed = ring_.Seed(one);
    for (uint32_t place = 0; group_.live && place < places_; ++place) Entry(2 * place) = one;
    return seed;
  }

  WARPCALC_HD void Step(Value& x, int round, bool active) const {
    if constexpr (requires { ring_.Square(x); }) {
      x = round == start_ ? ring_.Multiply(x, ring_.Base()) : ring_.Square(x);
    } else {
      x = ring_.Multiply(x, round == start_ ? ring_.Base() : x);
    }
    if (active && round >= start_) Entry(2 * (round - start_) + 1) = x;
  }

  WARPCALC_HD void Finish(const Value& /*x*/, bool /*ended*/) const {}

 private:
  WARPCALC_HD Value& Entry(uint32_t index) const {
    return reinterpret_cast<Value*>(
        group_.row.output)[index * group_.lanes.size + group_.lanes.rank];
  }

  const Group<L, Lanes>& group_;
  Ring ring_;
  uint32_t places_;
  int start_;  // the round that brings the base into the ring
};

// The product of the entries that a unit's digits name, as a program for RunRounds.
template <int L, class Lanes, class Ring>
class TableProduct {
 public:
  using Value = typename Ring::Value;

  WARPCALC_HD TableProduct(const Group<L, Lanes>& group, const TableJob& job, const void* table,
                           const uint32_t* unit)
      : lanes_(group.lanes),
        ring_(group),
        job_(job),
        table_(static_cast<const Value*>(table)),
        unit_(unit) {}

  WARPCALC_HD int rounds() const { return job_.rounds(); }

  WARPCALC_HD Value Begin() const { return Entry(0); }

  WARPCALC_HD void Step(Value& x, int round, bool /*active*/) const {
    const uint32_t place = round + 1;
    Value factor = PlainOne<Value>(lanes_);
    if (place < job_.places) {
      if (!lanes_.AnyInWarp(job_.Digit(unit_, place) != 0)) return;
      factor = Entry(place);
    }
    x = ring_.Multiply(x, factor);
  }

  // An entry is the state that RunRounds has saved.
  WARPCALC_HD void Finish(const Value& x, bool ended) const {
    if (!job_.makes_entries) ring_.SetResult(x, ended);
  }

 private:
  WARPCALC_HD Value Entry(uint32_t place) const {
    return table_[job_.EntryOf(unit_, place) * lanes_.size + lanes_.rank];
  }

  const Lanes& lanes_;
  Ring ring_;
  TableJob job_;
  const Value* table_;
  const uint32_t* unit_;
};

enum class TableStage : uint8_t { kSquares, kProducts };

// `index` counts groups of lanes over the launch, which is a chain's and so has one piece.
template <TableStage kStage, Routine kRoutine, class Ring, int L, class Lanes>
WARPCALC_HD void RunTableUnit(const Lanes& lanes, const Batch& batch, uint64_t index) {
  const bool live = index < batch.units;
  if (!lanes.AnyInWarp(live)) return;
  if (!live) index = batch.units - 1;

  const SizeClass size{kRoutine, L, lanes.size};
  const RowFormat format = FormatOf(size);
  const Piece& piece = batch.piece(0);
  const TableJob job = *batch.At<const TableJob>(piece.input);
  const auto* const shared = batch.At<const uint32_t>(piece.input + sizeof(TableJob));
  const bool state_is_output = kStage == TableStage::kProducts && job.makes_entries;
  const RowMemory row{shared, batch.At<uint32_t>(piece.output) + index * format.output(),
                      batch.At<uint32_t>(state_is_output ? piece.output : piece.scratch) +
                          index * size.entry_words(),
                      format};
  const Group<L, Lanes> group{lanes, size, row, live};
  const auto run = [&](const auto& program) {
    RunRounds<kRoutine>(group, program, program.rounds(), batch);
  };
  if constexpr (kStage == TableStage::kSquares) {
    run(Squares<L, Lanes, Ring>(group, job));
  } else {
    run(TableProduct<L, Lanes, Ring>(group, job, batch.At<const std::byte>(batch.kept + job.table),
                                     shared + format.input() + index * job.unit_words));
  }
}

}  // namespace warpcalc::bigint
