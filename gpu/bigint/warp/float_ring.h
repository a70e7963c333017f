// Montgomery's product in 52-bit limbs, on the fp64 units, after Emmart, Zheng and Weems.
//
// Two fused multiply-adds that round towards zero split a product of limbs exactly into its halves.
// Each half lands in the mantissa of a double with a known exponent, so the doubles' bits can be
// summed as integers and the exponents taken off in one go.
//
// R is 2 to the width, and at least four times the modulus and the base. Values then stay below R/2
// with no subtraction.
#pragma once

#include <bit>

#include "gpu/bigint/warp/montgomery.h"

namespace warpcalc::bigint {

inline constexpr uint64_t kFloatLimbMask = (uint64_t{1} << kFloatLimbBits) - 1;
inline constexpr uint64_t kLowBias = uint64_t{1023 + 52} << 52;    // the bits of 2^52
inline constexpr uint64_t kHighBias = uint64_t{1023 + 104} << 52;  // and of 2^104

struct Halves {
  uint64_t low;   // plus kLowBias
  uint64_t high;  // plus kHighBias
};

WARPCALC_HD Halves Split(double a, double b) {
#ifdef __CUDA_ARCH__
  const double high = __fma_rz(a, b, 0x1p104);
  const double low = __fma_rz(a, b, (0x1p104 + 0x1p52) - high);
  return {static_cast<uint64_t>(__double_as_longlong(low)),
          static_cast<uint64_t>(__double_as_longlong(high))};
#else
  const __uint128_t product = __uint128_t{static_cast<uint64_t>(a)} * static_cast<uint64_t>(b);
  return {(static_cast<uint64_t>(product) & kFloatLimbMask) + kLowBias,
          static_cast<uint64_t>(product >> kFloatLimbBits) + kHighBias};
#endif
}

// The low 52 bits.
WARPCALC_HD double AsFloatLimb(uint64_t bits) {
  bits = (bits & kFloatLimbMask) | kLowBias;
#ifdef __CUDA_ARCH__
  return __longlong_as_double(static_cast<int64_t>(bits)) - 0x1p52;
#else
  return std::bit_cast<double>(bits) - 0x1p52;
#endif
}

template <int L, class Lanes>
class FloatRing {
 public:
  struct alignas(16) Value {
    double at[L];
  };

  WARPCALC_HD explicit FloatRing(const Group<L, Lanes>& group)
      : group_(group),
        lanes_(group.lanes),
        modulus_(Load(1, 0)),
        inverse_(NegatedInverse(LimbAt(1, 0))) {}

  WARPCALC_HD Value Base() const { return Load(0, 0); }

  // 2^(26 L). It scales R/8 up, modulo m shifted to lie between R/8 and R/4.
  WARPCALC_HD Value Seed(Value& one) const {
    const Value filled = Load(1, group_.size.bits() - 2 - group_.row.bits(1));
    Value x = {};
    x.at[L - 1] = lanes_.rank == lanes_.size - 1 ? 0x1p49 : 0;
    WARPCALC_NO_UNROLL
    for (int i = 0; i <= L; ++i) {
      x = Scale(x, i == 0 ? 8 : 0x1p26, filled);
      if (i == 0) one = x;
    }
    return x;
  }

