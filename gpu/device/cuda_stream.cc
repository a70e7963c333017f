#include "gpu/device/cuda_stream.h"

#include <utility>

#include "gpu/core/clock.h"
#include "gpu/core/error.h"
#include "gpu/device/cuda_error.h"

namespace warpcalc {
namespace {

class CudaStream final : public Stream {
 public:
  explicit CudaStream(int ordinal) : ordinal_(ordinal) {}
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;

  // Destruction fails only on a lost device, which Wait has already reported.
  ~CudaStream() override {
    for (cudaEvent_t event : events_) {
      if (event != nullptr) WARPCALC_CUDA_STATUS(cudaEventDestroy(event)).IgnoreError();
    }
    if (stream_ != nullptr) WARPCALC_CUDA_STATUS(cudaStreamDestroy(stream_)).IgnoreError();
  }

  absl::Status Open(Priority priority) {
    WARPCALC_RETURN_IF_ERROR(WARPCALC_CUDA_STATUS(cudaSetDevice(ordinal_)));
    urgent_ = priority == Priority::kUrgent;
    WARPCALC_RETURN_IF_ERROR(WARPCALC_CUDA_STATUS(
        cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, urgent_ ? -1 : 0)));
    for (int mark = 0; mark < kMarkCount; ++mark) {
      // The worker sleeps on the last event. Urgent work takes less time than waking would, so
      // there it spins.
      const unsigned flags =
          mark == kDownloaded && !urgent_ ? cudaEventBlockingSync : cudaEventDefault;
      WARPCALC_RETURN_IF_ERROR(
          WARPCALC_CUDA_STATUS(cudaEventCreateWithFlags(&events_[mark], flags)));
    }
    return absl::OkStatus();
  }

  void Upload(std::byte* to, std::span<const std::byte> from) override {
    if (!BeginWork()) return;
    status_ = WARPCALC_CUDA_STATUS(
        cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyHostToDevice, stream_));
  }

  void Clear(std::byte* memory, uint64_t bytes) override {
    if (BeginWork()) status_ = WARPCALC_CUDA_STATUS(cudaMemsetAsync(memory, 0, bytes, stream_));
  }

  void Launch(const Kernel& kernel, const Batch& batch) override {
    if (!BeginWork()) return;
    kernel.launch_on_cuda(batch, stream_);
    status_ = CudaStatus(cudaGetLastError(), kernel.name);
  }

  void Download(std::span<std::byte> to, const std::byte* from) override {
    if (!BeginWork()) return;
    status_ = WARPCALC_CUDA_STATUS(
        cudaMemcpyAsync(to.data(), from, to.size(), cudaMemcpyDeviceToHost, stream_));
  }

  // An event costs microseconds, so a mark with no work since the one before shares its event.
  void Record(Mark mark) override {
    const bool own = mark == kStarted || has_new_work_ || (mark == kDownloaded && !urgent_);
    marks_[mark] = own ? events_[mark] : marks_[mark - 1];
    if (own && Ready()) status_ = WARPCALC_CUDA_STATUS(cudaEventRecord(events_[mark], stream_));
    has_new_work_ = false;
  }

  absl::StatusOr<Timeline> Wait() override {
    if (Ready()) status_ = WARPCALC_CUDA_STATUS(cudaEventSynchronize(marks_[kDownloaded]));
    device_selected_ = false;
    if (status_.ok()) return ReadTimeline();
    // Work queued before the failure may still be running.
    const absl::Status drained = WARPCALC_CUDA_STATUS(cudaStreamSynchronize(stream_));
    const absl::Status first = std::exchange(status_, absl::OkStatus());
    return IsDeviceLost(drained) && !IsDeviceLost(first) ? drained : first;
  }

 private:
  bool BeginWork() {
    has_new_work_ = true;
    return Ready();
  }

  // The current device is a property of the thread, and a stream may change threads at a Wait.
  bool Ready() {
    if (!std::exchange(device_selected_, true)) {
      status_ = WARPCALC_CUDA_STATUS(cudaSetDevice(ordinal_));
    }
    return status_.ok();
  }

  // Events give only differences. The last one has just fired, which ties them to the host's clock
  // to within the time it takes a thread to wake.
  absl::StatusOr<Timeline> ReadTimeline() const {
    Timeline timeline{};
    timeline[kDownloaded] = Now();
    for (int mark = kComputed; mark >= kStarted; --mark) {
      float milliseconds = 0;
      if (marks_[mark] != marks_[mark + 1]) {
        WARPCALC_RETURN_IF_ERROR(WARPCALC_CUDA_STATUS(
            cudaEventElapsedTime(&milliseconds, marks_[mark], marks_[mark + 1])));
      }
      timeline[mark] = timeline[mark + 1] - 1e-3 * milliseconds;
    }
    return timeline;
  }

  int ordinal_;
  bool urgent_ = false;
  bool device_selected_ = false;
  bool has_new_work_ = false;  // since the last mark
  cudaStream_t stream_ = nullptr;
  std::array<cudaEvent_t, kMarkCount> events_{};
  std::array<cudaEvent_t, kMarkCount> marks_{};  // the event that stands for each mark
  absl::Status status_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Stream>> NewCudaStream(int ordinal, Priority priority) {
  auto stream = std::make_unique<CudaStream>(ordinal);
  WARPCALC_RETURN_IF_ERROR(stream->Open(priority));
  return stream;
}

}  // namespace warpcalc
