#pragma once

#include "gpu/engine/job.h"
#include "gpu/scan/stretch.h"

namespace warpcalc::scan {

// Scans an array of any length, a stretch at a time: Begin, run the job, End. In reverse the last
// stretch comes first. The results are the same bits wherever the stretches are cut.
class Scanner final : public Job {
 public:
  explicit Scanner(const Settings& settings);

  // Between stretches.
  const Progress& progress() const { return progress_; }
  void Resume(Progress progress) { progress_ = std::move(progress); }

  // What the stretch refers to lives until End.
  void Begin(const Stretch& stretch);
  // Returns how many items the scan passed before the first result that does not fit its type. The
  // scan cannot go on after one.
  std::optional<uint64_t> End();

  // How many tiles the host has scanned again because regrouping was unsafe in their slice.
  uint64_t tiles_redone() const { return tiles_redone_; }

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  // The job's units are the tiles of the open tile followed by items_. This gives a range's bytes.
  Range BytesOf(Range tiles) const;
  uint64_t UnitBytes() const;
  void Accept(Range range, std::span<const std::byte> output);
  void Redo(Range range);

  Settings settings_;
  uint64_t item_bytes_;
  uint64_t state_bytes_ = 0;
  std::vector<std::byte> neutral_;  // an item
  AnyTotal start_;
  Progress progress_;
  std::optional<uint64_t> overflow_;
  uint64_t tiles_redone_ = 0;

  Stretch stretch_;
  std::vector<std::byte> arranged_;
  std::span<const std::byte> items_;  // the stretch's own, or arranged_
};

}  // namespace warpcalc::scan
