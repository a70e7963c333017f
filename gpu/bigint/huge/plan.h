// The launches that compute a class of huge rows. They depend on the class alone, never on the
// data.
#pragma once

#include <span>
#include <vector>

#include "gpu/bigint/huge/size_class.h"
#include "gpu/bigint/huge/step.h"

namespace warpcalc::bigint {

class Plan {
 public:
  // The steps are dealt into this many rounds of about equal work.
  static constexpr uint32_t kRounds = 64;

  explicit Plan(const HugeClass& size);

  const RowFormat& format() const { return format_; }
  std::span<const Step> Steps(uint32_t first_round, uint32_t end_round) const;

 private:
  Number Temporary(uint32_t words);
  void Shift(StepKind kind, const Number& x, const Number& out);
  void Sum(Step step);
  void Multiply(Number x, Number y, const Number& out);
  Number Reciprocal(const Number& divisor, uint32_t precision);
  void Divide(Number dividend, const Number& divisor, bool floor);

  RowFormat format_;
  std::vector<Step> steps_;
};

}  // namespace warpcalc::bigint
