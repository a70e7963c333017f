// The jobs of one pass over a book. Some rows need several: a finer grid, or another probe.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "gpu/core/bytes.h"
#include "gpu/engine/job.h"
#include "gpu/pricing/kernels.h"

namespace warpcalc::pricing {

// Rows of one kind for one kernel, each known by an id that means something to its owner.
class RowJob final : public Job {
 public:
  // Both are called from workers, for different ids at the same time.
  using Write = std::function<void(uint64_t id, std::span<std::byte> input)>;
  using Read = std::function<void(uint64_t id, std::span<const std::byte> output)>;

  // The shape's units and its input's fixed part are filled in here.
  RowJob(const JobShape& shape, Write write, Read read, const TreeSettings& tree = {})
      : shape_(shape), tree_(tree), write_(std::move(write)), read_(std::move(read)) {}

  void Add(uint64_t id) { ids_.push_back(id); }

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  JobShape shape_;
  TreeSettings tree_;
  Write write_;
  Read read_;
  std::vector<uint64_t> ids_;
};

class Pass {
 public:
  // Adds the id to the job with this key, which `make` returns if there is none yet.
  template <class Make>
  void Add(uint64_t key, uint64_t id, Make make) {
    std::unique_ptr<RowJob>& job = jobs_[key];
    if (job == nullptr) job = std::make_unique<RowJob>(make());
    job->Add(id);
  }

  Jobs jobs() const;

 private:
  std::map<uint64_t, std::unique_ptr<RowJob>> jobs_;
};

// The shapes of each kernel's jobs.
JobShape TreeShape(const TreeSettings& tree, bool american);
JobShape DirectShape(const Kernel& kernel, Question question);

}  // namespace warpcalc::pricing
