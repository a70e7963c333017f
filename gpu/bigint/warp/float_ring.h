// Montgomery's product in 52-bit limbs, on the fp64 units, after Emmart, Zheng and Weems.
//
// Two fused multiply-adds that round towards zero split a product of limbs exactly into its halves.
// Each half lands in the mantissa of a double with a known exponent, so the doubles' bits can be
// summed as integers and the exponents taken off in one go.
//
// R is 2 to the width, and at least four times the modulus and the base. Values then stay below R/2
// with no subtraction. Their limbs are signed, from -2^51 to 2^51, so that twice the product of two
// limbs still splits exactly, as a square needs. The modulus keeps unsigned limbs.
#pragma once

#include <bit>

#include "gpu/bigint/warp/montgomery.h"

namespace warpcalc::bigint {

inline constexpr uint64_t kFloatLimbMask = (uint64_t{1} << kFloatLimbBits) - 1;
inline constexpr uint64_t kHalfFloatLimb = uint64_t{1} << (kFloatLimbBits - 1);

enum class Signs : uint8_t { kUnsigned, kSigned };

// The bits of 2^52, and of the number that brings a product into the range from 2^104 to 2^105.
inline constexpr uint64_t kLowBias = uint64_t{1023 + 52} << 52;
template <Signs kSigns>
inline constexpr uint64_t kHighBias =
    (uint64_t{1023 + 104} << 52) + (kSigns == Signs::kSigned ? kHalfFloatLimb : 0);

struct Halves {
  uint64_t low;   // plus kLowBias
  uint64_t high;  // plus kHighBias
};

// An unsigned product is below 2^104, and a signed one lies within 2^103 of zero.
template <Signs kSigns>
WARPCALC_HD Halves Split(double a, double b) {
#ifdef __CUDA_ARCH__
  constexpr double kOffset = kSigns == Signs::kSigned ? 0x1.8p104 : 0x1p104;
  const double high = __fma_rz(a, b, kOffset);
  const double low = __fma_rz(a, b, (kOffset + 0x1p52) - high);
  return {static_cast<uint64_t>(__double_as_longlong(low)),
          static_cast<uint64_t>(__double_as_longlong(high))};
#else
  const __int128_t product = __int128_t{static_cast<int64_t>(a)} * static_cast<int64_t>(b);
  return {(static_cast<uint64_t>(product) & kFloatLimbMask) + kLowBias,
          static_cast<uint64_t>(product >> kFloatLimbBits) + kHighBias<kSigns>};
#endif
}

// The low 52 bits, less `offset`.
WARPCALC_HD double AsFloatLimb(uint64_t bits, double offset = 0) {
  bits = (bits & kFloatLimbMask) | kLowBias;
#ifdef __CUDA_ARCH__
  return __longlong_as_double(static_cast<int64_t>(bits)) - (0x1p52 + offset);
#else
  return std::bit_cast<double>(bits) - (0x1p52 + offset);
#endif
}

// What a column, which may be negative, hands to the next.
WARPCALC_HD uint64_t CarryOf(uint64_t column) {
  return static_cast<uint64_t>(static_cast<int64_t>(column) >> kFloatLimbBits);
}

// A product takes a step for each limb of its second factor. A step adds that limb times the first
// factor, clears the lowest column with a multiple of the modulus, and moves all columns down.
template <int L, class Lanes>
class FloatRing {
 public:
  struct alignas(L % 2 == 0 ? 16 : 8) Value {
    double at[L];
  };

  WARPCALC_HD explicit FloatRing(const Group<L, Lanes>& group)
      : group_(group),
        lanes_(group.lanes),
        modulus_(Load(1, 0)),
        inverse_(NegatedInverse(LimbAt(1, 0))) {}

  WARPCALC_HD Value Base() const { return Recoded<kSigned>(Load(0, 0)); }

  // 2^(26 L). It scales R/8 up, modulo m shifted to lie between R/8 and R/4.
  WARPCALC_HD Value Seed(Value& one) const {
    const Value filled = Load(1, group_.size.bits() - 2 - group_.row.bits(1));
    Value x = {};
    x.at[L - 1] = is_top() ? 0x1p49 : 0;
    WARPCALC_NO_UNROLL
    for (int i = 0; i <= L; ++i) {
      x = Scale(x, i == 0 ? 8 : 0x1p26, filled);
      if (i == 0) one = Recoded<kSigned>(x);
    }
    return Recoded<kSigned>(x);
  }

