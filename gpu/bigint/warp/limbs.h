// Arithmetic on a number spread over a group of lanes, L 32-bit limbs in each, low limbs first.
//
// A `Lanes` type is the group: on a card part of a warp, in tests a simulation of one. It has
//   int size, rank             a power of two up to 32, and this lane's place
//   uint32_t Read(value, from) the value that lane `from`, modulo size, passed
//   uint32_t Vote(bool)        one bit for each lane of the group
//   bool AnyInWarp(bool)
//   double* Board<N>()         memory that the group shares, for N values a lane
//   void Sync()                orders the lanes' uses of that memory
// Every lane of the warp must make the same calls, so these functions mask rather than branch.
#pragma once

#include <cstdint>

#include "gpu/core/portable.h"

namespace warpcalc::bigint {

template <int L>
struct alignas(L % 4 == 0 ? 16 : 8) Limbs {
  static_assert(L % 2 == 0, "products are accumulated in aligned pairs");
  uint32_t at[L];
};

// A chain of additions linked by the carry flag. On a card the flag is the hardware's, so two
// chains must not be interleaved.
class Chain {
 public:
  // Step 0 starts a chain; later steps take the carry of the one before.
  WARPCALC_HD uint32_t Add(int step, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    if (step == 0) {
      asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    } else {
      asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    }
    return a;
#else
    const uint64_t sum = uint64_t{a} + b + (step == 0 ? 0 : carry_);
    carry_ = static_cast<uint32_t>(sum >> 32);
    return static_cast<uint32_t>(sum);
#endif
  }

  // (high, low) += a * b. The two halves assemble to one wide multiply-add.
  WARPCALC_HD void AddProduct(int step, uint32_t a, uint32_t b, uint32_t& low, uint32_t& high) {
#ifdef __CUDA_ARCH__
    if (step == 0) {
      asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(low) : "r"(a), "r"(b));
    } else {
      asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(low) : "r"(a), "r"(b));
    }
    asm volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(high) : "r"(a), "r"(b));
#else
    const uint64_t product = uint64_t{a} * b;
    low = Add(step, low, static_cast<uint32_t>(product));
    high = Add(1, high, static_cast<uint32_t>(product >> 32));
#endif
  }

  WARPCALC_HD uint32_t PlusCarry(uint32_t a) { return Add(1, a, 0); }

 private:
  [[maybe_unused]] uint32_t carry_ = 0;
};

// Moves a lane's limbs in the widest accesses that L allows; `words` is aligned for them.
template <int L>
WARPCALC_HD Limbs<L> LoadLimbs(const uint32_t* words) {
  return *reinterpret_cast<const Limbs<L>*>(words);
}

template <int L>
WARPCALC_HD void StoreLimbs(uint32_t* words, const Limbs<L>& x) {
  *reinterpret_cast<Limbs<L>*>(words) = x;
}

template <int L>
WARPCALC_HD Limbs<L> Select(bool first, const Limbs<L>& a, const Limbs<L>& b) {
  Limbs<L> x;
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) x.at[i] = first ? a.at[i] : b.at[i];
  return x;
}

template <int L>
WARPCALC_HD Limbs<L> Complement(Limbs<L> x) {
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) x.at[i] = ~x.at[i];
  return x;
}

template <class Lanes, int L>
WARPCALC_HD bool IsZero(const Lanes& lanes, const Limbs<L>& x) {
  uint32_t any = 0;
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) any |= x.at[i];
  return lanes.Vote(any != 0) == 0;
}

template <class Lanes, int L>
WARPCALC_HD bool AreEqual(const Lanes& lanes, Limbs<L> x, const Limbs<L>& y) {
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) x.at[i] ^= y.at[i];
  return IsZero(lanes, x);
}

template <int L, class Lanes>
WARPCALC_HD Limbs<L> FromWord(const Lanes& lanes, uint32_t word) {
  Limbs<L> x = {};
  x.at[0] = lanes.rank == 0 ? word : 0;
  return x;
}

// Adds a word within the lane, and returns the lane's carry.
template <int L>
WARPCALC_HD uint32_t AddWord(Limbs<L>& x, uint32_t word) {
  Chain chain;
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) x.at[i] = chain.Add(i, x.at[i], i == 0 ? word : 0);
  return chain.PlusCarry(0);
}

