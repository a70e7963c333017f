// With P the product of all values, each value x wants P / x modulo x. The sum S of all the P / x
// is congruent to that, so one remainder tree of S serves every value.
//
// The tree is Bernstein's scaled one, which divides only at its root: a node with the product n
// holds the fraction of S / n, and a child's is that of its parent's times its sibling. With one
// word more than n has, the error times n stays far below 1.
#include "gpu/bigint/tree/batch_gcd.h"

#include <utility>

#include "gpu/bigint/huge/divisor.h"

namespace warpcalc::bigint {
namespace {

Number Last(const Number& x) { return Items(x, x.items - 1, 1); }

// Level 0 is the values. The odd one out of a level is its own parent.
std::vector<Number> MultiplyUp(Plan& plan, const Number& values, uint64_t longest_bits,
                               uint64_t total_bits) {
  std::vector<Number> levels = {values};
  while (levels.back().items > 1) {
    const Number below = levels.back();
    const uint64_t bits = std::min(longest_bits << levels.size(), total_bits);
    const Number level =
        plan.Temporary(static_cast<uint32_t>(DivideRoundingUp(bits, 32)), (below.items + 1) / 2);
    plan.Multiply(OfPairs(below, 0), OfPairs(below, 1), Items(level, 0, below.items / 2));
    if (below.items % 2 != 0) plan.Copy(Last(below), Last(level));
    levels.push_back(level);
  }
  return levels;
}

// Two arrays that neighbouring levels use in turn, for up to a parent's words and one more.
class Homes {
 public:
  Homes(Plan& plan, const std::vector<Number>& levels) {
    uint32_t words = levels.back().count + 1;
    for (size_t i = 1; i < levels.size(); ++i)
      words = std::max(words, levels[i - 1].items * (levels[i].count + 1));
    for (Number& home : homes_) home = plan.Temporary(words);
  }

  Number Next(uint32_t words, uint32_t items) { return Packed(homes_[turn_ ^= 1], words, items); }

 private:
  Number homes_[2];
  int turn_ = 0;
};

// Adds up the fractions 1 / x, and returns the numerator S.
Number AddUp(Plan& plan, const std::vector<Number>& levels, Homes& homes) {
  Number sums = homes.Next(1, levels[0].items);
  plan.Set(1, sums);
  for (size_t i = 1; i < levels.size(); ++i) {
    const Plan::Scope scope(plan);
    const Number above = homes.Next(levels[i].count + 1, levels[i].items);
    Number terms[2];
    for (const uint32_t side : {0, 1}) {
      terms[side] = plan.Temporary(above.count, sums.items / 2);
      plan.Multiply(OfPairs(sums, side), OfPairs(levels[i - 1], 1 - side), terms[side]);
    }
    plan.Sum({.x = terms[0], .y = terms[1], .out = Items(above, 0, sums.items / 2)});
    if (sums.items % 2 != 0) plan.Copy(Last(sums), Last(above));
    sums = above;
  }
  return sums;
}

// The fraction of S / P.
void DivideAtRoot(Plan& plan, const Number& sum, const Number& product, const Number& out) {
  const Plan::Scope scope(plan);
  const HugeDivisor divisor(plan, product, plan.BitsOf(product), out.count);
  const Number aligned = plan.Temporary(out.count);
  divisor.Align(sum, aligned);
  const Number quotient = plan.Temporary(2 * out.count);
  plan.Multiply(aligned, divisor.reciprocal(), quotient);
  plan.Copy(Top(quotient, out.count), out);
}

// Leaves each value's remainder, or the value itself in place of 0.
Plan PlanCofactors(uint32_t count, uint64_t longest_bits, uint64_t total_bits,
                   const PlanOptions& options) {
  const auto width = static_cast<uint32_t>(DivideRoundingUp(longest_bits, 32));
  Plan plan({{count * width}, {count * width}}, options);
  const std::vector<Number> levels =
      MultiplyUp(plan, Packed(plan.Operand(0), width, count), longest_bits, total_bits);
  Homes homes(plan, levels);
  const Number sum = AddUp(plan, levels, homes);
  Number fractions = homes.Next(levels.back().count + 1, 1);
  DivideAtRoot(plan, sum, levels.back(), fractions);

  for (size_t i = levels.size() - 1; i-- > 0;) {
    const Number& level = levels[i];
    const Number below = homes.Next(fractions.count, level.items);
    for (const uint32_t side : {0, 1})
      plan.Multiply(fractions, OfPairs(level, 1 - side), OfPairs(below, side));
    if (level.items % 2 != 0) plan.Copy(Last(fractions), Last(below));
    fractions = Top(below, level.count + 1);
  }

  const Number scaled = plan.Temporary(2 * width + 1, count);
  plan.Multiply(fractions, levels[0], scaled);
  const Number rounded = plan.Temporary(width + 1, count);
  plan.Sum({.x = Top(scaled, width + 1), .out = rounded, .constant = 1 << 30});
  plan.Copy(Top(rounded, width), Packed(plan.Result(0), width, count));
  return plan;
}

}  // namespace

BatchGcd::BatchGcd(Values values, const PlanOptions& options) : values_(std::move(values)) {
  if (values_.count == 0) return;
  const auto value_at = [&](uint32_t row) {
    return TakesPart(row) ? values_.at(row) : Integer::One();
  };
  uint64_t longest_bits = 0;
  uint64_t total_bits = 0;
  for (uint32_t row = 0; row < values_.count; ++row) {
    longest_bits = std::max(longest_bits, value_at(row).bits());
    total_bits += value_at(row).bits();
  }
  width_ = PaddedBits(1, longest_bits) / 8;
  std::vector<std::byte> padded(values_.count * width_);
  for (uint32_t row = 0; row < values_.count; ++row)
    std::ranges::copy(value_at(row).magnitude(), &padded[row * width_]);
  cofactors_ = std::make_unique<PlanJob>(
      PlanCofactors(values_.count, longest_bits, total_bits, options), std::move(padded));
}

Jobs BatchGcd::NextJobs() {
  if (cofactors_ == nullptr) return {};
  if (!std::exchange(started_, true)) return {cofactors_.get()};
  const auto row_at = [this](uint32_t row) {
    return Row{Operation::kGcd,
               values_.at(row),
               {false, cofactors_->Result(0).subspan(row * width_, width_)}};
  };
  if (!divisors_) divisors_.emplace(Rows{values_.count, row_at}, /*fast_fp64=*/false);
  return divisors_->NextJobs();
}

Answer BatchGcd::answer(uint32_t row) const {
  return TakesPart(row) && divisors_ ? divisors_->answer(row)
                                     : Answer{RowStatus::kModulusNotPositive};
}

bool BatchGcd::TakesPart(uint32_t row) const {
  const Integer value = values_.at(row);
  return !value.negative() && !value.is_zero();
}

}  // namespace warpcalc::bigint
