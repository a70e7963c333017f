#pragma once

#include "gpu/bigint/huge/plan.h"

namespace warpcalc::bigint {

// A positive number and its reciprocal, in the plan's temporaries. It divides any number of items
// with two products for each `part` words of their quotients.
class HugeDivisor {
 public:
  // `bits` holds the exact length of `divisor`.
  HugeDivisor(Plan& plan, const Number& divisor, const Number& bits, uint32_t part);

  // The divisor shifted up to fill its width, and its reciprocal to part + 1 words after the point.
  const Number& filled() const { return filled_; }
  const Number& reciprocal() const { return reciprocal_; }
  // Shifts another number up as far.
  void Align(const Number& x, const Number& out) const;

  // Divides by filled(), for a quotient of one part. `remainder` may be the dividend's low words,
  // and `quotient` may be empty.
  void Reduce(const Number& dividend, const Number& quotient, const Number& remainder) const;
  // Divides by the divisor itself, for a quotient of so many parts.
  void Divide(const Number& dividend, uint32_t parts, const Number& quotient,
              const Number& remainder) const;

 private:
  void Shift(StepKind kind, const Number& x, const Number& out) const;

  Plan& plan_;
  Number bits_;
  uint32_t part_;
  Number filled_;
  Number reciprocal_;
};

}  // namespace warpcalc::bigint