// Passes each lane's carry on through the lanes above, all at once: adding the vote of lanes that
// carry to the vote of lanes that are all ones ripples exactly as the limbs would. Returns the
// whole number's carry.
template <class Lanes, int L>
WARPCALC_HD uint32_t SettleCarries(const Lanes& lanes, Limbs<L>& x, uint32_t carry,
                                   uint32_t carry_in) {
  uint32_t all = x.at[0];
  WARPCALC_UNROLL
  for (int i = 1; i < L; ++i) all &= x.at[i];
  const uint64_t passing = lanes.Vote(all == UINT32_MAX);
  const uint64_t arriving =
      ((uint64_t{lanes.Vote(carry != 0)} << 1 | carry_in) + passing) ^ passing;
  AddWord(x, static_cast<uint32_t>(arriving >> lanes.rank) & 1);
  return static_cast<uint32_t>(arriving >> lanes.size) & 1;
}

// x += y + carry_in. Returns the carry.
template <class Lanes, int L>
WARPCALC_HD uint32_t Add(const Lanes& lanes, Limbs<L>& x, const Limbs<L>& y,
                         uint32_t carry_in = 0) {
  Chain chain;
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) x.at[i] = chain.Add(i, x.at[i], y.at[i]);
  return SettleCarries(lanes, x, chain.PlusCarry(0), carry_in);
}

// x -= y. Returns whether x was at least y.
template <class Lanes, int L>
WARPCALC_HD bool Subtract(const Lanes& lanes, Limbs<L>& x, const Limbs<L>& y) {
  return Add(lanes, x, Complement(y), 1) != 0;
}

// Subtracts y unless x is less. `carry` is a bit above x's top.
template <class Lanes, int L>
WARPCALC_HD bool SubtractIfReached(const Lanes& lanes, Limbs<L>& x, const Limbs<L>& y,
                                   bool carry = false) {
  Limbs<L> less = x;
  const bool reached = Subtract(lanes, less, y) || carry;
  x = Select(reached, less, x);
  return reached;
}

// If `wanted`, x becomes -x modulo m. Returns whether it changed.
template <class Lanes, int L>
WARPCALC_HD bool NegateModulo(const Lanes& lanes, bool wanted, Limbs<L>& x, Limbs<L> m) {
  Subtract(lanes, m, x);
  const bool changes = !IsZero(lanes, x) && wanted;
  x = Select(changes, m, x);
  return changes;
}

// x += y * factor + word, within the lane. Returns what spills over its top.
template <int L>
WARPCALC_HD uint32_t AddMultiple(Limbs<L>& x, const Limbs<L>& y, uint32_t factor, uint32_t word) {
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) {
    const uint64_t sum = uint64_t{y.at[i]} * factor + x.at[i] + word;
    x.at[i] = static_cast<uint32_t>(sum);
    word = static_cast<uint32_t>(sum >> 32);
  }
  return word;
}

// Adds each lane's spill to the lane above. Returns the word above x's top.
template <class Lanes, int L>
WARPCALC_HD uint32_t SettleSpills(const Lanes& lanes, Limbs<L>& x, uint32_t spill) {
  const uint32_t from_below = lanes.Read(spill, lanes.rank - 1);
  const uint32_t carry = AddWord(x, lanes.rank == 0 ? 0 : from_below);
  const uint32_t rippled = SettleCarries(lanes, x, carry, 0);
  return lanes.Read(spill, lanes.size - 1) + rippled;
}

// Shifts by 0 to 32 bits. `top` is the word above x.
template <class Lanes, int L>
WARPCALC_HD void ShiftDown(const Lanes& lanes, Limbs<L>& x, int bits, uint32_t top) {
  const uint32_t above = lanes.Read(x.at[0], lanes.rank + 1);
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) {
    const uint64_t next = i + 1 < L ? x.at[(i + 1) % L] : lanes.rank + 1 < lanes.size ? above : top;
    x.at[i] = static_cast<uint32_t>((next << 32 | x.at[i]) >> bits);
  }
}

// By any number of bits, negative for upwards. It is a shift where the bits that come round are
// zeros.
template <class Lanes, int L>
WARPCALC_HD Limbs<L> RotatedDown(const Lanes& lanes, Limbs<L> x, int bits) {
  if (bits < 0) bits += 32 * L * lanes.size;
  WARPCALC_UNROLL
  for (int i = 0; i < L; ++i) x.at[i] = lanes.Read(x.at[i], lanes.rank + bits / (32 * L));
  WARPCALC_NO_UNROLL
  for (int left = bits % (32 * L); lanes.AnyInWarp(left > 0); left -= 32)
    ShiftDown(lanes, x, left < 0 ? 0 : left < 32 ? left : 32, lanes.Read(x.at[0], 0));
  return x;
}

}  // namespace warpcalc::bigint
