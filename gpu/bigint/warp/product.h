// Schoolbook products of numbers spread over lanes.
#pragma once

#include "gpu/bigint/warp/limbs.h"

namespace warpcalc::bigint {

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
    return SettleSpills(lanes, x, chain.Add(L, even_[L], odd_[L - 1]));
  }

 private:
  uint32_t even_[L + 1] = {};
  uint32_t odd_[L + 1] = {};
  uint32_t left_over_ = 0;  // belongs to even_[0]
};

// Returns the high half of a * b. The limbs of the low half leave the bottom lane and come round to
// the top one: there `take(lane, limbs)` gets each lane's share in turn.
template <class Lanes, int L, class Take>
WARPCALC_HD Limbs<L> Multiply(const Lanes& lanes, const Limbs<L>& a, const Limbs<L>& b, Take take) {
  ProductSum<L> sum;
  Limbs<L> x;
  WARPCALC_NO_UNROLL
  for (int lane = 0; lane < lanes.size; ++lane) {
    WARPCALC_UNROLL
    for (int i = 0; i < L; ++i) {
      sum.template Add<true>(a, lanes.Read(b.at[i], lane));
      x.at[i] = lanes.Read(sum.lowest(), lanes.rank + 1);
      sum.Shift(lanes.rank == lanes.size - 1 ? 0 : x.at[i]);
    }
    take(lane, x);
  }
  sum.Finish(lanes, x);
  return x;
}

template <int L>
struct Wide {
  Limbs<L> low;
  Limbs<L> high;
};

template <class Lanes, int L>
WARPCALC_HD Wide<L> Multiply(const Lanes& lanes, const Limbs<L>& a, const Limbs<L>& b) {
  Wide<L> product{};
  product.high = Multiply(lanes, a, b, [&](int lane, const Limbs<L>& share) {
    WARPCALC_UNROLL
    for (int i = 0; i < L; ++i) {
      const uint32_t limb = lanes.Read(share.at[i], lanes.size - 1);
      if (lane == lanes.rank) product.low.at[i] = limb;
    }
  });
  return product;
}

}  // namespace warpcalc::bigint
