// A computation on long numbers as a list of launches. They depend on the numbers' widths alone,
// never on the data, so nothing returns to the host before the end.
#pragma once

#include <functional>
#include <vector>

#include "gpu/bigint/huge/field.h"
#include "gpu/bigint/huge/step.h"
#include "gpu/core/kernel.h"

namespace warpcalc::bigint {

struct PlanOptions {
  DeviceKind device = DeviceKind::kCuda;
  // A longer product is put together from several transforms.
  int most_order = kMostOrder;
  // A step takes only as many items as have about so many words between them, which bounds both its
  // time and the memory for its transforms.
  uint32_t most_words = device == DeviceKind::kCuda ? 1 << 24 : 1 << 16;
};

// Each operation works on all the items of its `out`, and keeps the result's low words. Its `out`
// must not overlap what it reads.
class Plan {
 public:
  // Frees the temporaries that are made while it lives.
  class Scope {
   public:
    explicit Scope(Plan& plan) : plan_(plan), top_(plan.top_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { plan_.top_ = top_; }

   private:
    Plan& plan_;
    uint64_t top_;
  };

  explicit Plan(const RowFormat& format, const PlanOptions& options = {})
      : format_(format), options_(options) {}

  const PlanOptions& options() const { return options_; }
  Number Operand(int index) const;
  Number BitsOfOperand(int index) const;
  Number Result(int index) const;
  // Holds stale words.
  Number Temporary(uint32_t words, uint32_t items = 1);

  // Adds a step that needs no carries, with a thread for each word of `out` unless it names a
  // count.
  void Add(Step step);
  void Copy(const Number& x, const Number& out);
  void Set(uint64_t value, const Number& out, uint64_t increment_for_each_item = 0);
  Number Constant(uint64_t value);
  void Sum(const Step& step);
  void Multiply(Number x, Number y, const Number& out);
  // These two give one word.
  Number BitsOf(const Number& x);
  void Residue(const Number& x, uint64_t base, const Number& out);

  // Once in a plan at most. From turn to turn, a kSelect moves down by one digit.
  void Repeat(uint32_t turns, const std::function<void()>& add_steps);

  // With the scratch. Its offsets have 32 bits, which the limits on operands must respect.
  const RowFormat& format() const { return format_; }
  uint64_t scratch_words() const { return scratch_words_; }
  // About how many words it moves, with an allowance for each launch.
  uint64_t work() const;
  // The steps are dealt into `rounds` of about equal work.
  std::vector<Step> Steps(uint32_t first_round, uint32_t end_round, uint32_t rounds) const;

 private:
  void Push(const Step& step);
  void InBunches(Step step, uint32_t words_each, const std::function<void(Step&)>& add_steps);
  void SumColumns(Step step);
  void MultiplyInHalves(const Number& x, const Number& y, const Number& out);
  void MultiplyByTransform(Step step);
  void ReduceGroups(Step step, const std::function<void(Step&)>& next_level);
  uint64_t WorkOfTurn() const { return work_before_[loop_end_] - work_before_[loop_first_]; }

  RowFormat format_;
  PlanOptions options_;
  uint64_t top_ = 0;  // of the temporaries
  uint64_t scratch_words_ = 0;
  std::vector<Step> steps_;
  std::vector<uint64_t> work_before_ = {0};  // each step, and the end, with one turn of the loop
  size_t loop_first_ = 0;
  size_t loop_end_ = 0;
  uint32_t turns_ = 1;
};

// What a product of so many words counts for in a plan's work.
double WorkOfProduct(double words);

}  // namespace warpcalc::bigint
