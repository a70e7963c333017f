#include "gpu/bigint/huge/decimal.h"

#include "gpu/bigint/huge/divisor.h"
#include "gpu/bigint/huge/powers.h"
#include "gpu/bigint/huge/radix.h"
#include "gpu/core/sizes.h"

namespace warpcalc::bigint {
namespace {

// A perfect tree whose leaves, on level 0, are short enough for one thread each. A node stands for
// a run of digits, and its children for the low half and the high half.
class DigitTree {
 public:
  DigitTree(Plan& plan, uint32_t digits) {
    const uint64_t limbs = DivideRoundingUp(digits, kLimbDigits);
    while (uint64_t{kMostLeafLimbs} << height_ < limbs) ++height_;
    leaf_limbs_ = static_cast<uint32_t>(DivideRoundingUp(limbs, 1U << height_));
    for (Number& home : homes_) home = plan.Temporary(leaf_limbs_ << height_);
    for (uint32_t level = 0; level < height_; ++level) {
      const Number power = plan.Temporary(Words(level));
      if (level == 0) {
        Raise(plan, plan.Constant(kDecimalBase), plan.Constant(leaf_limbs_), power);
      } else {
        plan.Multiply(powers_.back(), powers_.back(), power);
      }
      powers_.push_back(power);
    }
  }

  uint32_t height() const { return height_; }
  // Ten to the digits of a node.
  const Number& Power(uint32_t level) const { return powers_[level]; }
  // A level lasts until the next but one is written.
  Number Nodes(uint32_t level) const {
    return Packed(homes_[level % 2], Words(level), 1U << (height_ - level));
  }
  // The decimal limbs take turns with level 1, either as one number or leaf by leaf.
  const Number& Limbs() const { return homes_[1]; }
  Number LimbsOfLeaves() const { return Packed(homes_[1], leaf_limbs_, 1U << height_); }

 private:
  uint32_t Words(uint32_t level) const {
    return WordsOfDigits(uint64_t{kLimbDigits} * leaf_limbs_ << level);
  }

  uint32_t height_ = 0;
  uint32_t leaf_limbs_ = 0;
  Number homes_[2];
  std::vector<Number> powers_;
};

}  // namespace

void ToDecimal(Plan& plan, const Number& x, uint32_t digits, const Number& text) {
  const Plan::Scope scope(plan);
  const DigitTree tree(plan, digits);
  Number nodes = x;
  for (uint32_t level = tree.height(); level-- > 0;) {
    const Plan::Scope dividing(plan);
    const Number& power = tree.Power(level);
    const Number halves = tree.Nodes(level);
    HugeDivisor(plan, power, plan.BitsOf(power), power.count)
        .Divide(nodes, 1, OfPairs(halves, 1), OfPairs(halves, 0));
    nodes = halves;
  }
  plan.Add({.kind = StepKind::kToLimbs, .threads = 1, .x = nodes, .out = tree.LimbsOfLeaves()});
  plan.Add({.kind = StepKind::kSpell, .x = tree.Limbs(), .out = text, .amount = digits});
}

void FromDecimal(Plan& plan, const Number& text, const Number& bits, uint32_t digits,
                 const Number& out) {
  const Plan::Scope scope(plan);
  const DigitTree tree(plan, digits);
  plan.Add({.kind = StepKind::kParse, .x = text, .y = bits, .out = tree.Limbs()});
  plan.Add({.kind = StepKind::kFromLimbs,
            .threads = 1,
            .x = tree.LimbsOfLeaves(),
            .out = tree.Nodes(0)});
  for (uint32_t level = 0; level < tree.height(); ++level) {
    const Plan::Scope joining(plan);
    const Number halves = tree.Nodes(level);
    const Number wholes = tree.Nodes(level + 1);
    const Number high = plan.Temporary(wholes.count, wholes.items);
    plan.Multiply(OfPairs(halves, 1), tree.Power(level), high);
    plan.Sum({.x = high, .y = OfPairs(halves, 0), .out = wholes});
  }
  plan.Copy(tree.Nodes(tree.height()), out);
}

void ResidueOfDecimal(Plan& plan, const Number& text, uint32_t digits, const Number& out) {
  const Plan::Scope scope(plan);
  const Number limbs = plan.Temporary((digits - 1) / kLimbDigits + 1);
  plan.Add({.kind = StepKind::kParse, .x = text, .out = limbs, .amount = digits});
  plan.Residue(limbs, kDecimalBase, out);
}

}  // namespace warpcalc::bigint
