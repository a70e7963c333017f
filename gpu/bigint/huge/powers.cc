#include "gpu/bigint/huge/powers.h"

#include <bit>

#include "gpu/bigint/huge/newton.h"

namespace warpcalc::bigint {

// From the exponent's top bit down. With k bits to go, the power so far has 1 / 2^k of the width.
void Raise(Plan& plan, const Number& base, const Number& exponent, const Number& out) {
  const Plan::Scope scope(plan);
  const Number factors = plan.Temporary(2 * base.size());
  plan.Set(1, Portion(factors, 0, base.size()));
  plan.Copy(base, Portion(factors, base.size()));
  const Number factor = plan.Temporary(base.size());
  const Number square = plan.Temporary(out.count);

  Number power = plan.Constant(1);
  for (auto bit = static_cast<uint32_t>(std::bit_width(32 * uint64_t{out.count} - 1)); bit-- > 0;) {
    const uint32_t words = ((out.count - 1) >> bit) + 1;
    plan.Multiply(power, power, Portion(square, 0, words));
    plan.Add({.kind = StepKind::kSelect,
              .x = factors,
              .y = exponent,
              .out = factor,
              .amount = bit,
              .levels = 1});
    power = Portion(out, 0, words);
    plan.Multiply(Portion(square, 0, words), factor, power);
  }
}

// By fixed windows and Barrett's reduction, which takes even moduli too. Until the end it works
// modulo filled(), a multiple of the modulus that needs no shifts.
void RaiseModulo(Plan& plan, const Number& base, const Number& exponent, uint32_t windows,
                 const HugeDivisor& modulus, const Number& out) {
  const Plan::Scope scope(plan);
  const uint32_t width = out.count;
  const Number product = plan.Temporary(2 * width);
  const auto multiply = [&](const Number& x, const Number& y, const Number& result) {
    plan.Multiply(x, y, product);
    modulus.Reduce(product, {}, result);
  };

  const Number table = plan.Temporary(width << kHugeWindowBits);
  const auto entry = [&](uint32_t index) { return Portion(table, index * width, width); };
  plan.Set(1, entry(0));
  for (uint32_t i = 1; i < 1 << kHugeWindowBits; ++i)
    multiply(entry(i - 1), i == 1 ? base : entry(1), entry(i));

  const Number power = plan.Temporary(width);
  const Number factor = plan.Temporary(width);
  const auto select = [&](uint32_t window, const Number& result) {
    plan.Add({.kind = StepKind::kSelect,
              .x = table,
              .y = exponent,
              .out = result,
              .amount = window * kHugeWindowBits,
              .levels = kHugeWindowBits});
  };
  select(windows - 1, power);
  plan.Repeat(windows - 1, [&] {
    for (uint32_t i = 0; i < kHugeWindowBits; ++i) multiply(power, power, power);
    select(windows - 2, factor);
    multiply(power, factor, power);
  });
  modulus.Divide(power, 1, {}, out);
}

// Shifts x up by an even distance to a fraction d in [1/4, 1), whose root is d / sqrt(d).
void SquareRoot(Plan& plan, const Number& x, const Number& bits, const Number& out) {
  const Plan::Scope scope(plan);
  const uint32_t width = out.count;
  const auto shift_halfway = [&](StepKind kind, const Number& from, const Number& to) {
    plan.Add({.kind = kind, .x = from, .y = bits, .out = to, .amount = 64 * width, .level = 1});
  };
  const Number estimate = plan.Temporary(width);  // right, or one too small
  {
    const Plan::Scope estimating(plan);
    const Number fraction = plan.Temporary(2 * width);
    const Number spare = plan.Temporary(2 * width + 2);
    shift_halfway(StepKind::kShiftUp, x, spare);
    shift_halfway(StepKind::kShiftUp, spare, fraction);
    const Number inverse = plan.Temporary(width + 2);
    InverseRoot(plan, fraction, inverse);
    plan.Multiply(Top(fraction, width + 1), inverse, spare);
    shift_halfway(StepKind::kShiftDown, Top(spare, width), estimate);
  }

  // The next number is the root unless x - estimate^2 - 2 estimate - 1 is negative.
  const Number taken = plan.Temporary(width + 1);
  const Number left = plan.Temporary(width + 1);
  const Number beyond = plan.Temporary(width + 2);
  plan.Multiply(estimate, estimate, taken);
  plan.Sum({.x = x, .y = taken, .out = left, .subtract = true});
  plan.Sum({.x = estimate, .y = estimate, .out = taken, .constant = 1});
  plan.Sum({.x = left, .y = taken, .out = beyond, .subtract = true});
  plan.Sum({.x = estimate, .out = out, .constant = 1, .veto = Top(beyond, 1)});
}

}  // namespace warpcalc::bigint
