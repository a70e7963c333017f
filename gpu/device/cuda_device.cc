#include "gpu/device/cuda_device.h"

#include <cstdlib>
#include <mutex>

#include "absl/strings/str_format.h"
#include "gpu/core/error.h"
#include "gpu/core/sizes.h"
#include "gpu/device/cuda_error.h"
#include "gpu/device/cuda_probe.h"
#include "gpu/device/cuda_stream.h"

#define RETURN_IF_CUDA_FAILS(call) WARPCALC_RETURN_IF_ERROR(WARPCALC_CUDA_STATUS(call))

namespace warpcalc {
namespace {

// The driver grows a pool in steps of this size.
constexpr uint64_t kPoolGranule = 32 * kMiB;

// Releasing fails only on a lost device, which the next Wait or Allocate reports. So the calls
// that release drop their status.
class CudaDevice final : public Device {
 public:
  CudaDevice(int ordinal, const cudaDeviceProp& card, bool fast_fp64)
      : ordinal_(ordinal),
        info_{.kind = DeviceKind::kCuda,
              .id = "cuda:" + std::to_string(ordinal),
              .name = card.name,
              .processors = static_cast<uint32_t>(card.multiProcessorCount),
              .fast_fp64 = fast_fp64} {}
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;

  ~CudaDevice() override {
    if (pool_stream_ != nullptr) {
      WARPCALC_CUDA_STATUS(cudaStreamSynchronize(pool_stream_)).IgnoreError();
      WARPCALC_CUDA_STATUS(cudaStreamDestroy(pool_stream_)).IgnoreError();
    }
    if (pool_ != nullptr) WARPCALC_CUDA_STATUS(cudaMemPoolDestroy(pool_)).IgnoreError();
  }

  const DeviceInfo& info() const override { return info_; }

  DeviceMemory memory() const override { return ReadMemory().value_or(DeviceMemory{}); }

  absl::StatusOr<std::unique_ptr<Stream>> NewStream(Priority priority) override {
    return NewCudaStream(ordinal_, priority);
  }

  absl::Status CreatePool(uint64_t bytes) override {
    info_.pool_bytes = bytes;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {.type = cudaMemLocationTypeDevice, .id = ordinal_};
    properties.maxSize = RoundUp(bytes, kPoolGranule);
    RETURN_IF_CUDA_FAILS(cudaSetDevice(ordinal_));
    RETURN_IF_CUDA_FAILS(cudaMemPoolCreate(&pool_, &properties));
    // By default a pool hands everything back to the driver at each synchronisation.
    uint64_t keep = UINT64_MAX;
    RETURN_IF_CUDA_FAILS(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep));
    return WARPCALC_CUDA_STATUS(cudaStreamCreateWithFlags(&pool_stream_, cudaStreamNonBlocking));
  }

  absl::StatusOr<std::byte*> Allocate(uint64_t bytes) override {
    const std::scoped_lock lock(pool_mutex_);
    void* memory = nullptr;
    RETURN_IF_CUDA_FAILS(cudaSetDevice(ordinal_));
    RETURN_IF_CUDA_FAILS(cudaMallocFromPoolAsync(&memory, bytes, pool_, pool_stream_));
    RETURN_IF_CUDA_FAILS(cudaStreamSynchronize(pool_stream_));
    return static_cast<std::byte*>(memory);
  }

  void Free(std::byte* memory, uint64_t /*bytes*/) override {
    const std::scoped_lock lock(pool_mutex_);
    WARPCALC_CUDA_STATUS(cudaSetDevice(ordinal_)).IgnoreError();
    WARPCALC_CUDA_STATUS(cudaFreeAsync(memory, pool_stream_)).IgnoreError();
  }

  absl::StatusOr<std::byte*> AllocatePinned(uint64_t bytes) override {
    void* memory = nullptr;
    RETURN_IF_CUDA_FAILS(cudaSetDevice(ordinal_));
    RETURN_IF_CUDA_FAILS(cudaMallocHost(&memory, bytes));
    return static_cast<std::byte*>(memory);
  }

  void FreePinned(std::byte* memory) override {
    WARPCALC_CUDA_STATUS(cudaFreeHost(memory)).IgnoreError();
  }

 private:
  absl::StatusOr<DeviceMemory> ReadMemory() const {
    DeviceMemory memory;
    RETURN_IF_CUDA_FAILS(cudaSetDevice(ordinal_));
    RETURN_IF_CUDA_FAILS(cudaMemGetInfo(&memory.free, &memory.total));
    if (pool_ != nullptr) {
      RETURN_IF_CUDA_FAILS(
          cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &memory.reserved));
    }
    return memory;
  }

  int ordinal_;
  DeviceInfo info_;
  cudaMemPool_t pool_ = nullptr;
  // Carries allocations and frees and nothing else, so waiting on it is instant, freed memory is
  // reusable at once, and a lease is tied to no worker.
  cudaStream_t pool_stream_ = nullptr;
  // Keeps a free from overlapping the allocation that reuses its memory, which CUDA allows but
  // compute-sanitizer then records in the wrong order.
  std::mutex pool_mutex_;
};

absl::Status FindCard(int ordinal) {
  int driver = 0;
  RETURN_IF_CUDA_FAILS(cudaDriverGetVersion(&driver));
  if (driver == 0)
    return absl::NotFoundError(
        "found no NVIDIA driver; install one, or give the container a GPU with --gpus");
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaErrorInsufficientDriver) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the NVIDIA driver supports CUDA %d and this build needs CUDA %d; upgrade the driver",
        driver / 1000, CUDART_VERSION / 1000));
  }
  if (error == cudaErrorNoDevice || error == cudaErrorStubLibrary) {
    return absl::NotFoundError(cudaGetErrorString(error));
  }
  if (error != cudaSuccess) return absl::FailedPreconditionError(cudaGetErrorString(error));
  if (ordinal >= count) {
    return absl::NotFoundError(
        absl::StrFormat("there is no card %d; the driver sees %d", ordinal, count));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> OpenCudaDevice(int ordinal) {
  // Loading a kernel at its first launch would stall every stream and count as kernel time.
  setenv("CUDA_MODULE_LOADING", "EAGER", /*replace=*/0);
  WARPCALC_RETURN_IF_ERROR(FindCard(ordinal));
  cudaDeviceProp card{};
  RETURN_IF_CUDA_FAILS(cudaGetDeviceProperties(&card, ordinal));
  RETURN_IF_CUDA_FAILS(cudaSetDevice(ordinal));
  if (const cudaError_t error = FindMachineCode(); error != cudaSuccess) {
    return absl::FailedPreconditionError(
        absl::StrFormat("this build cannot run on %s (%s); rebuild with CUDAARCHS=%d%d", card.name,
                        cudaGetErrorString(error), card.major, card.minor));
  }
  if (card.memoryPoolsSupported == 0) {
    return absl::FailedPreconditionError(
        absl::StrFormat("%s offers no CUDA memory pools, as is usual for a fractional virtual GPU; "
                        "use a whole card",
                        card.name));
  }
  int fp64_slowdown = 0;
  RETURN_IF_CUDA_FAILS(
      cudaDeviceGetAttribute(&fp64_slowdown, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal));
  return std::make_unique<CudaDevice>(ordinal, card, fp64_slowdown <= 4);
}

}  // namespace warpcalc