  WARPCALC_HD Value Multiply(const Value& a, const Value& b) const {
    constexpr Debts kDebts = DebtsOf(/*squares=*/false);
    Factors factors{Post(b)};
    uint64_t sums[L];
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) sums[j] = kDebts.at_first[j];
    WARPCALC_NO_UNROLL
    for (int i = 0; i < L * lanes_.size; ++i)
      Reduce(sums, AddProducts<kSigned>(sums, a, factors.Next()) + kDebts.entering[0]);
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) sums[j] -= kDebts.at_first[j];
    return Settle<kSigned>(sums, 0);
  }

  // Each lane's limbs fall into bands. The step for a limb of any lane leaves out each lane's lower
  // bands, and counts the higher ones twice. So all lanes skip the same products, over a fifth of
  // the whole.
  WARPCALC_HD Value Square(const Value& x) const {
    constexpr Debts kDebts = DebtsOf(/*squares=*/true);
    Factors factors{Post(x)};
    uint64_t sums[L];
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) sums[j] = kDebts.at_first[j];
    WARPCALC_NO_UNROLL
    for (int lane = 0; lane < lanes_.size; ++lane) {
      WARPCALC_UNROLL
      for (int first = 0; first < L; first += kBand) {
        const int end = first + kBand < L ? first + kBand : L;
        WARPCALC_NO_UNROLL
        for (int k = first; k < end; ++k) {
          const double factor = factors.Next();
          uint64_t high = 0;
          uint64_t debt = 0;  // selected, since an index would put the debts in memory
          WARPCALC_UNROLL
          for (int j = 0; j < L; ++j) {
            if (j < first) continue;
            const Halves product = Split<kSigned>(x.at[j], j < end ? factor : factor + factor);
            sums[j] += product.low + high;
            high = product.high;
            if (j < end && (j == first || j == k)) debt = kDebts.entering[j];
          }
          Reduce(sums, high + debt);
        }
      }
    }
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) sums[j] -= kDebts.at_first[j];
    return Settle<kSigned>(sums, 0);
  }

  // The value is at most m.
  WARPCALC_HD void SetResult(const Value& value, bool wanted) const {
    const Value x = Recoded<kUnsigned>(value);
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
  static constexpr Signs kUnsigned = Signs::kUnsigned;
  static constexpr Signs kSigned = Signs::kSigned;
  // On an H200, modexp_2048 runs at 507 k/s with bands of 2 limbs and 500 k/s with 4. With 1 it is
  // 444 k/s, since a square's 55 KB of code then outgrow the instruction cache.
  static constexpr int kBand = 2;

  // Reads a board's limbs in turn, each a step before its use, which gains modexp_2048 6%. So it
  // also reads the board's spare value.
  struct Factors {
    const double* at;
    double ahead = *at;

    WARPCALC_HD double Next() {
      const double factor = ahead;
      ahead = *++at;
      return factor;
    }
  };

  // A column starts in debt by the biases that it will gather on its way down to the lane's bottom.
  // They repeat every L steps.
  struct Debts {
    uint64_t at_first[L] = {};  // by column
    uint64_t entering[L] = {};  // by the step that makes the new top column, from its high halves
  };

  WARPCALC_HD static constexpr Debts DebtsOf(bool squares) {
    const auto debt = [&](int column, int step) {
      uint64_t biases = 0;
      for (; column >= 0; --column, ++step) {
        const int first = squares ? step % L / kBand * kBand : 0;
        if (column < L) biases += column >= first ? 2 * kLowBias : kLowBias;
        if (column > 0) biases += kHighBias<kUnsigned> + (column > first ? kHighBias<kSigned> : 0);
      }
      return 0 - biases;
    };
    Debts debts;
    for (int i = 0; i < L; ++i) {
      debts.at_first[i] = debt(i, 0);
      debts.entering[i] = debt(L, i);
    }
    return debts;
  }

  WARPCALC_HD bool is_top() const { return lanes_.rank == lanes_.size - 1; }

  // sums += x * factor, with the biases. Returns the column above the top one.
  template <Signs kSigns>
  WARPCALC_HD static uint64_t AddProducts(uint64_t (&sums)[L], const Value& x, double factor) {
    uint64_t high = 0;
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) {
      const Halves product = Split<kSigns>(x.at[j], factor);
      sums[j] += product.low + high;
      high = product.high;
    }
    return high;
  }

  // The rest of a step. `top` is the column above the top one.
  WARPCALC_HD void Reduce(uint64_t (&sums)[L], uint64_t top) const {
    // What column 0 still owes is a multiple of 2^52, so its limb is already right.
    top += AddProducts<kUnsigned>(sums, modulus_, AsFloatLimb(Read(sums[0] * inverse_, 0)));
    // The bottom lane's lowest limb is now zero, which is what the top lane should take in.
    const uint64_t leaving = sums[0] & kFloatLimbMask;
    sums[1] += CarryOf(sums[0]);
    WARPCALC_UNROLL
    for (int j = 0; j + 1 < L; ++j) sums[j] = sums[j + 1];
    sums[L - 1] = top + Read(leaving, lanes_.rank + 1);
  }

  WARPCALC_HD uint64_t Read(uint64_t value, int from) const {
    const uint64_t high = lanes_.Read(static_cast<uint32_t>(value >> 32), from);
    return high << 32 | lanes_.Read(static_cast<uint32_t>(value), from);
  }

  WARPCALC_HD uint64_t LimbAt(int operand, int bit) const {
    return uint64_t{group_.row.BitsAt(operand, bit + 32)} << 32 | group_.row.BitsAt(operand, bit);
  }

  // An operand, shifted up, in unsigned limbs.
  WARPCALC_HD Value Load(int operand, int shift) const {
    Value x;
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j)
      x.at[j] = AsFloatLimb(LimbAt(operand, (L * lanes_.rank + j) * kFloatLimbBits - shift));
    return x;
  }

  // Lets every lane read all of x.
  WARPCALC_HD const double* Post(const Value& x) const {
    double* const board = lanes_.template Board<L>();
    lanes_.Sync();  // ends the reads of the last number
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) board[L * lanes_.rank + j] = x.at[j];
    lanes_.Sync();  // publishes this one
    return board;
  }

  // Carries columns into limbs, modulo R. `above` is the column over this lane's top. Signed limbs
  // gain half their range beforehand and lose it afterwards, but for the number's top one.
  template <Signs kSigns>
  WARPCALC_HD Value Settle(uint64_t (&sums)[L], uint64_t above) const {
    const auto is_signed = [&](int j) { return kSigns == kSigned && (j + 1 < L || !is_top()); };
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) sums[j] += is_signed(j) ? kHalfFloatLimb : 0;
    // A second turn is needed only when a carry crosses a whole limb.
    do {
      const uint64_t from_below = Read(above + CarryOf(sums[L - 1]), lanes_.rank - 1);
      above = 0;
      sums[L - 1] &= kFloatLimbMask;
      if (lanes_.rank > 0) sums[0] += from_below;
      WARPCALC_UNROLL
      for (int j = 1; j < L; ++j) {
        sums[j] += CarryOf(sums[j - 1]);
        sums[j - 1] &= kFloatLimbMask;
      }
    } while (lanes_.AnyInWarp(sums[L - 1] > kFloatLimbMask));
    Value x;
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) x.at[j] = AsFloatLimb(sums[j], is_signed(j) ? 0x1p51 : 0);
    return x;
  }

  // The same number in limbs of this kind.
  template <Signs kSigns>
  WARPCALC_HD Value Recoded(const Value& x) const {
    uint64_t sums[L];
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) sums[j] = static_cast<uint64_t>(static_cast<int64_t>(x.at[j]));
    return Settle<kSigns>(sums, 0);
  }

  // x * factor, less enough times `filled` to leave under twice that, all in unsigned limbs. The
  // top limbs tell how many; adding 2 covers both the limbs below and a division that rounds up.
  WARPCALC_HD Value Scale(const Value& x, double factor, Value filled) const {
    const auto estimate = static_cast<uint32_t>(x.at[L - 1] * factor / (filled.at[L - 1] + 2));
    const uint32_t times = lanes_.Read(estimate, lanes_.size - 1);
    uint64_t sums[L];
    WARPCALC_UNROLL
    for (int j = 0; j < L; ++j) {
      filled.at[j] = (0x1p52 - 1) - filled.at[j];
      sums[j] = 0 - 2 * (kLowBias + (j == 0 ? 0 : kHighBias<kUnsigned>));
    }
    if (lanes_.rank == 0) sums[0] += times;
    const uint64_t above =
        AddProducts<kUnsigned>(sums, x, factor) + AddProducts<kUnsigned>(sums, filled, times);
    return Settle<kUnsigned>(sums, above - 2 * kHighBias<kUnsigned>);
  }

  const Group<L, Lanes>& group_;
  const Lanes& lanes_;
  Value modulus_;
  uint64_t inverse_;
};

}  // namespace warpcalc::bigint
