// One row's modular power, computed by a group of lanes, for an odd modulus m.
//
// R is 2^(32 * width). Values are kept in Montgomery form and only below R, not below m, so a base
// needs no reduction and m may be far shorter than its class. The power is a fixed program of
// Montgomery products, one a round, and can pause between any two.
#pragma once

#include "gpu/bigint/limbs.h"
#include "gpu/bigint/rows.h"

namespace warpcalc::bigint {

// The rounds, in order:
//   to_r_squared   square 2^L, in Montgomery form, until it is R
//   table          multiply by the base, then by its Montgomery form, filling the table from entry
//   1 digits         for each digit after the top one, `window` squarings and a product from the
//   table one more       multiply by 1, which leaves Montgomery form
struct PowerProgram {
  int window;
  int digits;
  int table_start = 5;
  int digits_start;
  int rounds;

  WARPCALC_HD PowerProgram(const SizeClass& size, uint32_t exponent_bits)
      : window(WindowBits(size)),
        digits(exponent_bits == 0 ? 1 : (static_cast<int>(exponent_bits) + window - 1) / window) {
    for (int lanes = size.lanes; lanes > 1; lanes /= 2) ++table_start;
    digits_start = table_start + (1 << window) - 1;
    rounds = digits_start + (digits - 1) * (window + 1) + 1;
  }
};

template <int L, class Lanes>
class Power {
 public:
  WARPCALC_HD Power(const Lanes& lanes, const SizeClass& size, const RowMemory& row, bool live)
      : lanes_(lanes),
        row_(row),
        live_(live),
        width_(size.width()),
        mine_(L * lanes.rank),
        exponent_words_(size.exponent_words),
        program_(size, row.header().exponent_bits),
        modulus_(LoadLimbs<L>(row.operand(1, width_) + mine_)),
        inverse_(NegatedInverse(*row.operand(1, width_))) {}

  // Runs rounds [first, end), and writes the result if the row's program ends among them.
  WARPCALC_HD void Run(int first, int end) {
    const int stop = live_ ? (end < program_.rounds ? end : program_.rounds) : 0;
    Limbs<L> x = first == 0 ? Begin() : LoadSlot(running_slot(), first < stop);
    for (int round = first; lanes_.AnyInWarp(round < stop); ++round) {
      const bool active = round < stop;
      if (active && round == program_.digits_start) x = LoadSlot(Digit(program_.digits - 1), true);
      x = Multiply(x, active ? Factor(round, x) : x);
      if (active && round >= program_.table_start && round < program_.digits_start) {
        StoreSlot(round - program_.table_start + 1, x);
      }
      if (round + 1 == stop) StoreSlot(running_slot(), x);
    }
    const bool ended = first < stop && stop == program_.rounds;
    if (lanes_.AnyInWarp(ended)) Finish(ended);
  }

 private:
  // -1/m modulo 2^32. Each of Newton's steps doubles the 3 bits that are right at the start.
  WARPCALC_HD static uint32_t NegatedInverse(uint32_t m) {
    uint32_t inverse = m;
    for (int i = 0; i < 4; ++i) inverse *= 2 - m * inverse;
    return 0 - inverse;
  }

  WARPCALC_HD int running_slot() const { return 1 << program_.window; }

  WARPCALC_HD Limbs<L> LoadSlot(int slot, bool wanted) const {
    return wanted ? LoadLimbs<L>(row_.scratch + (slot * width_ + mine_)) : Limbs<L>{};
  }

  WARPCALC_HD void StoreSlot(int slot, const Limbs<L>& x) const {
    if (live_) StoreLimbs(row_.scratch + (slot * width_ + mine_), x);
  }

  WARPCALC_HD int Digit(int index) const {
    const uint32_t* const exponent = row_.operand(2, width_);
    const int bit = index * program_.window;
    const int word = bit / 32;
    const uint64_t above = word + 1 < exponent_words_ ? exponent[word + 1] : 0;
    return static_cast<int>((above << 32 | exponent[word]) >> bit % 32) &
           ((1 << program_.window) - 1);
  }

