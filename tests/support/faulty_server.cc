// warpcalcd-faulty: the real server on a device that goes wrong on demand. Before each launch it
// reads the file that FAULT_FILE names, if there is one, which says how: "lost", "stall", "skip"
// the kernel, or "assert" on the card. A second word spares the kernels whose names lack it.
#include <fstream>
#include <thread>

#include "absl/strings/match.h"
#include "server/app/resources.h"
#include "server/app/serve.h"

namespace warpcalc::testing {

#ifdef WARPCALC_HAS_CUDA
void LaunchFailingAssertion(const Batch& batch, CudaStreamHandle stream);
#else
constexpr void (*LaunchFailingAssertion)(const Batch&, CudaStreamHandle) = nullptr;
#endif

namespace {

class FaultyStream final : public Stream {
 public:
  explicit FaultyStream(std::unique_ptr<Stream> real) : real_(std::move(real)) {}

  void Upload(std::byte* to, std::span<const std::byte> from) override { real_->Upload(to, from); }
  void Clear(std::byte* memory, uint64_t bytes) override { real_->Clear(memory, bytes); }
  void Download(std::span<std::byte> to, const std::byte* from) override {
    real_->Download(to, from);
  }
  void Record(Mark mark) override { real_->Record(mark); }

  void Launch(const Kernel& kernel, const Batch& batch) override {
    const char* const path = std::getenv("FAULT_FILE");
    std::string fault;
    std::string only;
    std::ifstream(path != nullptr ? path : "") >> fault >> only;
    if (!fault.empty() && absl::StrContains(kernel.name, only)) fault_ = fault;
    if (fault_ == "stall") std::this_thread::sleep_for(std::chrono::hours(1));
    if (fault_ == "assert")
      real_->Launch({.name = kernel.name, .launch_on_cuda = LaunchFailingAssertion}, batch);
    if (fault_.empty()) real_->Launch(kernel, batch);
  }

  absl::StatusOr<Timeline> Wait() override {
    absl::StatusOr<Timeline> timeline = real_->Wait();
    return fault_ == "lost" ? DeviceLost("a staged fault") : timeline;
  }

 private:
  std::unique_ptr<Stream> real_;
  std::string fault_;
};

class FaultyDevice final : public Device {
 public:
  explicit FaultyDevice(std::unique_ptr<Device> real) : real_(std::move(real)) {}

  const DeviceInfo& info() const override { return real_->info(); }
  DeviceMemory memory() const override { return real_->memory(); }
  absl::StatusOr<std::unique_ptr<Stream>> NewStream(Priority priority) override {
    return std::make_unique<FaultyStream>(real_->NewStream(priority).value());
  }
  absl::Status CreatePool(uint64_t bytes) override { return real_->CreatePool(bytes); }
  absl::StatusOr<std::byte*> Allocate(uint64_t bytes) override { return real_->Allocate(bytes); }
  void Free(std::byte* memory, uint64_t bytes) override { real_->Free(memory, bytes); }
  absl::StatusOr<std::byte*> AllocatePinned(uint64_t bytes) override {
    return real_->AllocatePinned(bytes);
  }
  void FreePinned(std::byte* memory) override { real_->FreePinned(memory); }

 private:
  std::unique_ptr<Device> real_;
};

}  // namespace
}  // namespace warpcalc::testing

int main(int argc, char** argv) {
  return warpcalc::server::Main(argc, argv, [](const warpcalc::server::Config& config) {
    return std::make_unique<warpcalc::testing::FaultyDevice>(
        warpcalc::server::OpenDevice(config).value());
  });
}
