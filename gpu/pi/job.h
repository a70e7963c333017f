#pragma once

#include <atomic>

#include "gpu/engine/job.h"
#include "gpu/pi/math.h"

namespace warpcalc::pi {

// Counts the hits in a range of samples. The count is identical on every device.
class HitCount final : public Job {
 public:
  explicit HitCount(const Samples& samples) : samples_(samples) {}

  uint64_t hits() const { return hits_; }

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  Samples samples_;
  std::atomic<uint64_t> hits_ = 0;
};

}  // namespace warpcalc::pi
