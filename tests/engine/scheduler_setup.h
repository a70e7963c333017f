// What the scheduler's tests share.
#pragma once

#include "gpu/core/error.h"
#include "gpu/engine/scheduler.h"

namespace warpcalc::testing {

inline absl::StatusOr<TaskId> SubmitTo(Scheduler& scheduler, Task task, double now) {
  const TaskId id = scheduler.NewId();
  WARPCALC_RETURN_IF_ERROR(scheduler.Submit(id, task, now));
  return id;
}

inline constexpr SchedulerOptions kOptions{
    .workers = 4, .device_bytes = kMiB, .staging_bytes = 64 * kKiB};

}  // namespace warpcalc::testing
