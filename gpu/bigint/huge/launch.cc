#include "gpu/bigint/huge/launch.h"

#include "gpu/bigint/huge/decimal.h"
#include "gpu/bigint/huge/powers.h"
#include "gpu/bigint/huge/radix.h"

namespace warpcalc::bigint {
namespace {

// Divides by an operand. The quotient has at most `words`, and comes in two halves, which keeps the
// reciprocal and the transforms half as long. To floor -a / b it divides a + b - 1, and takes the
// remainder from b - 1.
void Divide(Plan& plan, const Number& dividend, int operand, bool floor, uint32_t words,
            const Number& quotient, const Number& remainder) {
  const Number b = plan.Operand(operand);
  const HugeDivisor divisor(plan, b, plan.BitsOfOperand(operand), (words + 1) / 2);
  if (!floor) return divisor.Divide(dividend, 2, quotient, remainder);
  const Number raised = plan.Temporary(words + b.count);
  plan.Sum({.x = dividend, .y = b, .out = raised, .constant = -1});
  const Number rest = Portion(raised, 0, b.count);
  divisor.Divide(raised, 2, quotient, rest);
  plan.Sum({.x = b, .y = rest, .out = remainder, .subtract = true, .constant = -1});
}

void MultiplyModulo(Plan& plan, const HugeClass& size) {
  const Number product = plan.Temporary(2 * size.first.count());
  plan.Multiply(plan.Operand(0), plan.Operand(1), product);
  // The modulus is longer than any of the class below.
  const uint8_t code = size.second.code;
  const uint32_t least = code == 0 ? 0 : HugeWidth{static_cast<uint8_t>(code - 1)}.count();
  Divide(plan, product, 2, size.flipped, product.count - std::min(least, product.count) + 1, {},
         plan.Result(0));
}

}  // namespace

Plan PlanOf(const HugeClass& size, const PlanOptions& options) {
  Plan plan(FormatOf(size), options);
  const Number a = plan.Operand(0);
  const Number b = plan.Operand(1);
  const Number result = plan.Result(0);
  const uint32_t first = size.first.count();
  switch (size.routine) {
    case Routine::kHugeAdd:
      plan.Sum({.x = a, .y = b, .out = result, .subtract = size.flipped});
      break;
    case Routine::kHugeDivide:
      Divide(plan, a, 1, size.flipped, first, result, plan.Result(1));
      break;
    case Routine::kHugeModMultiply:
      MultiplyModulo(plan, size);
      break;
    case Routine::kHugeModPower:
      RaiseModulo(plan, a, plan.Operand(2), first / kHugeWindowBits,
                  HugeDivisor(plan, b, plan.BitsOfOperand(1), b.count), result);
      break;
    case Routine::kSquareRoot:
      SquareRoot(plan, a, plan.BitsOfOperand(0), result);
      break;
    case Routine::kExactPower:
      Raise(plan, a, b, result);
      break;
    case Routine::kToDecimal:
      ToDecimal(plan, a, kLimbDigits * first, result);
      break;
    case Routine::kFromDecimal:
      FromDecimal(plan, a, plan.BitsOfOperand(0), kLimbDigits * first, result);
      break;
    default:
      plan.Multiply(a, b, result);
  }
  return plan;
}

Launches LaunchesOf(const Batch& batch) {
  const auto of = [&](const Plan& plan, uint32_t rounds) {
    return Launches{plan.format(), plan.Steps(batch.first_round, batch.end_round, rounds)};
  };
  if (const auto* own = static_cast<const OwnPlan*>(batch.launch_data))
    return of(own->plan, own->rounds);
  const HugeClass size = HugeClass::OfVariant(batch.variant);
  return of(PlanOf(size), RoundsOf(size));
}

}  // namespace warpcalc::bigint
