// A thread's share of a number-theoretic transform: up to 16 points through up to four levels.
//
// Forwards, points go from natural to bit-reversed order. Backwards is the same network transposed,
// with the same twiddles, which leaves column i of the product at point -i.
#pragma once

#include "gpu/bigint/huge/field.h"
#include "gpu/bigint/huge/step.h"
#include "gpu/bigint/warp/limbs.h"

namespace warpcalc::bigint {

inline constexpr int kLevelsPerStep = 4;

// The transforms of x in each field, then those of y. The product replaces the first three.
WARPCALC_HD uint32_t* PointsOf(const Step& step, const Item& item, uint32_t transform) {
  return step.work.Writable(item) + (uint64_t{transform} << step.order);
}

template <int kLevels>
class Butterflies {
 public:
  using Points = Limbs<1 << kLevels>;

  WARPCALC_HD Butterflies(const Field& field, uint32_t block) : modulus_(field.modulus) {
    uint32_t root = field.Root(block << (kLevels - 1));
    WARPCALC_UNROLL
    for (int first = kPoints / 2; first > 0; first /= 2) {
      WARPCALC_UNROLL
      for (int i = 0; i < kPoints / 2; ++i) {
        if (i < first)
          twiddles_[first + i] = i == 0 ? root : modulus_.Multiply(root, field.roots[0][i]);
      }
      root = modulus_.Multiply(root, root);
    }
  }

  template <bool kForwards>
  WARPCALC_HD void Apply(Points& x) const {
    WARPCALC_UNROLL
    for (int i = 0; i < kLevels; ++i) {
      const int level = kForwards ? i : kLevels - 1 - i;
      const int half = kPoints >> (level + 1);
      WARPCALC_UNROLL
      for (int pair = 0; pair < kPoints / 2; ++pair) {
        const uint32_t twiddle = twiddles_[(1 << level) + pair / half];
        uint32_t& low = x.at[pair + pair / half * half];
        uint32_t& high = x.at[pair + pair / half * half + half];
        const uint32_t other = kForwards ? modulus_.Multiply(high, twiddle) : high;
        high = modulus_.Subtract(low, other);
        low = modulus_.Add(low, other);
        if (!kForwards) high = modulus_.Multiply(high, twiddle);
      }
    }
  }

 private:
  static constexpr int kPoints = 1 << kLevels;

  Modulus modulus_;
  uint32_t twiddles_[kPoints] = {};  // a level's start at 2^level
};

template <bool kForwards, int kLevels = kLevelsPerStep>
WARPCALC_HD void Transform(const Step& step, const Item& item, const Fields& fields,
                           uint32_t thread) {
  if constexpr (kLevels > 1) {
    if (step.levels < kLevels) return Transform<kForwards, kLevels - 1>(step, item, fields, thread);
  }
  const uint32_t transform = thread >> (step.order - kLevels);
  const uint32_t index = thread - (transform << (step.order - kLevels));
  const int stride_order = step.order - step.level - kLevels;
  const uint32_t block = index >> stride_order;
  const uint32_t first = index + (block << stride_order) * ((1 << kLevels) - 1);
  const Field& field = fields.at[transform % kFieldCount];
  uint32_t* const points = PointsOf(step, item, transform) + first;

  typename Butterflies<kLevels>::Points x;
  if (kForwards && step.level == 0) {
    const bool is_x = transform < kFieldCount;
    const Number operand = is_x ? step.x : step.y;
    const uint32_t scale = is_x ? field.one : field.undo[step.order];
    WARPCALC_UNROLL
    for (uint32_t i = 0; i < 1 << kLevels; ++i)
      x.at[i] = field.modulus.Multiply(operand.Word(item, first + (i << stride_order)), scale);
  } else {
    WARPCALC_UNROLL
    for (uint32_t i = 0; i < 1 << kLevels; ++i) x.at[i] = points[i << stride_order];
  }
  Butterflies<kLevels>(field, block).template Apply<kForwards>(x);
  WARPCALC_UNROLL
  for (uint32_t i = 0; i < 1 << kLevels; ++i) points[i << stride_order] = x.at[i];
}

WARPCALC_HD void MultiplyPoints(const Step& step, const Item& item, const Fields& fields,
                                uint32_t thread) {
  constexpr int kPoints = 1 << kLevelsPerStep;
  const uint32_t transform = thread >> (step.order - kLevelsPerStep);
  const uint32_t block = thread - (transform << (step.order - kLevelsPerStep));
  const Field& field = fields.at[transform];
  uint32_t* const points = PointsOf(step, item, transform) + block * kPoints;
  Limbs<kPoints> x = LoadLimbs<kPoints>(points);
  Limbs<kPoints> y =
      LoadLimbs<kPoints>(PointsOf(step, item, kFieldCount + transform) + block * kPoints);

  const Butterflies<kLevelsPerStep> butterflies(field, block);
  butterflies.Apply<true>(x);
  butterflies.Apply<true>(y);
  WARPCALC_UNROLL
  for (int i = 0; i < kPoints; ++i) x.at[i] = field.modulus.Multiply(x.at[i], y.at[i]);
  butterflies.Apply<false>(x);
  StoreLimbs(points, x);
}

// A column of the product from its three residues, by Garner's method.
WARPCALC_HD __uint128_t CombineResidues(const Step& step, const Item& item, const Fields& fields,
                                        uint32_t column) {
  if (column >> step.order != 0) return 0;
  const uint32_t point = (0 - column) % (1U << step.order);
  uint32_t digits[kFieldCount];
  WARPCALC_UNROLL
  for (int f = 0; f < kFieldCount; ++f) {
    const Field& field = fields.at[f];
    digits[f] = PointsOf(step, item, f)[point];
    WARPCALC_UNROLL
    for (int i = 0; i < f; ++i) {
      digits[f] =
          field.modulus.Multiply(field.modulus.Subtract(digits[f], digits[i]), field.over_prime[i]);
    }
  }
  const uint64_t upper = uint64_t{digits[2]} * fields.at[1].modulus.prime + digits[1];
  return __uint128_t{upper} * fields.at[0].modulus.prime + digits[0];
}

}  // namespace warpcalc::bigint
