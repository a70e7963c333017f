#pragma once

#include <atomic>

#include "gpu/engine/job.h"

namespace warpcalc::pi_digits {

// Finds the 64 bits of pi that end with the one at `place` after the point.
class BellardJob final : public Job {
 public:
  explicit BellardJob(uint32_t place) : place_(place) {}

  // Once the job has run: whether these are the bits, within the rounding of the terms. That leaves
  // at least the top 32 to be compared.
  bool Confirms(uint64_t bits) const;

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  uint32_t place_;
  std::atomic<uint64_t> sum_ = 0;
};

}  // namespace warpcalc::pi_digits
