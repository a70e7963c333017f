// A computation over a Batch, written once for each kind of device.
#pragma once

#include <cstdint>

#include "gpu/core/batch.h"

struct CUstream_st;

namespace warpcalc {

using CudaStreamHandle = CUstream_st*;

enum class DeviceKind : uint8_t { kCpu, kCuda };

// Kernels are constants with static storage, so their addresses identify them.
struct Kernel {
  const char* name;  // the `kernel` label in metrics
  void (*run_on_cpu)(const Batch&);
  // Only queues work. The stream checks for launch errors afterwards.
  void (*launch_on_cuda)(const Batch&, CudaStreamHandle);
  // First guesses at cost a second, in the unit of JobShape::unit_cost. The engine measures the
  // real rates as it goes.
  double core_rate;
  double multiprocessor_rate;
  // False if one unit can keep a core for minutes, in which case the watchdog leaves it alone.
  bool is_bounded_on_cpu = true;

  double RateOn(DeviceKind device) const {
    return device == DeviceKind::kCuda ? multiprocessor_rate : core_rate;
  }
};

}  // namespace warpcalc
