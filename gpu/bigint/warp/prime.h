// The three stages of the Baillie-PSW test: trial division, a strong test to base 2, and an extra
// strong Lucas test with Baillie's parameters. Each is a routine of its own, so that the many rows
// that fail early do not wait in a warp for the few that go on.
#pragma once

#include "gpu/bigint/warp/divide.h"
#include "gpu/bigint/warp/montgomery.h"

namespace warpcalc::bigint {

// n divided by a power of 2^32, modulo an odd k. That power is a square, so this is as good as n
// for telling multiples and Jacobi symbols.
WARPCALC_HD uint32_t ScaledResidue(const RowMemory& row, uint32_t k) {
  const uint32_t inverse = NegatedInverse(k);
  uint64_t residue = 0;
  for (int i = 0; 32 * i < row.bits(0); ++i) {
    residue += row.operand(0)[i];
    residue = (residue + uint64_t{static_cast<uint32_t>(residue) * inverse} * k) >> 32;
  }
  return static_cast<uint32_t>(residue) % k;
}

// The Jacobi symbol (k / n), for odd k and n.
WARPCALC_HD int Jacobi(uint32_t k, const RowMemory& row) {
  int sign = (k & *row.operand(0) & 2) != 0 ? -1 : 1;
  for (uint32_t a = ScaledResidue(row, k); a != 0;) {
    for (; a % 2 == 0; a /= 2) sign = k % 8 == 3 || k % 8 == 5 ? -sign : sign;
    if ((a & k & 2) != 0) sign = -sign;
    const uint32_t rest = k % a;
    k = a;
    a = rest;
  }
  return k == 1 ? sign : 0;
}

template <int L, class Lanes>
WARPCALC_HD void SieveRow(const Group<L, Lanes>& group) {
  const RowMemory& row = group.row;
  const uint32_t limit = SieveLimit(row.bits(0));
  const uint32_t low = *row.operand(0);
  const uint32_t small = row.bits(0) <= 32 ? low : UINT32_MAX;
  bool composite = small < 2 || (low % 2 == 0 && small != 2);
  for (uint32_t k = 3 + 2 * group.lanes.rank; !composite && k < limit && k < small;
       k += 2 * group.lanes.size) {
    composite = ScaledResidue(row, k) == 0;
  }
  composite = group.lanes.Vote(composite) != 0;
  group.SetVerdict(composite ? kComposite : small < limit * limit ? kPrime : kOpen);
}

// Numbers below n, in Montgomery form.
template <int L, class Lanes>
class Residues {
 public:
  WARPCALC_HD explicit Residues(const Group<L, Lanes>& group)
      : group_(group), lanes_(group.lanes), montgomery_(group.lanes, group.Operand(0)) {}

  WARPCALC_HD Limbs<L> One() const {
    Limbs<L> rest = {};
    Subtract(lanes_, rest, n());
    return Divisor(lanes_, n(), group_.row.bits(0)).Divide(rest).remainder;
  }

  WARPCALC_HD Limbs<L> Product(const Limbs<L>& a, const Limbs<L>& b) const {
    Limbs<L> x = montgomery_.Multiply(a, b);
    SubtractIfReached(lanes_, x, n());
    return x;
  }

  WARPCALC_HD Limbs<L> Sum(Limbs<L> a, const Limbs<L>& b) const {
    AddModulo(lanes_, a, b, n());
    return a;
  }

  WARPCALC_HD Limbs<L> Difference(Limbs<L> a, const Limbs<L>& b) const {
    const bool reached = Subtract(lanes_, a, b);
    Add(lanes_, a, Select(reached, Limbs<L>{}, n()));
    return a;
  }

  // 1 if a is b, -1 if it is -b, and otherwise 0.
  WARPCALC_HD int Likeness(const Limbs<L>& a, const Limbs<L>& b) const {
    const bool opposite = IsZero(lanes_, Sum(a, b));
    return AreEqual(lanes_, a, b) ? 1 : opposite ? -1 : 0;
  }

 private:
  WARPCALC_HD const Limbs<L>& n() const { return montgomery_.modulus(); }

  const Group<L, Lanes>& group_;
  const Lanes& lanes_;
  Montgomery<L, Lanes> montgomery_;
};

// With n - 1 = d 2^s: passes if 2^d is 1, or if -1 is among it and its next s - 1 squares. A round
// takes a bit of n - 1.
template <int L, class Lanes>
class StrongTest {
 public:
  struct State {
    Limbs<L> power;
    Limbs<L> one;
    bool passed;
  };

  WARPCALC_HD explicit StrongTest(const Group<L, Lanes>& group)
      : group_(group), residues_(group), twos_(group.FindBit(0, true, 1)) {}

  WARPCALC_HD State Begin() const {
    const Limbs<L> one = residues_.One();
    return {one, one, false};
  }