  // Stores 1 and returns 2^L, both in Montgomery form. It works modulo m shifted up to fill the
  // width, a multiple of m for which reducing takes one subtraction.
  WARPCALC_HD Limbs<L> Begin() const {
    const uint32_t* const modulus = row_.operand(1, width_);
    const int shift = 32 * width_ - static_cast<int>(row_.header().modulus_bits);
    Limbs<L> shifted;
    WARPCALC_UNROLL
    for (int i = 0; i < L; ++i) {
      const int from = mine_ + i - shift / 32;
      const uint64_t high = from >= 0 ? modulus[from] : 0;
      const uint64_t low = from >= 1 ? modulus[from - 1] : 0;
      shifted.at[i] = static_cast<uint32_t>((high << 32 | low) >> (32 - shift % 32));
    }

    Limbs<L> x = {};
    Subtract(lanes_, x, shifted);
    StoreSlot(0, x);
    WARPCALC_NO_UNROLL
    for (int i = 0; i < L; ++i) {
      const bool carried = Add(lanes_, x, Limbs<L>(x)) != 0;
      Limbs<L> reduced = x;
      const bool reached = Subtract(lanes_, reduced, shifted);
      x = Select(carried || reached, reduced, x);
    }
    return x;
  }

  // What x is multiplied by in this round.
  WARPCALC_HD Limbs<L> Factor(int round, const Limbs<L>& x) const {
    if (round == program_.rounds - 1) return {{lanes_.rank == 0 ? 1U : 0U}};
    const uint32_t* from = nullptr;
    if (round >= program_.digits_start) {
      const int step = round - program_.digits_start + 1;
      const int digit = step / (program_.window + 1);
      if (step == digit * (program_.window + 1)) {
        from = row_.scratch + static_cast<int64_t>(Digit(program_.digits - 1 - digit)) * width_;
      }
    } else if (round >= program_.table_start) {
      from = round == program_.table_start ? row_.operand(0, width_) : row_.scratch + width_;
    }
    return from == nullptr ? x : LoadLimbs<L>(from + mine_);
  }

  // a * b / R modulo m, below R.
  WARPCALC_HD Limbs<L> Multiply(const Limbs<L>& a, const Limbs<L>& b) const {
    ProductSum<L> sum;
    WARPCALC_NO_UNROLL
    for (int lane = 0; lane < lanes_.size; ++lane) {
      WARPCALC_UNROLL
      for (int i = 0; i < L; ++i) {
        sum.template Add<true>(a, lanes_.Read(b.at[i], lane));
        sum.template Add<false>(modulus_, lanes_.Read(sum.lowest() * inverse_, 0));
        // The bottom lane's lowest limb is now zero, which is what the top lane should take in.
        sum.Shift(lanes_.Read(sum.lowest(), lanes_.rank + 1));
      }
    }
    Limbs<L> x;
    const bool too_large = sum.Finish(lanes_, x) != 0;
    if (lanes_.AnyInWarp(too_large)) Subtract(lanes_, x, Select(too_large, modulus_, Limbs<L>{}));
    return x;
  }

  // The last round leaves a value from 0 to m, both included.
  WARPCALC_HD void Finish(bool ended) const {
    const Limbs<L> x = LoadSlot(running_slot(), ended);
    Limbs<L> negated = modulus_;
    Subtract(lanes_, negated, x);
    const bool is_zero = IsZero(lanes_, x);
    const bool is_modulus = IsZero(lanes_, negated);
    if (!ended) return;
    StoreLimbs(row_.output + mine_, Select(is_zero || is_modulus, Limbs<L>{},
                                           Select(row_.header().negate != 0, negated, x)));
  }

  const Lanes& lanes_;
  RowMemory row_;
  bool live_;
  int width_;
  int mine_;  // where this lane's limbs start in a number
  int exponent_words_;
  PowerProgram program_;
  Limbs<L> modulus_;
  uint32_t inverse_;
};

}  // namespace warpcalc::bigint
