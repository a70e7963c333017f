#include "gpu/bigint/huge/plan.h"

#include <algorithm>

#include "gpu/bigint/huge/carry.h"
#include "gpu/bigint/huge/transform.h"

namespace warpcalc::bigint {
namespace {

constexpr uint32_t kMostSchoolbookWords = 32;

Number Portion(const Number& x, uint32_t first, uint32_t count) {
  return {x.region, x.offset + first, count};
}

// The top `count` words, with zeros below if there are fewer.
Number Top(const Number& x, uint32_t count) {
  if (count <= x.count) return Portion(x, x.count - count, count);
  return {x.region, x.offset, x.count, count - x.count};
}

// About how many words it moves.
uint64_t WorkOf(const Step& step) {
  if (step.levels > 0) return uint64_t{step.threads} << (step.levels + 1);
  if (step.kind == StepKind::kSchoolbook) return uint64_t{step.out.count} * step.y.size();
  const bool sums = step.kind == StepKind::kSum || step.kind == StepKind::kCombine;
  return 4 * uint64_t{sums ? step.out.count : step.threads};
}

}  // namespace

Plan::Plan(const HugeClass& size) : format_(FormatOf(size)) {
  const Number a{Region::kInput, format_.Place(0), format_.operands[0]};
  const Number b{Region::kInput, format_.Place(1), format_.operands[1]};
  const Number result{Region::kOutput, 0, format_.results[0]};
  if (size.routine == Routine::kHugeAdd)
    Sum({.x = a, .y = b, .out = result, .subtract = size.flipped});
  if (size.routine == Routine::kHugeMultiply) Multiply(a, b, result);
  if (size.routine == Routine::kHugeDivide) Divide(a, b, size.flipped);

  // All steps share one work area, after the temporaries.
  uint32_t work_words = 0;
  for (Step& step : steps_) {
    step.work = format_.scratch;
    const uint32_t flag_words = RunsOf(step.out) / 3 + 4;
    work_words = std::max(work_words, TransformWords(step.order) + flag_words);
  }
  Temporary(work_words);
}

std::span<const Step> Plan::Steps(uint32_t first_round, uint32_t end_round) const {
  uint64_t total = 0;
  for (const Step& step : steps_) total += WorkOf(step);
  const auto start_of = [&](uint32_t round) {
    auto step = steps_.begin();
    for (uint64_t done = 0; done * kRounds < total * round; ++step) done += WorkOf(*step);
    return step;
  };
  return {start_of(first_round), start_of(end_round)};
}

Number Plan::Temporary(uint32_t words) {
  const Number number{Region::kScratch, format_.scratch, words};
  format_.scratch += (words + 31) / 32 * 32;
  return number;
}

void Plan::Shift(StepKind kind, const Number& x, const Number& out) {
  steps_.push_back({.kind = kind, .threads = out.count, .x = x, .out = out});
}

// Runs a step that sums columns, and then settles its carries.
void Plan::Sum(Step step) {
  step.threads = RunsOf(step.out);
  step.level = step.levels = 0;
  steps_.push_back(step);
  if (step.threads == 1) return;
  for (step.kind = StepKind::kSummarise; step.threads > kFlagsPerGroup; ++step.level) {
    step.threads = Flags::CountAbove(step.threads);
    steps_.push_back(step);
  }
  step.kind = StepKind::kCarry;
  step.threads = RunsOf(step.out);
  steps_.push_back(step);
}

void Plan::Multiply(Number x, Number y, const Number& out) {
  if (x.size() < y.size()) std::swap(x, y);
  Step step{.kind = StepKind::kSchoolbook, .x = x, .y = y, .out = out};
  if (y.size() <= kMostSchoolbookWords) return Sum(step);

  step.order = static_cast<int>(std::bit_width(x.size() + y.size() - 2));
  // Levels go four at a time. The first step takes the odd ones, where its points lie far apart.
  const auto add = [&](StepKind kind, int end, uint32_t transforms) {
    step.kind = kind;
    step.level = std::max(end - kLevelsPerStep, 0);
    step.levels = end - step.level;
    step.threads = transforms << (step.order - step.levels);
    steps_.push_back(step);
  };
  int end = (step.order - 1) % kLevelsPerStep + 1;
  for (; end < step.order; end += kLevelsPerStep) add(StepKind::kForward, end, 2 * kFieldCount);
  add(StepKind::kPointwise, end, kFieldCount);
  while ((end -= kLevelsPerStep) > 0) add(StepKind::kBackward, end, kFieldCount);
  step.kind = StepKind::kCombine;
  Sum(step);
}

// Reads the divisor as a fraction d in [1/2, 1), and returns 1/d to `precision` words after the
// point: always too small, by less than 9 in the last place.
//
// Each of Newton's steps, x + x (1 - d x), nearly doubles the words. Cutting d short can raise the
// result by 4 in the last place, so 5 is taken off. Then 1 - d x is never negative, and it is the
// complement of the product's low words.
Number Plan::Reciprocal(const Number& divisor, uint32_t precision) {
  std::vector<uint32_t> precisions;
  for (uint32_t words = precision; words > 2; words = words / 2 + 1) precisions.push_back(words);
  const Number homes[] = {Temporary(precision + 1), Temporary(precision + 1)};
  const Number product = Temporary(precision + 1);
  const Number correction = Temporary(precision + 2);

  Number x = Portion(homes[precisions.size() % 2], 0, 3);
  steps_.push_back({.kind = StepKind::kSeed, .threads = 1, .x = divisor, .out = x});
  for (; !precisions.empty(); precisions.pop_back()) {
    const uint32_t had = x.count - 1;
    const uint32_t wanted = precisions.back();
    Multiply(Top(divisor, wanted), x, Portion(product, 0, wanted + 1));
    Number error = Portion(product, had, wanted - had + 1);
    error.inverted = true;
    Multiply(x, error, Portion(correction, 0, wanted + 2));
    const Number next = Portion(homes[(precisions.size() - 1) % 2], 0, wanted + 1);
    Sum({.x = Top(x, wanted + 1),
         .y = Portion(correction, had, wanted - had + 2),
         .out = next,
         .constant = -5});
    x = next;
  }
  return x;
}

// The quotient comes in two halves, which keeps the reciprocal and the transforms half as long.
// To floor -a / b it divides a + b - 1, and takes the remainder from b - 1.
void Plan::Divide(Number dividend, const Number& divisor, bool floor) {
  const uint32_t width = divisor.count;
  const uint32_t half = format_.results[0] / 2;
  if (floor) {
    const Number raised = Temporary(dividend.count);
    Sum({.x = dividend, .y = divisor, .out = raised, .constant = -1});
    dividend = raised;
  }
  const Number filled = Temporary(width);
  const Number rest = Temporary(dividend.count);
  Shift(StepKind::kShiftUp, divisor, filled);
  Shift(StepKind::kShiftUp, dividend, rest);
  const Number reciprocal = Reciprocal(filled, half + 1);

  const Number product = Temporary(2 * half + 2);
  const Number estimate = Top(product, half);  // right, or one too small
  const Number taken = Temporary(width + 2);
  const Number left = Temporary(width + 1);
  for (const uint32_t place : {half, 0U}) {
    const Number window = Portion(rest, place, half + width);
    Multiply(Top(window, half + 1), reciprocal, product);
    Multiply(estimate, filled, Portion(taken, 0, width + 1));
    Sum({.x = window, .y = Portion(taken, 0, width + 1), .out = left, .subtract = true});
    Sum({.x = left, .y = filled, .out = taken, .subtract = true});
    const Number negative = Top(taken, 1);
    Sum({.x = left,
         .y = filled,
         .out = Portion(window, 0, width),
         .subtract = true,
         .veto = negative});
    Sum({.x = estimate, .out = {Region::kOutput, place, half}, .constant = 1, .veto = negative});
  }

  const Number remainder{Region::kOutput, 2 * half, width};
  Shift(StepKind::kShiftDown, Portion(rest, 0, width), floor ? filled : remainder);
  if (floor) Sum({.x = divisor, .y = filled, .out = remainder, .subtract = true, .constant = -1});
}

}  // namespace warpcalc::bigint
