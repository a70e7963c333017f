// Arithmetic on a number spread over a group of lanes, L 32-bit limbs in each, low limbs first.
//
// A `Lanes` type is the group: on a card part of a warp, in tests a simulation of one. It has
//   int size, rank             a power of two up to 32, and this lane's place
//   uint32_t Read(value, from) the value that lane `from`, modulo size, passed
//   uint32_t Vote(bool)        one bit for each lane of the group
//   bool AnyInWarp(bool)
// Every lane of the warp must make the same calls, so these functions mask rather than branch.
#pragma once

#include <cstdint>
#include <cstring>

#include "gpu/core/portable.h"

namespace warpcalc::bigint {

template <int L>
struct Limbs {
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
struct alignas(L % 4 == 0 ? 16 : 8) LimbVector {
  static constexpr int kWords = L % 4 == 0 ? 4 : 2;
  uint32_t at[kWords];
};

template <int L>
WARPCALC_HD Limbs<L> LoadLimbs(const uint32_t* words) {
  constexpr int kWords = LimbVector<L>::kWords;
  Limbs<L> x;
  WARPCALC_UNROLL
  for (int i = 0; i < L; i += kWords) {
    const LimbVector<L> vector = *reinterpret_cast<const LimbVector<L>*>(words + i);
    WARPCALC_UNROLL
    for (int j = 0; j < kWords; ++j) x.at[i + j] = vector.at[j];
  }
  return x;
}

template <int L>
WARPCALC_HD void StoreLimbs(uint32_t* words, const Limbs<L>& x) {
  constexpr int kWords = LimbVector<L>::kWords;
  WARPCALC_UNROLL
  for (int i = 0; i < L; i += kWords) {
    LimbVector<L> vector;
    WARPCALC_UNROLL
    for (int j = 0; j < kWords; ++j) vector.at[j] = x.at[i + j];
    *reinterpret_cast<LimbVector<L>*>(words + i) = vector;
  }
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

// A lane's share of a running sum of products that moves down a limb at a time.
//
// A wide multiply-add needs an aligned pair of registers, so products of even and of odd limbs are
// summed apart: even_[i] has weight 2^(32i) and odd_[i] 2^(32(i+1)). Moving down exchanges the two.
// What spills over a lane's top stays with it until Finish.
template <int L>
class ProductSum {
 public:
  // The first addition after each Shift has to be made with kFirst.
  template <bool kFirst>
  WARPCALC_HD void Add(const Limbs<L>& x, uint32_t factor) {
    Chain chain;
    if constexpr (kFirst) even_[0] = chain.Add(0, even_[0], left_over_);
    WARPCALC_UNROLL
    for (int i = 0; i < L; i += 2) {
      chain.AddProduct(i + (kFirst ? 1 : 0), x.at[i + 1], factor, odd_[i], odd_[i + 1]);
    }
    odd_[L] = chain.PlusCarry(odd_[L]);
    WARPCALC_UNROLL
    for (int i = 0; i < L; i += 2) chain.AddProduct(i, x.at[i], factor, even_[i], even_[i + 1]);
    even_[L] = chain.PlusCarry(even_[L]);
  }

  WARPCALC_HD uint32_t lowest() const { return even_[0]; }

  // Drops the lowest limb, and takes in the one that the lane above dropped.
  WARPCALC_HD void Shift(uint32_t from_above) {
    left_over_ = even_[1];
    WARPCALC_UNROLL
    for (int i = 0; i <= L; ++i) {
      const uint32_t moved = i + 2 <= L ? even_[(i + 2) % (L + 1)] : 0;
      even_[i] = odd_[i];
      odd_[i] = moved;
    }
    Chain chain;
    odd_[L - 2] = chain.Add(0, odd_[L - 2], from_above);
    odd_[L - 1] = chain.PlusCarry(0);
  }

  // After a Shift: writes the sum as a plain number, and returns what lies above its top limb.
  template <class Lanes>
  WARPCALC_HD uint32_t Finish(const Lanes& lanes, Limbs<L>& x) const {
    Chain chain;
    x.at[0] = chain.Add(0, even_[0], left_over_);
    WARPCALC_UNROLL
    for (int i = 1; i < L; ++i) x.at[i] = chain.Add(i, even_[i], odd_[i - 1]);
    const uint32_t spill = chain.Add(L, even_[L], odd_[L - 1]);
    const uint32_t from_below = lanes.Read(spill, lanes.rank - 1);
    const uint32_t carry = AddWord(x, lanes.rank == 0 ? 0 : from_below);
    const uint32_t rippled = SettleCarries(lanes, x, carry, 0);
    return lanes.Read(spill, lanes.size - 1) + rippled;
  }

 private:
  uint32_t even_[L + 1] = {};
  uint32_t odd_[L + 1] = {};
  uint32_t left_over_ = 0;  // belongs to even_[0]
};

}  // namespace warpcalc::bigint