  WARPCALC_HD Value Multiply(const Value& a, const Value& b) const {
    double* const board = Post(b);
    uint64_t sums[L];
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) sums[j] = Debt(j);
    WARPCALC_NO_UNROLL
    for (int i = 0; i < L * lanes_.size; ++i) {
      uint64_t top = AddProducts(sums, a, board[i]);
      top += AddProducts(sums, modulus_, AsFloatLimb(Read(sums[0] * inverse_, 0)));
      // The bottom lane's lowest limb is now zero, which is what the top lane should take in.
      const uint64_t leaving = (sums[0] & kFloatLimbMask) | (Debt(L - 1) - 2 * kHighBias);
      sums[1] += sums[0] >> kFloatLimbBits;
      WARPCALC_UNROLL
      for (int j = 0; j + 1 < L; ++j) sums[j] = sums[j + 1];
      sums[L - 1] = top + Read(leaving, lanes_.rank + 1);
    }
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) sums[j] -= Debt(j);
    return Settle(sums, 0);
  }

  // x is at most m.
  WARPCALC_HD void SetResult(const Value& x, bool wanted) const {
    bool differs = false;
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) differs |= x.at[j] != modulus_.at[j];
    const bool is_modulus = lanes_.Vote(differs) == 0;
    const double* const board = Post(x);
    const auto limb = [&](uint32_t i) {
      return static_cast<int>(i) < L * lanes_.size && !is_modulus ? static_cast<uint64_t>(board[i])
                                                                  : 0;
    };
    for (uint32_t word = lanes_.rank; wanted && word < group_.row.format.results[0];
         word += lanes_.size) {
      const uint32_t i = 32 * word / kFloatLimbBits;
      const uint32_t bit = 32 * word % kFloatLimbBits;
      group_.row.output[word] =
          static_cast<uint32_t>(limb(i) >> bit | limb(i + 1) << (kFloatLimbBits - bit));
    }
  }

 private:
  // A column starts in debt by the biases that it will gather on its way down to the lane's bottom.
  WARPCALC_HD static constexpr uint64_t Debt(int column) {
    return 0 - 2 * (kLowBias + column * (kLowBias + kHighBias));
  }

  // sums += x * factor, with the biases. Returns the column above the top one.
  WARPCALC_HD static uint64_t AddProducts(uint64_t (&sums)[L], const Value& x, double factor) {
    uint64_t high = 0;
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) {
      const Halves product = Split(x.at[j], factor);
      sums[j] += product.low + high;
      high = product.high;
    }
    return high;
  }

  WARPCALC_HD uint64_t Read(uint64_t value, int from) const {
    const uint64_t high = lanes_.Read(static_cast<uint32_t>(value >> 32), from);
    return high << 32 | lanes_.Read(static_cast<uint32_t>(value), from);
  }

  WARPCALC_HD uint64_t LimbAt(int operand, int bit) const {
    return uint64_t{group_.row.BitsAt(operand, bit + 32)} << 32 | group_.row.BitsAt(operand, bit);
  }

  // An operand, shifted up.
  WARPCALC_HD Value Load(int operand, int shift) const {
    Value x;
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j)
      x.at[j] = AsFloatLimb(LimbAt(operand, (L * lanes_.rank + j) * kFloatLimbBits - shift));
    return x;
  }

  // Lets every lane read all of x.
  WARPCALC_HD double* Post(const Value& x) const {
    double* const board = lanes_.template Board<L>();
    lanes_.Sync();  // ends the reads of the last number
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) board[L * lanes_.rank + j] = x.at[j];
    lanes_.Sync();  // publishes this one
    return board;
  }

  // Carries columns into limbs, modulo R. `above` is the column over this lane's top.
  WARPCALC_HD Value Settle(uint64_t (&sums)[L], uint64_t above) const {
    // A second turn is needed only when a carry crosses a whole limb.
    do {
      const uint64_t from_below = Read(above + (sums[L - 1] >> kFloatLimbBits), lanes_.rank - 1);
      above = 0;
      sums[L - 1] &= kFloatLimbMask;
      if (lanes_.rank > 0) sums[0] += from_below;
      WARPCALC_UNROLL
      for (int j = 1; j < L; ++j) {
        sums[j] += sums[j - 1] >> kFloatLimbBits;
        sums[j - 1] &= kFloatLimbMask;
      }
    } while (lanes_.AnyInWarp(sums[L - 1] > kFloatLimbMask));
    Value x;
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) x.at[j] = AsFloatLimb(sums[j]);
    return x;
  }

  // x * factor, less enough times `filled` to leave under twice that. The top limbs tell how many;
  // adding 2 covers both the limbs below and a division that rounds up.
  WARPCALC_HD Value Scale(const Value& x, double factor, Value filled) const {
    const auto estimate = static_cast<uint32_t>(x.at[L - 1] * factor / (filled.at[L - 1] + 2));
    const uint32_t times = lanes_.Read(estimate, lanes_.size - 1);
    uint64_t sums[L];
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) {
      filled.at[j] = (0x1p52 - 1) - filled.at[j];
      sums[j] = Debt(j == 0 ? 0 : 1) - (j == 0 ? 0 : Debt(0));
    }
    if (lanes_.rank == 0) sums[0] += times;
    const uint64_t above = AddProducts(sums, x, factor) + AddProducts(sums, filled, times);
    return Settle(sums, above - 2 * kHighBias);
  }

  const Group<L, Lanes>& group_;
  const Lanes& lanes_;
  Value modulus_;
  uint64_t inverse_;
};

}  // namespace warpcalc::bigint
