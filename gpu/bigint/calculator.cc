#include "gpu/bigint/calculator.h"

#include <algorithm>
#include <utility>

#include "gpu/bigint/row_class.h"
#include "gpu/bigint/warp/size_class.h"

namespace warpcalc::bigint {
namespace {

static_assert(kMaxModularBits == kMaxWarpBits);

// By operation. A modular power or a gcd may need another first, and a primality test goes on to
// two more.
constexpr std::array kRoutines = {Routine::kAdd,        Routine::kAdd,         Routine::kMultiply,
                                  Routine::kDivide,     Routine::kModMultiply, Routine::kPower,
                                  Routine::kInvert,     Routine::kGcd,         Routine::kSieve,
                                  Routine::kSquareRoot, Routine::kExactPower};

// Only the first so many bases of a batch are compared with the later ones.
constexpr size_t kMostSharedBases = 8;

bool Inverts(const Row& row) {
  return row.op == Operation::kModInverse || (row.op == Operation::kModExp && row.b.negative());
}

RowStatus Check(const Row& row) {
  if (row.malformed) return RowStatus::kMalformed;
  if (row.op == Operation::kDivMod && row.b.is_zero()) return RowStatus::kDivisionByZero;
  if (OperandsOf(row.op)[2] && (row.m.negative() || row.m.is_zero()))
    return RowStatus::kModulusNotPositive;
  if (Inverts(row) && !row.a.is_odd() && !row.m.is_odd()) return RowStatus::kNoInverse;
  if ((row.op == Operation::kSquareRoot && row.a.negative()) ||
      (row.op == Operation::kPow && row.b.negative()))
    return RowStatus::kNegativeOperand;
  return RowStatus::kOk;
}

uint32_t BitsOfPow(const Row& row) {
  return static_cast<uint32_t>(BitsOfPower(row.a.Log2(), row.b.Log2()));
}

// A comparison may read both operands whole, which only these rows are charged for.
bool PutsLargerFirst(Operation op) {
  return op == Operation::kAdd || op == Operation::kSubtract || op == Operation::kGcd;
}

// Whether b counts as negative, in a subtraction too.
bool IsSubtracted(const Row& row) { return row.b.negative() != (row.op == Operation::kSubtract); }
bool SignsDiffer(const Row& row) { return row.a.negative() != IsSubtracted(row); }

// The result, unless it is zero.
bool IsNegative(const Row& row, bool b_is_larger) {
  if (row.op == Operation::kPow) return row.a.negative() && row.b.is_odd();
  if (row.op == Operation::kMultiply || row.op == Operation::kDivMod) return SignsDiffer(row);
  if (row.op != Operation::kAdd && row.op != Operation::kSubtract) return false;
  return b_is_larger ? IsSubtracted(row) : row.a.negative();
}

}  // namespace

double EstimateSeconds(Operation op, const std::array<uint64_t, 3>& bytes, DeviceKind device) {
  const auto bits = [&](int i) {
    const uint64_t most = op == Operation::kModInverse || op == Operation::kIsPrime
                              ? kMaxModularBits
                              : MaxOperandBits(device);
    return OperandsOf(op)[i] || op == Operation::kPow
               ? static_cast<uint32_t>(std::min(8 * bytes[i], most))
               : 0;
  };
  const auto seconds = [&](Routine routine, const Header& header) {
    return SecondsOfRow(VariantFor(routine, header), header, device);
  };
  if (op == Operation::kModExp) {
    const bool reduces = bits(0) > std::max(bits(2), kMaxWarpBits);
    return (reduces ? seconds(Routine::kModMultiply, {0, {bits(0), 1, bits(2)}}) : 0) +
           seconds(Routine::kPower, {0, {bits(2), bits(2), bits(1)}});
  }
  if (op == Operation::kGcd && std::max(bits(0), bits(1)) > kMaxWarpBits) {
    const uint32_t shorter = std::min({bits(0), bits(1), kMaxWarpBits});
    return seconds(Routine::kHugeDivide, {0, {std::max(bits(0), bits(1)), shorter}}) +
           seconds(Routine::kGcd, {0, {shorter, shorter}});
  }
  if (op == Operation::kPow && bytes[1] == 0) return seconds(Routine::kExactPower, {0, {1, 0, 1}});
  if (op == Operation::kModInverse) return seconds(Routine::kInvert, {0, {bits(0), bits(2)}});
  if (op == Operation::kIsPrime) return 1.5 * seconds(Routine::kLucasTest, {0, {bits(0)}});
  return seconds(kRoutines[static_cast<int>(op)], {0, {bits(0), bits(1), bits(2)}});
}

Calculator::Calculator(Rows rows, bool fast_fp64, const TableBudget& tables)
    : rows_(std::move(rows)), fast_fp64_(fast_fp64), table_budget_(tables), slots_(rows_.count) {
  static_assert(sizeof(Slot) + 4 * sizeof(uint32_t) <= kHostBytesPerRow);
  uint64_t offset = 0;
  for (uint32_t index = 0; index < rows_.count; ++index) {
    const Row row = rows_.at(index);
    Slot& slot = slots_[index];
    slot.status = Check(row);
    if (slot.status != RowStatus::kOk) continue;
    const uint64_t third =
        row.op == Operation::kPow ? DivideRoundingUp(BitsOfPow(row), 8) : row.m.magnitude().size();
    const auto [result, remainder] =
        ResultBytes(row.op, {row.a.magnitude().size(), row.b.magnitude().size(), third});
    slot.offset = std::exchange(offset, offset + result + remainder);
    slot.bytes = {static_cast<uint32_t>(result), static_cast<uint32_t>(remainder)};
    slot.swapped = PutsLargerFirst(row.op) && IsSmaller(row.a, row.b);
    slot.negative = {IsNegative(row, slot.swapped), (row.floor ? row.b : row.a).negative()};
    Request(index, FirstRoutine(row));
  }
  results_.resize(offset);
}

Jobs Calculator::NextJobs() {
  if (std::exchange(started_, true)) {
    for (const auto& [variant, job] : std::exchange(jobs_, {})) {
      if (RoutineOf(variant) <= Routine::kDivide) continue;
      for (const uint32_t index : job.rows())
        Request(index, NextRoutine(rows_.at(index), slots_[index]));
    }
  }
  PlanTables();
  Jobs jobs;
  for (auto& [variant, job] : jobs_) jobs.push_back(&job);
  if (jobs.empty() && !chains_.empty()) {
    jobs = std::move(chains_.front());
    chains_.pop_front();
  }
  return jobs;
}

Answer Calculator::answer(uint32_t row) const {
  const Slot& slot = slots_[row];
  if (slot.status != RowStatus::kOk) return {slot.status};
  return {RowStatus::kOk, Result(slot, 0), Result(slot, 1)};
}

Arguments Calculator::ArgumentsOf(uint32_t index) const {
  const Slot& slot = slots_[index];
  const Row row = rows_.at(index);
  const Integer& larger = slot.swapped ? row.b : row.a;
  const Integer& smaller = slot.swapped ? row.a : row.b;
  if (row.op == Operation::kGcd)
    return slot.is_reduced ? Arguments{{smaller, Result(slot, 0)}} : Arguments{{larger, smaller}};
  switch (slot.routine) {
    case Routine::kAdd:
      return {{larger, smaller}, SignsDiffer(row)};
    case Routine::kMultiply:
    case Routine::kDivide:
      return {{row.a, row.b}, row.floor && slot.routine == Routine::kDivide && SignsDiffer(row)};
    case Routine::kModMultiply:
      if (row.op == Operation::kModExp) return {{row.a, Integer::One(), row.m}, row.a.negative()};
      return {{row.a, row.b, row.m}, SignsDiffer(row)};
    case Routine::kPower:
    case Routine::kFloatPower:
    case Routine::kEvenPower:
      return {{slot.is_reduced ? Result(slot, 0) : row.a, row.m, row.b}};
    case Routine::kInvert:
      return {{row.a, row.m}, row.a.negative()};
    case Routine::kExactPower:
      // Neither the base of a zeroth power nor the exponent of 0 or 1 matters, at any length.
      if (row.b.is_zero()) return {{Integer::One(), row.b}, false, 1};
      return {{row.a, row.a.bits() <= 1 ? Integer::One() : row.b}, false, BitsOfPow(row)};
    default:
      return {{row.a}};
  }
}

std::array<std::span<std::byte>, 2> Calculator::ResultsOf(uint32_t index) {
  const Slot& slot = slots_[index];
  const std::span<std::byte> bytes = std::span(results_).subspan(slot.offset);
  if (slot.keeps_remainder) return {bytes.first(0), bytes.first(slot.bytes[0])};
  return {bytes.first(slot.bytes[0]), bytes.subspan(slot.bytes[0], slot.bytes[1])};
}

Integer Calculator::Result(const Slot& slot, int which) const {
  return {slot.negative[which],
          std::span(results_).subspan(slot.offset + which * slot.bytes[0], slot.bytes[which])};
}

Routine Calculator::PowerFor(const Row& row) const {
  return !row.m.is_odd() ? Routine::kEvenPower
         : fast_fp64_    ? Routine::kFloatPower
                         : Routine::kPower;
}

// None where the result is plainly zero.
std::optional<Routine> Calculator::FirstRoutine(const Row& row) const {
  if (row.op == Operation::kGcd && row.a.is_zero() && row.b.is_zero()) return std::nullopt;
  if (row.op == Operation::kIsPrime && row.a.negative()) return std::nullopt;
  if (row.op == Operation::kSquareRoot && row.a.is_zero()) return std::nullopt;
  if (row.op == Operation::kGcd && std::max(row.a.bits(), row.b.bits()) > kMaxWarpBits)
    return row.a.is_zero() || row.b.is_zero() ? Routine::kAdd : Routine::kDivide;
  if (row.op != Operation::kModExp) return kRoutines[static_cast<int>(row.op)];
  if (Inverts(row)) return Routine::kInvert;
  const bool reduces = row.a.bits() > row.m.bits() || (row.a.negative() && row.b.is_odd());
  return reduces ? Routine::kModMultiply : PowerFor(row);
}

std::optional<Routine> Calculator::NextRoutine(const Row& row, Slot& slot) const {
  if (row.op == Operation::kIsPrime) {
    if (std::to_integer<int>(results_[slot.offset]) != kOpen) return std::nullopt;
    return slot.routine == Routine::kSieve ? Routine::kStrongTest : Routine::kLucasTest;
  }
  if (slot.routine == Routine::kInvert && Result(slot, 0).is_zero() && row.m.bits() > 1) {
    slot.status = RowStatus::kNoInverse;
    return std::nullopt;
  }
  if (!slot.keeps_remainder && (row.op != Operation::kModExp || slot.routine == PowerFor(row)))
    return std::nullopt;
  slot.is_reduced = true;
  return row.op == Operation::kGcd ? Routine::kGcd : PowerFor(row);
}

void Calculator::Request(uint32_t index, std::optional<Routine> routine) {
  if (!routine) return;
  slots_[index].routine = *routine;
  slots_[index].keeps_remainder = *routine == Routine::kDivide && slots_[index].bytes[1] == 0;
  const Arguments arguments = ArgumentsOf(index);
  if (!JoinSharedBase(index, arguments)) AddToClass(index, arguments);
}

bool Calculator::JoinSharedBase(uint32_t index, const Arguments& arguments) {
  const Routine routine = slots_[index].routine;
  if (table_budget_.bytes == 0 || !IsPower(routine) || routine == Routine::kEvenPower ||
      arguments.operands[1].bits() > kMaxWarpBits)
    return false;
  for (SharedBase& base : candidates_) {
    if (base.TryAdd(index, arguments)) return true;
  }
  return candidates_.size() < kMostSharedBases &&
         candidates_.emplace_back(static_cast<RowStore&>(*this), routine, arguments)
             .TryAdd(index, arguments);
}

void Calculator::PlanTables() {
  while (!candidates_.empty()) {
    if (Jobs chain = candidates_.front().Plan(table_budget_); !chain.empty()) {
      chains_.push_back(std::move(chain));
      tables_.splice(tables_.end(), candidates_, candidates_.begin());
      continue;
    }
    for (const uint32_t index : candidates_.front().rows()) AddToClass(index, ArgumentsOf(index));
    candidates_.pop_front();
  }
}

void Calculator::AddToClass(uint32_t index, const Arguments& arguments) {
  const Header header = arguments.header();
  const uint32_t variant = VariantFor(slots_[index].routine, header);
  jobs_.try_emplace(variant, static_cast<RowStore&>(*this), variant)
      .first->second.Add(index, header);
}

}  // namespace warpcalc::bigint
