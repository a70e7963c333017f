#include "gpu/bigint/huge/divisor.h"

#include "gpu/bigint/huge/newton.h"

namespace warpcalc::bigint {

HugeDivisor::HugeDivisor(Plan& plan, const Number& divisor, const Number& bits, uint32_t part)
    : plan_(plan),
      bits_(bits),
      part_(part),
      filled_(plan.Temporary(divisor.size())),
      reciprocal_(plan.Temporary(part + 2)) {
  Align(divisor, filled_);
  Reciprocal(plan, filled_, reciprocal_);
}

void HugeDivisor::Align(const Number& x, const Number& out) const {
  Shift(StepKind::kShiftUp, x, out);
}

void HugeDivisor::Reduce(const Number& dividend, const Number& quotient,
                         const Number& remainder) const {
  const Plan::Scope scope(plan_);
  const uint32_t width = filled_.count;
  const Number product = plan_.Temporary(2 * part_ + 2, remainder.items);
  plan_.Multiply(Portion(dividend, width - 1, part_ + 1), reciprocal_, product);
  const Number estimate = Top(product, part_);  // right, or one too small

  const Number taken = plan_.Temporary(width + 2, remainder.items);
  const Number left = plan_.Temporary(width + 1, remainder.items);
  plan_.Multiply(estimate, filled_, Portion(taken, 0, width + 1));
  plan_.Sum({.x = dividend, .y = Portion(taken, 0, width + 1), .out = left, .subtract = true});
  plan_.Sum({.x = left, .y = filled_, .out = taken, .subtract = true});
  const Number negative = Top(taken, 1);
  plan_.Sum({.x = left, .y = filled_, .out = remainder, .subtract = true, .veto = negative});
  plan_.Sum({.x = estimate, .out = quotient, .constant = 1, .veto = negative});
}

void HugeDivisor::Divide(const Number& dividend, uint32_t parts, const Number& quotient,
                         const Number& remainder) const {
  const Plan::Scope scope(plan_);
  const uint32_t width = filled_.count;
  const Number rest = plan_.Temporary(parts * part_ + width, remainder.items);
  Align(dividend, rest);
  while (parts > 0) {
    const uint32_t place = --parts * part_;
    Reduce(Portion(rest, place, part_ + width), Portion(quotient, place, part_),
           Portion(rest, place, width));
  }
  Shift(StepKind::kShiftDown, Portion(rest, 0, width), remainder);
}

void HugeDivisor::Shift(StepKind kind, const Number& x, const Number& out) const {
  plan_.Add({.kind = kind, .x = x, .y = bits_, .out = out, .amount = 32 * filled_.count});
}

}  // namespace warpcalc::bigint
