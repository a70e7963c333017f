#include "tests/support/fake_device.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include "gpu/core/clock.h"
#include "gpu/core/error.h"

namespace warpcalc::testing {
namespace {

constexpr std::byte kPoison{0xFF};  // a NaN as a double, and huge as a size
constexpr uint64_t kGuardBytes = 4096;

class FakeStream final : public Stream {
 public:
  explicit FakeStream(FakeDevice& device) : device_(device) {}

  void Upload(std::byte* to, std::span<const std::byte> from) override {
    Defer([=] { std::ranges::copy(from, to); });
  }
  void Clear(std::byte* memory, uint64_t bytes) override {
    Defer([=] { std::memset(memory, 0, bytes); });
  }
  void Launch(const Kernel& kernel, const Batch& batch) override {
    Defer([&kernel, batch] {
      for (uint32_t i = 0; i < batch.piece_count; ++i) {
        const Piece& piece = batch.piece(i);
        const auto base = reinterpret_cast<uintptr_t>(batch.memory);
        for (const uint64_t offset : {piece.input, piece.output, piece.scratch}) {
          const bool placed_by_job = batch.kept > 0 && offset > batch.kept;
          EXPECT_EQ((base | (placed_by_job ? batch.kept : offset)) % kAlignment, 0U);
        }
      }
      kernel.run_on_cpu(batch);
    });
  }
  void Download(std::span<std::byte> to, const std::byte* from) override {
    Defer([=] { std::copy_n(from, to.size(), to.begin()); });
  }
  void Record(Mark mark) override {
    Defer([this, mark] { timeline_[mark] = Now(); });
  }

  absl::StatusOr<Timeline> Wait() override {
    for (const auto& work : std::exchange(queue_, {})) work();
    status_.Update(device_.Call());
    WARPCALC_RETURN_IF_ERROR(std::exchange(status_, absl::OkStatus()));
    return timeline_;
  }

 private:
  void Defer(std::function<void()> work) {
    if (status_.ok()) status_ = device_.Call();
    if (status_.ok()) queue_.push_back(std::move(work));
  }

  FakeDevice& device_;
  std::vector<std::function<void()>> queue_;
  Timeline timeline_{};
  absl::Status status_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Stream>> FakeDevice::NewStream(Priority /*priority*/) {
  return std::make_unique<FakeStream>(*this);
}

absl::StatusOr<std::byte*> FakeDevice::Allocate(uint64_t bytes) {
  WARPCALC_RETURN_IF_ERROR(Call());
  ++allocations_;
  absl::StatusOr<std::byte*> memory = CpuDevice::Allocate(bytes + kGuardBytes);
  if (memory.ok()) std::fill_n(*memory, bytes + kGuardBytes, kPoison);
  return memory;
}

void FakeDevice::Free(std::byte* memory, uint64_t bytes) {
  EXPECT_EQ(std::ranges::count(std::span(memory + bytes, kGuardBytes), kPoison),
            static_cast<int64_t>(kGuardBytes))
      << "a kernel wrote past its allocation";
  std::fill_n(memory, bytes, kPoison);
  CpuDevice::Free(memory, bytes + kGuardBytes);
}

void FakeDevice::FailAfter(int64_t calls, absl::Status failure) {
  const std::scoped_lock lock(mutex_);
  failing_call_ = calls_ + calls;
  failure_ = std::move(failure);
}

absl::Status FakeDevice::Call() {
  const std::scoped_lock lock(mutex_);
  const int64_t call = calls_++;
  const bool fails = call == failing_call_ || (IsDeviceLost(failure_) && call > failing_call_);
  return fails ? failure_ : absl::OkStatus();
}

}  // namespace warpcalc::testing
