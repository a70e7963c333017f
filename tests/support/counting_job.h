#pragma once

#include <thread>
#include <vector>

#include "gpu/engine/job.h"

namespace warpcalc::testing {

// A job for engine tests, on CPU and fake devices. Each round folds its number into a value kept in
// scratch, so a lost, repeated or reordered round, or a lost range, shows in the results.
class CountingJob final : public Job {
 public:
  struct Options {
    uint64_t units = 1;
    double unit_seconds = 1e-6;  // for each round, as the engine first believes
    uint32_t rounds = 1;
    bool ordered = false;
    uint32_t variant = 0;
    uint64_t scratch_bytes = sizeof(uint64_t);
    bool direct = false;
  };

  explicit CountingJob(const Options& options) : options_(options), results_(options.units) {}

  bool IsRight() const;
  std::thread::id collected_on() const { return collected_on_; }

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  Options options_;
  std::vector<uint64_t> results_;
  std::thread::id collected_on_;  // its first range
};

}  // namespace warpcalc::testing
