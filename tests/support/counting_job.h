#pragma once

#include <deque>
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

  Jobs jobs() { return {this}; }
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

// Jobs that hand their values on in a buffer. The results show a job or a round out of its order,
// an output that was not cleared, and stale bytes in the buffer.
class CountingChain {
 public:
  struct Options {
    uint32_t links = 4;  // one alone is no chain, but has the same kernel
    uint64_t units = 1;
    double unit_seconds = 1e-6;
    uint32_t rounds = 1;
    uint64_t scratch_bytes = 0;
  };

  explicit CountingChain(const Options& options);
  CountingChain(const CountingChain&) = delete;
  CountingChain& operator=(const CountingChain&) = delete;

  Jobs jobs();
  bool IsRight() const;

 private:
  class Link final : public Job {
   public:
    Link(CountingChain& chain, uint32_t index) : chain_(chain), index_(index) {}

    JobShape Shape(DeviceKind device) const override;
    void Stage(Range range, std::span<std::byte> input) const override;
    void Collect(Range range, std::span<const std::byte> output) override;

   private:
    CountingChain& chain_;
    uint32_t index_;
  };

  Options options_;
  std::deque<Link> links_;
  std::vector<uint64_t> results_;
};

}  // namespace warpcalc::testing
