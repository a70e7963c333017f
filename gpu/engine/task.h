// A request as the engine sees it: some jobs, a deadline, and one outcome.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>

#include "absl/status/status.h"
#include "gpu/engine/job.h"

namespace warpcalc {

using TaskId = uint64_t;
using ClientId = uint64_t;

struct Usage {
  double queue_seconds = 0;   // from submission to the first slice
  double kernel_seconds = 0;  // while at least one of the task's kernels ran
  uint64_t peak_device_bytes = 0;
  bool shared_a_launch = false;  // with another task

  // Takes in a task that ran after those so far.
  void Append(const Usage& later) {
    queue_seconds += later.queue_seconds;
    kernel_seconds += later.kernel_seconds;
    peak_device_bytes = std::max(peak_device_bytes, later.peak_device_bytes);
  }
};

struct Task {
  Jobs jobs;
  double deadline = std::numeric_limits<double>::infinity();  // on the scale of Now()
  ClientId client = 0;
  bool follows_on =
      false;  // earlier work of its call was admitted, so a full queue does not refuse it
  bool may_run_at_once = false;  // on the submitting thread, if it is tiny and the engine idle
  // Called once, after the engine's last use of the jobs, on any thread and with no lock held.
  std::function<void(const absl::Status&, const Usage&)> done;
};

}  // namespace warpcalc
