#include "gpu/bigint/huge/plan.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "gpu/bigint/huge/carry.h"
#include "gpu/bigint/huge/transform.h"
#include "gpu/bigint/huge/words.h"
#include "gpu/core/sizes.h"

namespace warpcalc::bigint {
namespace {

constexpr uint32_t kMostSchoolbookWords = 32;
// A card is taken to move this many words in the few microseconds that a launch costs.
constexpr uint64_t kWorkOfLaunch = 2'000'000;

// For each item.
uint64_t WorkOf(const Step& step) {
  switch (step.kind) {
    case StepKind::kForward:
    case StepKind::kPointwise:
    case StepKind::kBackward:
      return uint64_t{step.threads} << (step.levels + 1);
    case StepKind::kSchoolbook:
      return uint64_t{step.out.count} * (step.y.size() + 1);
    case StepKind::kGmpProduct:
      return static_cast<uint64_t>(WorkOfProduct(step.x.size() + step.y.size() + 2));
    case StepKind::kSummarise:
    case StepKind::kCarry:
      return 4 * uint64_t{step.threads};
    case StepKind::kLength:
    case StepKind::kResidue:
      return 4 * uint64_t{step.x.size()};
    case StepKind::kToLimbs:
    case StepKind::kFromLimbs:
    case StepKind::kSpell:
    case StepKind::kParse:
      return 32 * uint64_t{step.out.count};
    default:
      return 4 * uint64_t{step.out.count};
  }
}

}  // namespace

double WorkOfProduct(double words) { return 6 * words * std::log2(words); }

Number Plan::Operand(int index) const {
  return {
      .region = Region::kInput, .offset = format_.Place(index), .count = format_.operands[index]};
}

Number Plan::BitsOfOperand(int index) const {
  const auto first = static_cast<uint32_t>(offsetof(Header, bits) / kWordBytes);
  return {.region = Region::kInput, .offset = first + index, .count = 1};
}

Number Plan::Result(int index) const {
  return {.region = Region::kOutput,
          .offset = index * format_.results[0],
          .count = format_.results[index]};
}

Number Plan::Temporary(uint32_t words, uint32_t items) {
  const Number number = Packed({.offset = static_cast<uint32_t>(top_)}, words, items);
  top_ += RoundUp(uint64_t{words} * items, kAlignment / kWordBytes);
  scratch_words_ = std::max(scratch_words_, top_);
  format_.scratch = static_cast<uint32_t>(scratch_words_);
  return number;
}

void Plan::Add(Step step) {
  if (step.threads == 0) step.threads = step.out.count;
  InBunches(step, step.out.count, [&](Step& bunch) { Push(bunch); });
}

void Plan::Copy(const Number& x, const Number& out) {
  Add({.kind = StepKind::kShiftUp, .x = x, .out = out});
}

void Plan::Set(uint64_t value, const Number& out, uint64_t increment_for_each_item) {
  Add({.kind = StepKind::kSequence,
       .out = out,
       .value = value,
       .increment = increment_for_each_item});
}

Number Plan::Constant(uint64_t value) {
  const Number constant = Temporary(value >> 32 == 0 ? 1 : 2);
  Set(value, constant);
  return constant;
}

void Plan::Sum(const Step& step) {
  InBunches(step, step.out.count, [&](Step& bunch) { SumColumns(bunch); });
}

void Plan::Multiply(Number x, Number y, const Number& out) {
  x = Portion(x, 0, out.count);
  y = Portion(y, 0, out.count);
  if (x.size() < y.size()) std::swap(x, y);
  Step step{.kind = StepKind::kSchoolbook, .x = x, .y = y, .out = out};
  if (options_.device == DeviceKind::kCpu) {
    step.kind = StepKind::kGmpProduct;
    step.threads = 1;
    return Add(step);
  }
  if (y.size() <= kMostSchoolbookWords) return Sum(step);
  step.order = static_cast<int>(std::bit_width(x.size() + y.size() - 2));
  if (step.order > options_.most_order) return MultiplyInHalves(x, y, out);
  InBunches(step, 1U << step.order, [&](Step& bunch) { MultiplyByTransform(bunch); });
}

Number Plan::BitsOf(const Number& x) {
  const Number bits = Temporary(1, x.items);
  ReduceGroups({.kind = StepKind::kLength, .x = x, .out = bits}, [](Step& step) { ++step.level; });
  return bits;
}

void Plan::Residue(const Number& x, uint64_t base, const Number& out) {
  ReduceGroups(
      {.kind = StepKind::kResidue, .x = x, .out = out, .value = base % kCheckPrime},
      [](Step& step) { step.value = PowerModulo(step.value, kWordsPerGroup, kCheckPrime); });
}

void Plan::Repeat(uint32_t turns, const std::function<void()>& add_steps) {
  turns_ = turns;
  loop_first_ = steps_.size();
  add_steps();
  loop_end_ = steps_.size();
}

uint64_t Plan::work() const { return work_before_.back() + (turns_ - 1) * WorkOfTurn(); }

// A step belongs to the round in which its work starts.
std::vector<Step> Plan::Steps(uint32_t first_round, uint32_t end_round, uint32_t rounds) const {
  const auto work_before = [&](uint32_t round) {
    return static_cast<uint64_t>(__uint128_t{work()} * round / rounds);
  };
  const uint64_t from = work_before(first_round);
  const uint64_t until = work_before(end_round);
  std::vector<Step> steps;
  // Takes those among [first, end) that are due, when they follow so many turns of the loop.
  const auto take = [&](size_t first, size_t end, uint32_t turns) {
    const uint64_t delay = turns * WorkOfTurn();
    const auto start =
        std::lower_bound(work_before_.begin(), work_before_.end(), from - std::min(from, delay));
    for (size_t i = std::max<size_t>(first, start - work_before_.begin());
         i < end && work_before_[i] + delay < until; ++i) {
      Step& step = steps.emplace_back(steps_[i]);
      if (step.kind == StepKind::kSelect && i < loop_end_) step.amount -= turns * step.levels;
    }
  };
  take(0, loop_first_, 0);
  if (loop_first_ < loop_end_) {
    const auto turn_at = [&](uint64_t work) {
      return (work - std::min(work, work_before_[loop_first_])) / WorkOfTurn();
    };
    for (uint64_t turn = turn_at(from); turn <= turn_at(until) && turn < turns_; ++turn)
      take(loop_first_, loop_end_, static_cast<uint32_t>(turn));
  }
  take(loop_end_, steps_.size(), turns_ - 1);
  return steps;
}

void Plan::Push(const Step& step) {
  steps_.push_back(step);
  work_before_.push_back(work_before_.back() + WorkOf(step) * step.out.items +
                         (options_.device == DeviceKind::kCuda ? kWorkOfLaunch : 1));
}

// Shows `add_steps` the step for one bunch of its items after another.
void Plan::InBunches(Step step, uint32_t words_each, const std::function<void(Step&)>& add_steps) {
  if (step.out.count == 0) return;
  const uint32_t most = std::max(options_.most_words / words_each, 1U);
  for (uint32_t first = 0; first < step.out.items; first += most) {
    Step bunch = step;
    for (Number* number : {&bunch.x, &bunch.y, &bunch.out, &bunch.veto})
      *number = Items(*number, first, std::min(most, step.out.items - first));
    bunch.value += first * step.increment;
    const Scope scope(*this);
    add_steps(bunch);
  }
}

// Runs a step that sums columns, and then settles its carries.
void Plan::SumColumns(Step step) {
  if (step.order == 0) step.work = Temporary(FlagWords(step.out), step.out.items);
  step.threads = RunsOf(step.out);
  step.level = step.levels = 0;
  Push(step);
  if (step.threads == 1) return;
  for (step.kind = StepKind::kSummarise; step.threads > kFlagsPerGroup; ++step.level) {
    step.threads = Flags::CountAbove(step.threads);
    Push(step);
  }
  step.kind = StepKind::kCarry;
  step.threads = RunsOf(step.out);
  Push(step);
}

// Cuts x, the longer factor, so as to need about the fewest transforms.
void Plan::MultiplyInHalves(const Number& x, const Number& y, const Number& out) {
  const uint32_t points = 1U << options_.most_order;
  const uint32_t most_piece = points - std::min(y.size(), points / 2);
  const auto pieces = static_cast<uint32_t>(DivideRoundingUp(x.size(), most_piece));
  const auto cut = static_cast<uint32_t>(DivideRoundingUp(x.size(), pieces) * (pieces / 2));
  const Scope scope(*this);
  const Number low = Temporary(std::min(cut + y.size(), out.count), out.items);
  Multiply(Portion(x, 0, cut), y, low);
  const Number high = Temporary(std::min(x.size() + y.size(), out.count) - cut, out.items);
  Multiply(Portion(x, cut), y, high);
  Sum({.x = low, .y = Raised(high, cut), .out = out});
}

void Plan::MultiplyByTransform(Step step) {
  const uint64_t words = TransformWords(step.order) + FlagWords(step.out);
  step.work =
      Temporary(static_cast<uint32_t>(RoundUp(words, kAlignment / kWordBytes)), step.out.items);
  // Levels go four at a time. The first step takes the odd ones, where its points lie far apart.
  const auto add = [&](StepKind kind, int end, uint32_t transforms) {
    step.kind = kind;
    step.level = std::max(end - kLevelsPerStep, 0);
    step.levels = end - step.level;
    step.threads = transforms << (step.order - step.levels);
    Push(step);
  };
  int end = (step.order - 1) % kLevelsPerStep + 1;
  for (; end < step.order; end += kLevelsPerStep) add(StepKind::kForward, end, 2 * kFieldCount);
  add(StepKind::kPointwise, end, kFieldCount);
  while ((end -= kLevelsPerStep) > 0) add(StepKind::kBackward, end, kFieldCount);
  step.kind = StepKind::kCombine;
  SumColumns(step);
}

// Makes one word of each group of words, level upon level, until one is left.
void Plan::ReduceGroups(Step step, const std::function<void(Step&)>& next_level) {
  const Scope scope(*this);
  const Number out = step.out;
  while (step.x.size() > kWordsPerGroup) {
    step.out = Temporary((step.x.size() - 1) / kWordsPerGroup + 1, out.items);
    Add(step);
    step.x = step.out;
    next_level(step);
  }
  step.out = out;
  Add(step);
}

}  // namespace warpcalc::bigint
