// A processor with memory and streams: a CUDA card, the CPU, or a fake in tests.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "gpu/core/kernel.h"

namespace warpcalc {

// The points of a slice's life that a stream can time.
enum Mark : uint8_t { kStarted, kUploaded, kComputed, kDownloaded, kMarkCount };

// When each mark was reached, on the scale of Now().
using Timeline = std::array<double, kMarkCount>;

// An ordered queue of work, used by one thread at a time. Calls may return before their work has
// run, so all memory handed to them must live until Wait returns. The first failure is kept, the
// calls after it do nothing, and Wait reports it.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual void Upload(std::byte* to, std::span<const std::byte> from) = 0;
  virtual void Clear(std::byte* memory, uint64_t bytes) = 0;
  virtual void Launch(const Kernel& kernel, const Batch& batch) = 0;
  virtual void Download(std::span<std::byte> to, const std::byte* from) = 0;
  virtual void Record(Mark mark) = 0;

  // Blocks until nothing queued can touch memory any more, also on failure. Every mark must have
  // been recorded, in order, since the last Wait.
  virtual absl::StatusOr<Timeline> Wait() = 0;
};

// Blocks of an urgent stream's kernels start first. Nothing that has started is interrupted.
enum class Priority : uint8_t { kNormal, kUrgent };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::kCpu;
  std::string id;           // "cpu" or "cuda:0"
  std::string name;         // the hardware's own
  uint32_t processors = 1;  // multiprocessors or cores
  bool fast_fp64 = false;   // a card whose fp64 runs at a quarter of its fp32 rate or better
  uint64_t pool_bytes = 0;  // once CreatePool has been called
};

struct DeviceMemory {
  uint64_t reserved = 0;  // held for the pool, whether leased or not
  uint64_t free = 0;      // on the whole device
  uint64_t total = 0;
};

// Thread-safe. Outlives its streams and allocations.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual DeviceMemory memory() const = 0;
  virtual absl::StatusOr<std::unique_ptr<Stream>> NewStream(Priority priority) = 0;

  // Called once, before the first Allocate, with the most that will be allocated at a time.
  virtual absl::Status CreatePool(uint64_t bytes) = 0;
  // Memory aligned to kAlignment that any stream may use. RESOURCE_EXHAUSTED when there is none.
  virtual absl::StatusOr<std::byte*> Allocate(uint64_t bytes) = 0;
  // All work that uses the memory must have finished.
  virtual void Free(std::byte* memory, uint64_t bytes) = 0;

  // Host memory that streams copy at full speed and kernels can address. Slow to get, so the pinned
  // pool asks once.
  virtual absl::StatusOr<std::byte*> AllocatePinned(uint64_t bytes) = 0;
  virtual void FreePinned(std::byte* memory) = 0;
};

// A lost device fails every later call, and only a new process gets it back.
inline absl::Status DeviceLost(const std::string& cause) { return absl::DataLossError(cause); }
inline bool IsDeviceLost(const absl::Status& status) { return absl::IsDataLoss(status); }

}  // namespace warpcalc
