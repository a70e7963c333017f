#include "gpu/bigint/job.h"

#include <algorithm>

#include "gpu/bigint/kernels.h"
#include "gpu/bigint/power.h"
#include "gpu/core/bytes.h"

namespace warpcalc::bigint {
namespace {

constexpr uint64_t kWordBytes = sizeof(uint32_t);

int Words(const Integer& x) {
  return static_cast<int>(DivideRoundingUp(x.magnitude().size(), kWordBytes));
}

RowStatus Check(const Row& row) {
  if (row.malformed) return RowStatus::kMalformed;
  if (row.op != Operation::kModExp) return RowStatus::kOk;
  if (row.m.negative() || row.m.is_zero()) return RowStatus::kModulusNotPositive;
  if (!row.m.is_odd()) return RowStatus::kEvenModulus;
  if (row.b.negative()) return RowStatus::kNegativeExponent;
  return RowStatus::kOk;
}

Routine RoutineOf(Operation op) {
  if (op == Operation::kModExp) return Routine::kPower;
  return op == Operation::kMultiply ? Routine::kMultiply : Routine::kAdd;
}

SizeClass ClassOf(const Row& row) {
  if (row.op != Operation::kModExp) return ClassFor(std::max(Words(row.a), Words(row.b)));
  SizeClass size = ClassFor(std::max(Words(row.a), Words(row.m)));
  size.exponent_words = static_cast<int>(std::bit_ceil<uint32_t>(std::max(Words(row.b), 4)));
  return size;
}

// Fills the front of `to` with the padded magnitude, and returns the rest.
std::span<std::byte> Put(const Integer& x, int words, std::span<std::byte> to) {
  const std::span<std::byte> field = to.first(words * kWordBytes);
  std::fill(std::ranges::copy(x.magnitude(), field.begin()).out, field.end(), std::byte{0});
  return to.subspan(field.size());
}

}  // namespace

uint64_t ResultBytes(Operation op, uint64_t a, uint64_t b, uint64_t m) {
  if (op == Operation::kModExp) return m;
  return op == Operation::kMultiply ? a + b : std::max(a, b) + 1;
}

double PowerCost(uint64_t a, uint64_t b, uint64_t m) {
  const double width = static_cast<double>(std::max(a, m)) / kWordBytes + 2;
  const double rounds = 10 * static_cast<double>(b) + 40;
  return 2 * width * width * rounds;
}

class Calculator::ClassJob final : public Job {
 public:
  ClassJob(Calculator& calculator, Routine routine, const SizeClass& size)
      : calculator_(calculator), routine_(routine), size_(size), words_(WordsOf(routine, size)) {}

  void Add(uint32_t index, const Row& row) {
    rows_.push_back(index);
    longest_exponent_ = std::max(longest_exponent_, static_cast<uint32_t>(row.b.bits()));
  }

  JobShape Shape(DeviceKind device) const override {
    const double width = size_.width() + 2;  // the extra stands for each row's fixed costs
    JobShape shape{
        .kernel = routine_ == Routine::kAdd ? &kAdd : &kMultiply,
        .variant = size_.AsVariant(),
        .units = rows_.size(),
        .unit_cost = routine_ == Routine::kAdd ? width : width * width,
        .units_per_multiprocessor = static_cast<uint32_t>(kThreadsPerMultiprocessor / size_.lanes),
        .input = {0, words_.input * kWordBytes},
        .output = {0, words_.output * kWordBytes}};
    if (routine_ != Routine::kPower) return shape;

    const int rounds = PowerProgram(size_, longest_exponent_).rounds;
    shape.kernel = &kPower;
    shape.unit_cost *= 2;
    if (device == DeviceKind::kCuda) {
      shape.rounds = rounds;
      shape.scratch = {0, words_.scratch * kWordBytes};
    } else {
      shape.unit_cost *= rounds;  // GMP cannot pause
    }
    return shape;
  }

  void Stage(Range range, std::span<std::byte> input) const override {
    for (const uint32_t index : std::span(rows_).subspan(range.first, range.count)) {
      const Row row = calculator_.rows_.at(index);
      const bool subtract = row.op == Operation::kSubtract;
      Store(input, Header{.signs_differ = row.a.negative() != (row.b.negative() != subtract),
                          .negate = row.a.negative() && row.b.is_odd(),
                          .modulus_bits = static_cast<uint32_t>(row.m.bits()),
                          .exponent_bits = static_cast<uint32_t>(row.b.bits())});
      input = Put(row.a, size_.width(), input.subspan(sizeof(Header)));
      if (routine_ == Routine::kPower) {
        input = Put(row.b, size_.exponent_words, Put(row.m, size_.width(), input));
      } else {
        input = Put(row.b, size_.width(), input);
      }
    }
  }

  void Collect(Range range, std::span<const std::byte> output) override {
    for (const uint32_t index : std::span(rows_).subspan(range.first, range.count)) {
      Slot& slot = calculator_.slots_[index];
      std::ranges::copy(output.first(slot.bytes), calculator_.results_.data() + slot.offset);
      if (routine_ == Routine::kAdd) {
        slot.negative ^= Load<SumTrailer>(output, size_.width() * kWordBytes).sign_flipped != 0;
      }
      output = output.subspan(words_.output * kWordBytes);
    }
  }

 private:
  Calculator& calculator_;
  Routine routine_;
  SizeClass size_;
  RowWords words_;
  std::vector<uint32_t> rows_;
  uint32_t longest_exponent_ = 0;
};

Calculator::Calculator(Rows rows) : rows_(std::move(rows)), slots_(rows_.count) {
  static_assert(sizeof(Slot) + 2 * sizeof(uint32_t) <= kHostBytesPerRow);
  uint64_t offset = 0;
  for (uint32_t index = 0; index < rows_.count; ++index) {
    const Row row = rows_.at(index);
    Slot& slot = slots_[index];
    slot.status = Check(row);
    if (slot.status != RowStatus::kOk) continue;

    const Routine routine = RoutineOf(row.op);
    slot.offset = offset;
    slot.bytes = static_cast<uint32_t>(ResultBytes(
        row.op, row.a.magnitude().size(), row.b.magnitude().size(), row.m.magnitude().size()));
    offset += slot.bytes;
    if (routine == Routine::kAdd) slot.negative = row.a.negative();
    if (routine == Routine::kMultiply) slot.negative = row.a.negative() != row.b.negative();

    const SizeClass size = ClassOf(row);
    std::unique_ptr<ClassJob>& job = jobs_[{routine, size.AsVariant()}];
    if (job == nullptr) job = std::make_unique<ClassJob>(*this, routine, size);
    job->Add(index, row);
  }
  results_.resize(offset);
}

Calculator::~Calculator() = default;

Jobs Calculator::jobs() const {
  Jobs jobs;
  for (const auto& [key, job] : jobs_) jobs.push_back(job.get());
  return jobs;
}

Integer Calculator::result(uint32_t row) const {
  const Slot& slot = slots_[row];
  return {slot.negative, std::span(results_).subspan(slot.offset, slot.bytes)};
}

}  // namespace warpcalc::bigint
