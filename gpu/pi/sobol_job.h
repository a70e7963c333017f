#pragma once

#include <array>
#include <atomic>

#include "gpu/engine/job.h"
#include "gpu/pi/estimate.h"
#include "gpu/pi/sobol.h"

namespace warpcalc::pi {

using Scrambles = std::array<Scramble, kReplicates>;

// Matousek's random linear scramble and a digital shift, drawn from Philox as the proto describes.
Scrambles ScramblesOf(uint64_t seed);

// Counts each replicate's hits in a range of samples. The counts are identical on every device.
class SobolCount final : public Job {
 public:
  // Borrows the scrambles.
  SobolCount(const Scrambles& scrambles, const Samples& samples)
      : scrambles_(scrambles), samples_(samples) {}

  Tally tally(uint32_t replicate) const;

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  const Scrambles& scrambles_;
  Samples samples_;
  std::array<std::atomic<uint64_t>, kReplicates> hits_{};
};

}  // namespace warpcalc::pi
