#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "gpu/device/pinned_pool.h"
#include "gpu/engine/inbox.h"
#include "gpu/engine/observer.h"
#include "gpu/engine/scheduler.h"

namespace warpcalc {

struct EngineStats {
  uint64_t device_bytes_in_use = 0;
  uint64_t device_bytes_limit = 0;
  uint64_t pinned_bytes_in_use = 0;
  uint64_t pinned_bytes_limit = 0;
  double queued_seconds = 0;
};

// Runs tasks on a device: a thread and two streams for each worker, around the scheduler and the
// two pools. Thread-safe. The device and the observer must outlive it.
class Engine {
 public:
  static absl::StatusOr<std::unique_ptr<Engine>> Start(Device& device,
                                                       const SchedulerOptions& options,
                                                       Observer& observer);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  // Ends the remaining tasks with UNAVAILABLE and waits for the steps in progress.
  ~Engine();

  // On success `task.done` will be called, perhaps before this returns. On failure it will not.
  // A task that may run at once can hear of its refusal either way.
  absl::StatusOr<TaskId> Submit(Task task);
  // Ends the task with CANCELLED after its running steps, unless it has ended already.
  void Cancel(TaskId id);
  // What the task will end with, if it has failed and only waits for its running steps.
  absl::Status WhyStopping(TaskId id) const;

  // Gives the device up for lost if one step has been running at more than `most_polls` of these
  // calls in a row.
  void PollForStall(int most_polls);

  EngineStats stats() const;

 private:
  Engine(const DeviceInfo& device, const SchedulerOptions& options, Observer& observer,
         std::unique_ptr<DevicePool> device_pool, std::unique_ptr<PinnedPool> pinned_pool);

  // Hands its tasks to the scheduler, under the lock.
  void CloseInbox(double now);
  void Work();
  // Returns, with the lock held again, when there may be work.
  void AwaitWork(std::unique_lock<std::mutex>& lock);
  // Makes sure that a worker looks for work.
  void WakeOne();
  void Close(const absl::Status& reason);
  // A step to run, or null if there is none or as many are running as there are workers.
  Slice* Next();
  // Ends every task, releases the lock and tells the observer.
  void LoseDevice(const absl::Status& cause, std::unique_lock<std::mutex>& lock);
  void Step(Slice& slice, std::unique_lock<std::mutex>& lock);
  // Releases the lock and calls `done` for the tasks that have ended.
  void UnlockAndDeliver(std::unique_lock<std::mutex>& lock);

  Observer& observer_;
  const DeviceKind kind_;
  const uint32_t most_running_;
  const double spin_seconds_;
  const std::unique_ptr<DevicePool> device_pool_;
  const std::unique_ptr<PinnedPool> pinned_pool_;
  Inbox inbox_;

  mutable std::mutex mutex_;  // guards the members from here to closed_
  std::condition_variable work_available_;
  Scheduler scheduler_;
  std::map<Priority, std::vector<std::unique_ptr<Stream>>> idle_streams_;
  std::map<const Slice*, int> running_;  // with the polls that have seen its step
  double spin_until_ = 0;                // a while after the last tiny task came
  bool has_spinner_ = false;
  absl::Status closed_;                 // why tasks are refused, once they are
  std::atomic<bool> spinning_ = false;  // set by the spinner, and cleared to wake it

  std::vector<std::jthread> workers_;  // last, so that they are joined first
};

}  // namespace warpcalc
