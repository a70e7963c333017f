// Greatest common divisors and modular inverses by Bernstein and Yang's division steps, as programs
// for RunRounds.
//
// From an odd f and any g, a step makes g even by adding or subtracting f, and halves it; g ends at
// zero and f at plus or minus the divisor. The low limbs alone decide a round of steps, so it comes
// to one small matrix that is then applied to the whole numbers.
#pragma once

#include "gpu/bigint/warp/divide.h"
#include "gpu/bigint/warp/montgomery.h"

namespace warpcalc::bigint {

// In two's complement. Every lane has the same `top`, the word above the limbs.
template <int L>
struct Signed {
  Limbs<L> limbs;
  int32_t top;
};

template <class Lanes, int L>
WARPCALC_HD void NegateIf(const Lanes& lanes, bool wanted, Signed<L>& x) {
  x.limbs = Select(wanted, Complement(x.limbs), x.limbs);
  x.top = (wanted ? ~x.top : x.top) +
          static_cast<int32_t>(SettleCarries(lanes, x.limbs, 0, wanted ? 1 : 0));
}

// A sum of multiples whose factors' magnitudes total less than 2^31.
template <int L, class Lanes>
class Combination {
 public:
  WARPCALC_HD explicit Combination(const Lanes& lanes) : lanes_(lanes) {}

  WARPCALC_HD Combination& Add(const Signed<L>& x, int32_t factor) {
    const uint32_t owed = factor < 0 ? -factor : 0;
    spill_ += AddMultiple(sum_, Select(factor < 0, Complement(x.limbs), x.limbs),
                          factor < 0 ? owed : factor, lanes_.rank == 0 ? owed : 0);
    top_ += int64_t{x.top} * factor - owed;
    return *this;
  }

  WARPCALC_HD uint32_t lowest() const { return lanes_.Read(sum_.at[0], 0); }

  // Halved once for each step of a round.
  WARPCALC_HD Signed<L> Halved() {
    top_ += SettleSpills(lanes_, sum_, spill_);
    ShiftDown(lanes_, sum_, kDivisionStepsPerRound, static_cast<uint32_t>(top_));
    return {sum_, static_cast<int32_t>(top_ >> kDivisionStepsPerRound)};
  }

 private:
  const Lanes& lanes_;
  Limbs<L> sum_ = {};
  uint32_t spill_ = 0;
  int64_t top_ = 0;
};

// A round's effect, before halving: f becomes ff * f + fg * g, and g becomes gf * f + gg * g.
struct Transition {
  int32_t ff = 1, fg = 0, gf = 0, gg = 1;
};

template <int L>
struct DivisionSteps {
  Signed<L> f;
  Signed<L> g;
  int delta;

  template <class Lanes>
  WARPCALC_HD Transition Round(const Lanes& lanes) {
    Transition t;
    uint32_t low_f = lanes.Read(f.limbs.at[0], 0);
    uint32_t low_g = lanes.Read(g.limbs.at[0], 0);
    for (int step = 0; step < kDivisionStepsPerRound; ++step) {
      const auto odd = static_cast<int32_t>(low_g % 2);
      const bool swap = odd != 0 && delta > 0;
      const int32_t times = swap ? -1 : odd;
      const uint32_t next_g = (low_g + times * low_f) / 2;
      low_f = swap ? low_g : low_f;
      low_g = next_g;
      t = {2 * (swap ? t.gf : t.ff), 2 * (swap ? t.gg : t.fg), t.gf + times * t.ff,
           t.gg + times * t.fg};
      delta = 1 + (swap ? -delta : delta);
    }
    const Signed<L> next_f = Combination<L, Lanes>(lanes).Add(f, t.ff).Add(g, t.fg).Halved();
    g = Combination<L, Lanes>(lanes).Add(f, t.gf).Add(g, t.gg).Halved();
    f = next_f;
    return t;
  }

  // Rounds past the end change nothing, and are skipped once the whole warp is there.
  template <class Lanes>
  WARPCALC_HD bool IsWanted(const Lanes& lanes, bool active) const {
    return lanes.AnyInWarp((!IsZero(lanes, g.limbs) || g.top != 0) && active);
  }
};

template <int L, class Lanes>
class Gcd {
 public:
  WARPCALC_HD explicit Gcd(const Group<L, Lanes>& group) : group_(group) {}

  WARPCALC_HD DivisionSteps<L> Begin() const {
    return {{RotatedDown(group_.lanes, group_.Operand(0), Twos(0))}, {group_.Operand(1)}, 1};
  }

