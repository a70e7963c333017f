#pragma once

#include <array>
#include <optional>
#include <vector>

#include "gpu/engine/job.h"
#include "gpu/scan/math.h"

namespace warpcalc::scan {

struct Settings {
  Operator op = Operator::kSum;
  ItemType type = ItemType::kI64;
  bool exclusive = false;
  bool wrap = false;  // integer sums wrap instead of reporting an overflow

  bool operator==(const Settings&) const = default;
};

uint64_t ItemBytes(ItemType type);

// Scans a sequence of any length, a stretch at a time: Begin, run the job, End. The results are the
// same bits on every device, wherever the stretches are cut.
class Scanner final : public Job {
 public:
  explicit Scanner(const Settings& settings);

  // Both spans hold the same whole number of items, at any address, and live until End.
  void Begin(std::span<const std::byte> input, std::span<std::byte> output);
  // Returns the index, in the whole sequence, of the first output so far that does not fit its
  // type.
  std::optional<uint64_t> End();

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  using ItemBuffer = std::array<std::byte, sizeof(uint64_t)>;

  // The job's units are the tiles of open_tile_ followed by input_. This gives a range's bytes.
  Range BytesOf(Range tiles) const;

  Settings settings_;
  uint64_t item_bytes_;
  ItemBuffer identity_{};

  uint64_t position_ = 0;             // items before this stretch
  uint64_t carry_ = 0;                // the total of all whole tiles so far
  std::vector<std::byte> open_tile_;  // the items after them, scanned again with the next stretch
  ItemBuffer last_result_{};          // an exclusive scan is the inclusive one, an item later
  std::optional<uint64_t> overflow_;  // in the inclusive scan

  std::span<const std::byte> input_;
  std::span<std::byte> output_;
};

}  // namespace warpcalc::scan
