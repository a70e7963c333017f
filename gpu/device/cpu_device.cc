#include "gpu/device/cpu_device.h"

#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <new>

#include "gpu/core/clock.h"

namespace warpcalc {
namespace {

class CpuStream final : public Stream {
 public:
  void Upload(std::byte* to, std::span<const std::byte> from) override {
    std::ranges::copy(from, to);
  }
  void Clear(std::byte* memory, uint64_t bytes) override { std::memset(memory, 0, bytes); }
  void Launch(const Kernel& kernel, const Batch& batch) override { kernel.run_on_cpu(batch); }
  void Download(std::span<std::byte> to, const std::byte* from) override {
    std::copy_n(from, to.size(), to.begin());
  }
  void Record(Mark mark) override { timeline_[mark] = Now(); }
  absl::StatusOr<Timeline> Wait() override { return timeline_; }

 private:
  Timeline timeline_{};
};

std::string ProcessorName() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

uint32_t UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

absl::StatusOr<std::byte*> AllocateAligned(uint64_t bytes) {
  void* memory = ::operator new(bytes, std::align_val_t{kAlignment}, std::nothrow);
  if (memory == nullptr) return absl::ResourceExhaustedError("the host is out of memory");
  return static_cast<std::byte*>(memory);
}

void FreeAligned(std::byte* memory) { ::operator delete(memory, std::align_val_t{kAlignment}); }

}  // namespace

CpuDevice::CpuDevice()
    : info_{.kind = DeviceKind::kCpu,
            .id = "cpu",
            .name = ProcessorName(),
            .processors = UsableCores()} {}

DeviceMemory CpuDevice::memory() const {
  struct sysinfo host{};
  if (sysinfo(&host) != 0) return {.reserved = allocated_};
  return {.reserved = allocated_,
          .free = uint64_t{host.freeram} * host.mem_unit,
          .total = uint64_t{host.totalram} * host.mem_unit};
}

absl::StatusOr<std::unique_ptr<Stream>> CpuDevice::NewStream(Priority /*priority*/) {
  return std::make_unique<CpuStream>();
}

absl::Status CpuDevice::CreatePool(uint64_t bytes) {
  info_.pool_bytes = bytes;
  return absl::OkStatus();
}

absl::StatusOr<std::byte*> CpuDevice::Allocate(uint64_t bytes) {
  absl::StatusOr<std::byte*> memory = AllocateAligned(bytes);
  if (memory.ok()) allocated_ += bytes;
  return memory;
}

void CpuDevice::Free(std::byte* memory, uint64_t bytes) {
  FreeAligned(memory);
  allocated_ -= bytes;
}

absl::StatusOr<std::byte*> CpuDevice::AllocatePinned(uint64_t bytes) {
  return AllocateAligned(bytes);
}

void CpuDevice::FreePinned(std::byte* memory) { FreeAligned(memory); }

}  // namespace warpcalc