  WARPCALC_HD void Step(DivisionSteps<L>& steps, int /*round*/, bool active) const {
    if (steps.IsWanted(group_.lanes, active)) steps.Round(group_.lanes);
  }

  WARPCALC_HD void Finish(DivisionSteps<L> steps, bool ended) const {
    NegateIf(group_.lanes, steps.f.top < 0, steps.f);
    const int twos = group_.row.bits(1) == 0 || Twos(0) < Twos(1) ? Twos(0) : Twos(1);
    group_.SetResult(0, RotatedDown(group_.lanes, steps.f.limbs, -twos), ended);
  }

 private:
  WARPCALC_HD int Twos(int operand) const { return group_.FindBit(operand, true, 0); }

  const Group<L, Lanes>& group_;
};

// The steps need an odd modulus. If m is even they invert m modulo a, which gives the other
// inverse.
template <int L, class Lanes>
class Inverse {
 public:
  // Modulo the odd operand, f is d times the other one and g is e times it.
  struct State {
    DivisionSteps<L> steps;
    Signed<L> d;
    Signed<L> e;
  };

  WARPCALC_HD explicit Inverse(const Group<L, Lanes>& group)
      : group_(group),
        lanes_(group.lanes),
        odd_(static_cast<int>(*group.row.operand(1) % 2)),
        inverse_(NegatedInverse(*group.row.operand(odd_))) {}

  WARPCALC_HD State Begin() const {
    return {{{group_.Operand(odd_)}, {group_.Operand(1 - odd_)}, 1}, {}, {FromWord<L>(lanes_, 1)}};
  }

  WARPCALC_HD void Step(State& state, int /*round*/, bool active) const {
    if (!state.steps.IsWanted(lanes_, active)) return;
    const Transition t = state.steps.Round(lanes_);
    const Signed<L> next_d = Follow(state, t.ff, t.fg);
    state.e = Follow(state, t.gf, t.gg);
    state.d = next_d;
  }

  WARPCALC_HD void Finish(State state, bool ended) const {
    Signed<L>& f = state.steps.f;
    NegateIf(lanes_, (f.top < 0) != (odd_ == 0), state.d);
    NegateIf(lanes_, f.top < 0, f);
    const bool exists = AreEqual(lanes_, f.limbs, FromWord<L>(lanes_, 1));
    Limbs<L> x = Reduced(state.d);
    if (lanes_.AnyInWarp(odd_ == 0)) x = Select(odd_ == 0, Exchanged(x), x);
    NegateModulo(lanes_, group_.row.flipped(), x, group_.Operand(1));
    group_.SetResult(0, Select(exists, x, Limbs<L>{}), ended);
  }

 private:
  // Adds the multiple of the modulus that makes the halving exact. A result is at most half the
  // modulus further from zero than d and e were.
  WARPCALC_HD Signed<L> Follow(const State& state, int32_t times_d, int32_t times_e) const {
    constexpr int kSpare = 32 - kDivisionStepsPerRound;
    Combination<L, Lanes> sum(lanes_);
    const uint32_t times = sum.Add(state.d, times_d).Add(state.e, times_e).lowest() * inverse_;
    return sum.Add({group_.Operand(odd_)}, static_cast<int32_t>(times << kSpare) >> kSpare)
        .Halved();
  }

  WARPCALC_HD Limbs<L> Reduced(Signed<L> x) const {
    const Limbs<L> modulus = group_.Operand(odd_);
    while (true) {
      Limbs<L> moved = x.limbs;
      const bool negative = x.top < 0;
      const uint32_t carry =
          Add(lanes_, moved, Select(negative, modulus, Complement(modulus)), negative ? 0 : 1);
      const int32_t top = x.top + static_cast<int32_t>(carry) - (negative ? 0 : 1);
      const bool moves = negative || top >= 0;
      if (!lanes_.AnyInWarp(moves)) return x.limbs;
      x = {Select(moves, moved, x.limbs), moves ? top : x.top};
    }
  }

  // From z = -1/m modulo a: 1/a modulo m is (m z + 1) / a.
  WARPCALC_HD Limbs<L> Exchanged(const Limbs<L>& z) const {
    const Divisor odd(lanes_, group_.Operand(odd_), group_.row.bits(odd_));
    const Limbs<L> scaled = RotatedDown(lanes_, z, -odd.shift());
    Limbs<L> x = odd.DivideWide(Multiply(lanes_, group_.Operand(1), scaled)).quotient;
    SettleCarries(lanes_, x, 0, 1);
    return x;
  }

  const Group<L, Lanes>& group_;
  const Lanes& lanes_;
  int odd_;  // which operand is the steps' modulus
  uint32_t inverse_;
};

}  // namespace warpcalc::bigint
