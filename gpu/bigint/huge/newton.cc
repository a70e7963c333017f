#include "gpu/bigint/huge/newton.h"

namespace warpcalc::bigint {
namespace {

// Makes `next` from x. With h words after x's point, `next` has at most 2 h - 1.
using Improve = void(Plan& plan, const Number& d, const Number& x, const Number& next);

void Iterate(Plan& plan, StepKind seed, Improve improve, const Number& d, const Number& out) {
  const uint32_t precision = out.count - 1;
  if (precision == 2) return plan.Add({.kind = seed, .threads = 1, .x = d, .out = out});
  const Plan::Scope scope(plan);
  const Number x = plan.Temporary(precision / 2 + 2, out.items);
  Iterate(plan, seed, improve, d, x);
  improve(plan, d, x, out);
}

// x + x (1 - d x). Cutting d short can raise the result by 4 in the last place, so 5 is taken off.
// Then 1 - d x is never negative, and it is the complement of the product's low words.
void ImproveReciprocal(Plan& plan, const Number& d, const Number& x, const Number& next) {
  const uint32_t had = x.count - 1;
  const uint32_t wanted = next.count - 1;
  const Number product = plan.Temporary(wanted + 1, next.items);
  plan.Multiply(Top(d, wanted), x, product);
  const Number correction = plan.Temporary(wanted + 2, next.items);
  plan.Multiply(x, Inverted(Portion(product, had)), correction);
  plan.Sum({.x = Top(x, wanted + 1), .y = Portion(correction, had), .out = next, .constant = -5});
}

// x + x (1 - d x^2) / 2, in the same way. Here d keeps one word more, so taking off 1 is enough.
void ImproveInverseRoot(Plan& plan, const Number& d, const Number& x, const Number& next) {
  const uint32_t had = x.count - 1;
  const uint32_t wanted = next.count - 1;
  const Number square = plan.Temporary(2 * had + 1, next.items);
  plan.Multiply(x, x, square);
  const Number leading = Top(d, std::min(d.size(), wanted + 1));
  const Number product = plan.Temporary(had + leading.size() + 1, next.items);
  plan.Multiply(leading, square, product);
  const Number correction = plan.Temporary(wanted + 2, next.items);
  plan.Multiply(x, Inverted(Top(product, wanted - had + 1)), correction);
  const Number half = Portion(square, 0, wanted - had + 2);
  plan.Add({.kind = StepKind::kShiftDown, .x = Portion(correction, had), .out = half, .amount = 1});
  plan.Sum({.x = Top(x, wanted + 1), .y = half, .out = next, .constant = -1});
}

}  // namespace

void Reciprocal(Plan& plan, const Number& d, const Number& out) {
  Iterate(plan, StepKind::kReciprocalSeed, ImproveReciprocal, d, out);
}

void InverseRoot(Plan& plan, const Number& d, const Number& out) {
  Iterate(plan, StepKind::kInverseRootSeed, ImproveInverseRoot, d, out);
}

}  // namespace warpcalc::bigint