  WARPCALC_HD void Step(State& state, int round, bool /*active*/) const {
    const int bit = group_.row.bits(0) - 1 - round;
    const Limbs<L> square = residues_.Product(state.power, state.power);
    state.power =
        residues_.Sum(square, Select(group_.row.BitsAt(0, bit) % 2 != 0, square, Limbs<L>{}));
    if (!group_.lanes.AnyInWarp(bit <= twos_)) return;
    const int likeness = residues_.Likeness(state.power, state.one);
    state.passed |= bit == twos_ ? likeness != 0 : bit < twos_ && likeness < 0;
  }

  WARPCALC_HD void Finish(const State& state, bool ended) const {
    group_.SetVerdict(state.passed ? kOpen : kComposite, ended);
  }

 private:
  const Group<L, Lanes>& group_;
  Residues<L, Lanes> residues_;
  int twos_;
};

// The sequence has V[0] = 2, V[1] = P and Q = 1, for the least P from 3 with (P^2 - 4 / n) = -1.
// With n + 1 = d 2^s: passes if V[d] is 2 and V[d+1] is P, up to a common sign, or if V[d 2^r] is 0
// for some r below s - 1. A round takes a bit of n + 1.
template <int L, class Lanes>
class LucasTest {
 public:
  struct State {
    Limbs<L> v;  // V[k], where k is the bits taken so far
    Limbs<L> next;
    Limbs<L> two;
    Limbs<L> p;
    Verdict verdict;
  };

  WARPCALC_HD explicit LucasTest(const Group<L, Lanes>& group)
      : group_(group), residues_(group), twos_(group.FindBit(0, false, 0)) {}

  WARPCALC_HD State Begin() const {
    const uint32_t parameter = Parameter();
    const Limbs<L> one = residues_.One();
    Limbs<L> p = {};
    WARPCALC_NO_UNROLL
    for (uint32_t bit = kSearchLimit / 2; bit > 0; bit /= 2)
      p = residues_.Sum(residues_.Sum(p, p), Select((parameter & bit) != 0, one, Limbs<L>{}));
    const Limbs<L> two = residues_.Sum(one, one);
    return {two, p, two, p, parameter == 0 ? kComposite : kOpen};
  }

  WARPCALC_HD void Step(State& state, int round, bool /*active*/) const {
    const int bit = group_.row.bits(0) - round;
    const bool set = bit == twos_ || (bit > twos_ && group_.row.BitsAt(0, bit) % 2 != 0);
    const Limbs<L> root = Select(set, state.next, state.v);
    const Limbs<L> odd = residues_.Difference(residues_.Product(state.v, state.next), state.p);
    const Limbs<L> even = residues_.Difference(residues_.Product(root, root), state.two);
    state.v = Select(set, odd, even);
    state.next = Select(set, even, odd);

    if (!group_.lanes.AnyInWarp(bit <= twos_)) return;
    const int first = residues_.Likeness(state.v, state.two);
    const int second = residues_.Likeness(state.next, state.p);
    const bool vanishes = IsZero(group_.lanes, state.v) && bit > 1 && bit <= twos_;
    if (state.verdict == kOpen && (vanishes || (bit == twos_ && first * second == 1)))
      state.verdict = kPrime;
  }

  WARPCALC_HD void Finish(const State& state, bool ended) const {
    group_.SetVerdict(state.verdict == kPrime ? kPrime : kComposite, ended);
  }

 private:
  // A square has no P. But one that passed the strong test is made of Wieferich primes, and the
  // search meets a factor at 1,093 or 3,511, the only ones below 2^64. A prime would have to be
  // a square modulo all 6,542 primes below the limit to reach it.
  static constexpr uint32_t kSearchLimit = 1 << 16;

  // P, or 0 if n is composite. P^2 - 4 is (P - 2)(P + 2), so P follows from the least non-square.
  WARPCALC_HD uint32_t Parameter() const {
    const Lanes& lanes = group_.lanes;
    const RowMemory& row = group_.row;
    const uint32_t low = *row.operand(0) % 8;
    uint32_t found = Jacobi(5, row) < 0     ? 5
                     : Jacobi(3, row) < 0   ? 6
                     : Jacobi(7, row) < 0   ? 7
                     : low == 3 || low == 5 ? 8
                                            : 0;
    for (uint32_t first = 11; first + 2 * kWarpSize < kSearchLimit && lanes.AnyInWarp(found == 0);
         first += 2 * lanes.size) {
      const int symbol = found == 0 ? Jacobi(first + 2 * lanes.rank, row) : 1;
      const uint32_t stops = lanes.Vote(symbol != 1);
      const uint32_t factors = lanes.Vote(symbol == 0);
      for (int lane = 0; lane < lanes.size && found == 0; ++lane) {
        if ((stops >> lane) % 2 != 0) found = (factors >> lane) % 2 != 0 ? 2 : first + 2 * lane;
      }
    }
    return found == 0 ? 0 : found - 2;
  }

  const Group<L, Lanes>& group_;
  Residues<L, Lanes> residues_;
  int twos_;
};

}  // namespace warpcalc::bigint
