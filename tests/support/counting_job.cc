#include "tests/support/counting_job.h"

#include <algorithm>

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

constexpr Kernel kCount{"count", Count, nullptr, 1, 1};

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

}  // namespace warpcalc::testing
