#include "gpu/bigint/fold.h"

namespace warpcalc::bigint {

Fold::Fold(Operation op, Values values, std::optional<Integer> modulus, BufferLimit limit)
    : op_(op), values_(std::move(values)), modulus_(modulus), limit_(limit) {
  if (!modulus_ || (!modulus_->negative() && !modulus_->is_zero())) BeginLevel();
}

Jobs Fold::NextJobs() {
  while (level_ != nullptr) {
    if (Jobs jobs = level_->NextJobs(); !jobs.empty()) return jobs;
    if (last_ && (reducing_ || !modulus_ || op_ == Operation::kMultiply)) break;
    reducing_ = last_;
    below_ = std::move(level_);
    values_ = {last_ ? 1 : (values_.count + 1) / 2,
               [this](uint32_t index) { return below_->answer(index).result; }};
    BeginLevel();
  }
  return {};
}

Answer Fold::answer(uint32_t row) const {
  if (level_ == nullptr) return {RowStatus::kModulusNotPositive};
  const Answer answer = level_->answer(row);
  return {answer.status, reducing_ ? answer.remainder : answer.result};
}

void Fold::BeginLevel() {
  if (op_ == Operation::kMultiply && !modulus_) level_ = ProductTree::Plan(values_, limit_);
  last_ = level_ != nullptr || values_.count <= 2;
  if (level_ != nullptr) return;
  const auto row = [this](uint32_t index) -> Row {
    const bool adds = op_ == Operation::kAdd;
    const auto value = [&](uint32_t i) {
      return i < values_.count ? values_.at(i) : adds ? Integer() : Integer::One();
    };
    const Integer modulus = modulus_.value_or(Integer());
    if (reducing_) return {.op = Operation::kDivMod, .a = value(0), .b = modulus, .floor = true};
    return {adds || !modulus_ ? op_ : Operation::kModMultiply, value(2 * index),
            value(2 * index + 1), modulus};
  };
  level_ = std::make_unique<Calculator>(Rows{std::max((values_.count + 1) / 2, 1U), row},
                                        /*fast_fp64=*/false);
}

}  // namespace warpcalc::bigint
