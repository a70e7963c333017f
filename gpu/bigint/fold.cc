#include "gpu/bigint/fold.h"

namespace warpcalc::bigint {
namespace {

// In a pair, it stands for 0 in a sum and for 1 in a product.
constexpr uint32_t kNoValue = UINT32_MAX;

}  // namespace

Fold::Fold(Operation op, Values values, std::optional<Integer> modulus, BufferLimit limit,
           std::span<const uint32_t> group_sizes)
    : op_(op), values_(std::move(values)), modulus_(modulus), limit_(limit) {
  if (modulus_ && (modulus_->negative() || modulus_->is_zero())) return;
  if (group_sizes.empty()) group_sizes = {&values_.count, 1};
  open_.reserve(group_sizes.size());
  for (uint32_t first = 0; const uint32_t size : group_sizes) {
    open_.push_back({static_cast<uint32_t>(open_.size()), first, size});
    first += size;
  }
  results_.resize(open_.size());
  BeginLevel();
}

Jobs Fold::NextJobs() {
  while (level_ != nullptr) {
    if (Jobs jobs = level_->NextJobs(); !jobs.empty()) return jobs;
    if (reducing_) break;
    EndLevel();
    if (!open_.empty()) {
      BeginLevel();
    } else if (modulus_ && op_ == Operation::kAdd) {
      BeginReducing();
    }
  }
  return {};
}

Answer Fold::answer(uint32_t group) const {
  if (results_.empty()) return {RowStatus::kModulusNotPositive};
  return {RowStatus::kOk, reducing_ ? level_->answer(group).remainder : results_[group]};
}

// Afterwards the open groups count the level's rows.
void Fold::BeginLevel() {
  if (op_ == Operation::kMultiply && !modulus_ && open_.size() == 1) {
    Group& group = open_[0];
    level_ = ProductTree::Plan(
        {group.count, [this, first = group.first](uint32_t i) { return values_.at(first + i); }},
        limit_);
    if (level_ != nullptr) {
      group = {group.number, 0, 1};
      return;
    }
  }

  pairs_.clear();
  for (Group& group : open_) {
    const auto value = [&](uint32_t i) { return i < group.count ? group.first + i : kNoValue; };
    const auto first_row = static_cast<uint32_t>(pairs_.size());
    const uint32_t rows = std::max((group.count + 1) / 2, 1U);
    for (uint32_t row = 0; row < rows; ++row)
      pairs_.push_back({value(2 * row), value(2 * row + 1)});
    group = {group.number, first_row, rows};
  }
  const auto row = [this](uint32_t index) -> Row {
    const bool adds = op_ == Operation::kAdd;
    const auto value = [&](uint32_t i) {
      return i != kNoValue ? values_.at(i) : adds ? Integer() : Integer::One();
    };
    return {adds || !modulus_ ? op_ : Operation::kModMultiply, value(pairs_[index][0]),
            value(pairs_[index][1]), modulus_.value_or(Integer())};
  };
  level_ = std::make_unique<Calculator>(Rows{static_cast<uint32_t>(pairs_.size()), row},
                                        /*fast_fp64=*/false);
}

void Fold::EndLevel() {
  below_ = std::move(level_);
  values_.at = [this](uint32_t row) { return below_->answer(row).result; };

  const auto has_ended = [](const Group& group) { return group.count == 1; };
  uint64_t bytes = 0;
  for (const Group& group : open_) {
    if (!has_ended(group)) continue;
    results_[group.number] = values_.at(group.first);
    bytes += results_[group.number].magnitude().size();
  }
  if (!std::ranges::all_of(open_, has_ended)) {
    std::span<std::byte> room = kept_.emplace_back(bytes);
    for (const Group& group : open_) {
      if (!has_ended(group)) continue;
      Integer& result = results_[group.number];
      const size_t size = result.magnitude().size();
      std::ranges::copy(result.magnitude(), room.begin());
      result = {result.negative(), room.first(size)};
      room = room.subspan(size);
    }
  }
  std::erase_if(open_, has_ended);
}

void Fold::BeginReducing() {
  reducing_ = true;
  const auto row = [this, modulus = modulus_.value_or(Integer())](uint32_t group) {
    return Row{.op = Operation::kDivMod, .a = results_[group], .b = modulus, .floor = true};
  };
  level_ = std::make_unique<Calculator>(Rows{static_cast<uint32_t>(results_.size()), row},
                                        /*fast_fp64=*/false);
}

}  // namespace warpcalc::bigint
