#include "tests/support/counting_job.h"

#include <algorithm>
#include <utility>

#include "gpu/core/bytes.h"

namespace warpcalc::testing {
namespace {

struct Input {
  uint64_t first;
  uint32_t rounds;
};

uint64_t Fold(uint64_t value, uint64_t unit, uint32_t round) {
  return value * 31 + unit + round + 1;
}

void Count(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    const Piece& piece = batch.PieceOf(unit);
    const Input& input = *batch.At<Input>(piece.input);
    const uint64_t row = unit - piece.first_unit;
    uint64_t& value = batch.At<uint64_t>(piece.scratch)[row];
    for (uint32_t round = batch.first_round; round < std::min(batch.end_round, input.rounds);
         ++round) {
      value = Fold(value, input.first + row, round);
    }
    batch.At<uint64_t>(piece.output)[row] = value;
  }
}

JobKind KindOf(const CountingJob::Options& options) {
  if (options.rounds > 1) return Resident{options.rounds};
  if (options.ordered) return Ordered();
  return options.direct ? JobKind(Direct()) : Plain();
}

// Also adds the first of the kept words, which no link writes.
void Relay(const Batch& batch) {
  const uint64_t unwritten = batch.kept > 0 ? *batch.At<uint64_t>(batch.kept) : 0;
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    const Piece& piece = batch.PieceOf(unit);
    const uint64_t row = unit - piece.first_unit;
    uint64_t& value = batch.At<uint64_t>(piece.output)[row];
    for (uint32_t round = batch.first_round; round < batch.end_round; ++round)
      value = Fold(value, 3 * batch.At<uint64_t>(piece.input)[row], round) + unwritten;
  }
}

constexpr Kernel kCount{"count", Count, nullptr, 1, 1};
constexpr Kernel kRelay{"relay", Relay, nullptr, 1, 1};

}  // namespace

bool CountingJob::IsRight() const {
  for (uint64_t unit = 0; unit < options_.units; ++unit) {
    uint64_t value = 0;
    for (uint32_t round = 0; round < options_.rounds; ++round) value = Fold(value, unit, round);
    if (results_[unit] != value) return false;
  }
  return true;
}

JobShape CountingJob::Shape(DeviceKind /*device*/) const {
  return {.kernel = &kCount,
          .variant = options_.variant,
          .units = options_.units,
          .unit_cost = options_.unit_seconds,
          .units_per_multiprocessor = 4,
          .kind = KindOf(options_),
          .input = {sizeof(Input), 0},
          .output = {0, sizeof(uint64_t)},
          .scratch = {0, options_.scratch_bytes}};
}

void CountingJob::Stage(Range range, std::span<std::byte> input) const {
  Store(input, Input{range.first, options_.rounds});
}

void CountingJob::Collect(Range range, std::span<const std::byte> output) {
  if (range.first == 0) collected_on_ = std::this_thread::get_id();
  for (uint64_t i = 0; i < range.count; ++i)
    results_[range.first + i] += Load<uint64_t>(output, i * sizeof(uint64_t));
}

CountingChain::CountingChain(const Options& options) : options_(options), results_(options.units) {
  for (uint32_t index = 0; index < options.links; ++index) links_.emplace_back(*this, index);
}

Jobs CountingChain::jobs() {
  Jobs jobs;
  for (Link& link : links_) jobs.push_back(&link);
  return jobs;
}

bool CountingChain::IsRight() const {
  for (uint64_t unit = 0; unit < options_.units; ++unit) {
    uint64_t value = unit;
    for (uint32_t link = 0; link < options_.links; ++link) {
      const uint64_t input = std::exchange(value, 0);
      for (uint32_t round = 0; round < options_.rounds; ++round)
        value = Fold(value, 3 * input, round);
    }
    if (results_[unit] != value) return false;
  }
  return true;
}

// The links write to two places in turn.
JobShape CountingChain::Link::Shape(DeviceKind /*device*/) const {
  const Options& options = chain_.options_;
  const auto place = [&](uint32_t link) {
    return (1 + link % 2 * options.units) * sizeof(uint64_t);
  };
  JobShape shape{.kernel = &kRelay,
                 .variant = options.rounds,
                 .units = options.units,
                 .unit_cost = options.unit_seconds,
                 .kind = KindOf({.rounds = options.rounds, .direct = true}),
                 .input = {0, sizeof(uint64_t)},
                 .output = {0, sizeof(uint64_t)},
                 .scratch = {0, options.scratch_bytes}};
  if (index_ > 0) shape.input_at = place(index_ - 1);
  if (index_ + 1 < options.links) shape.output_at = place(index_);
  return shape;
}

void CountingChain::Link::Stage(Range range, std::span<std::byte> input) const {
  for (uint64_t i = 0; i < range.count; ++i) Store(input, range.first + i, i * sizeof(uint64_t));
}

void CountingChain::Link::Collect(Range range, std::span<const std::byte> output) {
  for (uint64_t i = 0; i < range.count; ++i)
    chain_.results_[range.first + i] += Load<uint64_t>(output, i * sizeof(uint64_t));
}

}  // namespace warpcalc::testing
