#pragma once

#include <memory>
#include <optional>

#include "gpu/pi/job.h"
#include "gpu/pi/sobol_job.h"

namespace warpcalc::pi {

enum class Method : uint8_t { kPlain, kSobol };

const Kernel& KernelOf(Method method);

// About how many samples give a 95% half-width of `error`.
double SamplesFor(Method method, double error);

// The next count after `samples` at which a target is tested.
uint64_t NextTest(Method method, uint64_t samples);

// Counts a range of samples, a task at a time. With a target it stops at the first of some fixed
// counts at which the half-width has reached it, so where the tasks are cut changes nothing.
class Run {
 public:
  Run(Method method, const Samples& samples, std::optional<double> target_error);

  // Before the first task: takes the range's first samples as counted, with the hits of each
  // replicate for kSobol. Returns false if no run could have given these counts.
  bool Resume(const Tally& counted, std::span<const uint64_t> replicate_hits);

  // Takes in the last task's counts, and returns the next task's jobs, if the run is neither
  // complete nor `until` samples long.
  Jobs NextJobs(uint64_t until = kTooLarge);

  // These cover the tasks taken in, of which there must be one.
  const Tally& total() const { return total_; }
  std::span<const Tally> replicates() const;  // none for kPlain
  Estimate estimate() const;
  bool reached_target() const { return reached_target_; }
  bool is_complete() const {
    return reached_target_ || total_.samples == samples_.last - samples_.first + 1;
  }

 private:
  void TakeIn();
  void TestTarget();
  uint64_t CheckAfter(uint64_t samples) const;

  Method method_;
  Samples samples_;  // fewer than 2^64
  std::optional<double> target_error_;
  std::unique_ptr<Scrambles> scrambles_;  // for kSobol
  std::optional<HitCount> plain_;
  std::optional<SobolCount> sobol_;
  uint64_t counting_ = 0;  // samples in the task that is out
  Tally total_;
  std::array<Tally, kReplicates> replicates_{};
  bool reached_target_ = false;
};

}  // namespace warpcalc::pi
