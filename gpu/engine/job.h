// What a workload hands the engine. This is the only engine header that workloads include.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "gpu/core/kernel.h"
#include "gpu/core/sizes.h"

namespace warpcalc {

struct Range {
  uint64_t first = 0;
  uint64_t count = 0;

  uint64_t end() const { return first + count; }
};

// The bytes that a range of units needs: an upper bound, and exactly what it is given.
struct Extent {
  uint64_t fixed = 0;
  uint64_t per_unit = 0;

  uint64_t For(uint64_t units) const { return AddSizes(fixed, MultiplySizes(per_unit, units)); }
};

// The kinds of job. A plain one's slice is uploaded, computed and downloaded in one step.
struct Plain {};
// Like Plain, but the kernel reads its input and writes its output about once and uses no atomics.
// So a slice of a few units can do without the copies, and work in the host's memory.
struct Direct {};
// Each range is collected before the next is staged, so the job can hand a carry on.
struct Ordered {};
// A slice keeps its device memory over several steps, with other work in between.
struct Resident {
  // A unit may outlast a slice's time. Each step advances it by a few of these rounds.
  uint32_t rounds = 1;
  // A unit too large for the staging memory is copied a window at a step.
  bool divisible = false;
};
using JobKind = std::variant<Plain, Direct, Ordered, Resident>;

struct JobShape {
  // Jobs with the same kernel, variant and launch data may share a launch.
  const Kernel* kernel = nullptr;
  uint32_t variant = 0;
  // For a launcher that must know more than a variant can say. The job owns it.
  const void* launch_data = nullptr;

  uint64_t units = 0;
  double unit_cost = 1;  // of one round, in the unit of the kernel's rates
  // Fewer than this on each multiprocessor take no less time, so slices are not cut finer.
  double units_per_multiprocessor = 1;

  JobKind kind;
  Extent input;
  Extent output;
  Extent scratch;

  // If set, the input is not staged, or the output not collected. It lies at this offset in the
  // bytes that the task keeps on the device, unit after unit and with no fixed part. A job's input
  // and output must not overlap.
  std::optional<uint64_t> input_at;
  std::optional<uint64_t> output_at;

  template <class Kind>
  bool Is() const {
    return std::holds_alternative<Kind>(kind);
  }
  uint32_t rounds() const { return Is<Resident>() ? std::get<Resident>(kind).rounds : 1; }
  bool is_divisible() const { return Is<Resident>() && std::get<Resident>(kind).divisible; }
};

// A task in which some job has an `input_at` or an `output_at` is a chain. Its jobs run in their
// order, a slice at a time, in one buffer that no other task shares. The task gets the whole buffer
// before its first slice and loses it when it ends, however it ends.
struct BufferSize {
  uint64_t slice = 0;  // for the slice that is running
  uint64_t kept = 0;   // from job to job; zero at first

  // Grows to suit a job whose slices have this many units.
  void Include(const JobShape& shape, uint64_t units = 1);
  uint64_t total() const { return AddSizes(slice, kept); }
};

// The share of a device's pool that is for buffers and resident slices. One may take all of it.
constexpr uint64_t ResidentShare(uint64_t pool_bytes) { return pool_bytes / 2; }

// A count of like units that the engine may cut into ranges anywhere. Unless the job is Ordered,
// workers stage and collect different ranges at the same time and in any order.
class Job {
 public:
  virtual ~Job() = default;

  virtual JobShape Shape(DeviceKind device) const = 0;
  // Writes the kernel's input for `range`. The memory is aligned and holds stale bytes.
  virtual void Stage(Range range, std::span<std::byte> input) const = 0;
  // Takes the kernel's output for `range`.
  virtual void Collect(Range range, std::span<const std::byte> output) = 0;

  // For a divisible job: the same, for the bytes from `offset` on of one unit.
  virtual void StageWindow(uint64_t /*unit*/, uint64_t /*offset*/,
                           std::span<std::byte> /*input*/) const {}
  virtual void CollectWindow(uint64_t /*unit*/, uint64_t /*offset*/,
                             std::span<const std::byte> /*output*/) {}
};

// The jobs of one request, borrowed. A request whose rows need different kernels has one for each.
using Jobs = std::vector<Job*>;

}  // namespace warpcalc
