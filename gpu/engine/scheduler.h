// Decides what runs next. A state machine with no threads, locks or clock: the engine calls it
// under one mutex and passes the time in.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "gpu/engine/busy_time.h"
#include "gpu/engine/cost_model.h"
#include "gpu/engine/fair_share.h"
#include "gpu/engine/resident_budget.h"
#include "gpu/engine/slice.h"
#include "gpu/engine/task.h"

namespace warpcalc {

struct SchedulerOptions {
  uint32_t workers = 1;
  uint64_t device_bytes = 0;
  uint64_t staging_bytes = 0;  // for each worker
  // Up to here, a kernel reaches across the bus in less time than a lease and two copies take.
  uint64_t in_staging_bytes = 16 * kKiB;
  double slice_seconds = 2e-3;
  double spin_seconds = 0;  // how long a worker stays awake after a tiny task
  double max_task_seconds = 3600;
  double max_queued_seconds = std::numeric_limits<double>::infinity();
};

// The client that has had the least device time goes first, with its task that has had the least.
// Its next job is cut to about one slice of time, and whatever room is left goes to other jobs that
// share the kernel and fit whole.
//
// Nearly half of the device memory is divided among the workers, so a one-round slice never waits
// for memory. The rest is for slices that keep their memory between steps, and for the buffers of
// chains. Whatever holds some of it needs no more to finish, so waiting for it cannot deadlock.
class Scheduler {
 public:
  struct Ended {
    Task task;
    absl::Status status;
    Usage usage;
  };

  Scheduler(const DeviceInfo& device, const SchedulerOptions& options);

  // Takes a task under a NewId. RESOURCE_EXHAUSTED if the task can never run, and UNAVAILABLE if
  // too much is queued for it; it is then left as it was.
  absl::Status Submit(TaskId id, Task& task, double now);
  // The same for a task whose submitter has gone on, so a refusal ends the task.
  void SubmitOrEnd(TaskId id, Task task, double now);
  // Unlike the rest, this is thread-safe.
  TaskId NewId() { return ++last_id_; }

  // A step for a free worker, or null. At most `workers` may be out at a time.
  Slice* Next(double now);
  // Takes a step back, and returns the device time that no earlier step had covered.
  double Complete(Slice& slice, const absl::StatusOr<Timeline>& outcome);

  // The task ends with `reason` as soon as no worker holds a slice of it. Unknown ids are ignored.
  void Stop(TaskId id, const absl::Status& reason);
  void StopAll(const absl::Status& reason);
  // The reason, if the task has been stopped and still has a step running.
  absl::Status WhyStopping(TaskId id) const;

  // Tasks that have ended since the last call.
  std::vector<Ended> TakeEnded() { return std::exchange(ended_, {}); }
  size_t task_count() const { return tasks_.size(); }
  bool has_ended() const { return !ended_.empty(); }

  // The device time that the work not yet handed out should take.
  double QueuedSeconds() const;
  // False if Next would certainly find nothing.
  bool HasWaitingWork() const;
  // Whether every task is over in less time than waking a worker takes.
  bool HasOnlyTinyWork() const { return tiny_tasks_ == tasks_.size(); }

 private:
  struct QueuedJob {
    Job* job = nullptr;
    JobShape shape;
    uint64_t next_unit = 0;

    uint64_t remaining() const { return shape.units - next_unit; }
  };

  struct QueuedTask {
    Task task;
    std::vector<QueuedJob> jobs;  // those with units not yet in a slice
    std::vector<Slice*> slices;   // running or between steps
    BufferSize buffer;            // if it is a chain; charged from its first slice to its end
    Lease<DevicePool> memory;     // the buffer, between two slices
    absl::Status status;
    double submitted = 0;
    bool started = false;
    double seconds = 0;  // its work, as estimated when it came
    uint64_t device_bytes = 0;
    BusyTime kernel_time;
    Usage usage;

    bool is_chained() const { return buffer.kept > 0; }
  };

  // One client's jobs that can share a launch.
  using Kin = std::tuple<ClientId, const Kernel*, uint32_t, const void*>;
  static Kin KinOf(ClientId client, const JobShape& shape) {
    return {client, shape.kernel, shape.variant, shape.launch_data};
  }
  static Kin KinOf(const Slice& slice) {
    return KinOf(slice.members.front().client, slice.members.front().shape);
  }

  BufferSize BufferFor(const std::vector<QueuedJob>& jobs) const;
  absl::Status CheckFits(const QueuedTask& task) const;
  absl::Status CheckQueue(const Task& task, double seconds, double now) const;
  // Calls `visit(id)` for tasks in their turn, until it returns true.
  template <class Visitor>
  void VisitInOrder(Visitor visit);
  double Seconds(const std::vector<QueuedJob>& jobs) const;
  uint64_t DeviceLimit(const JobShape& shape) const;
  uint64_t TransferLimit(const JobShape& shape) const;
  uint64_t UnitsInFullSlice(const JobShape& shape) const;
  uint64_t UnitsToLead(const QueuedJob& job, uint64_t device_limit) const;
  static bool AwaitsEarlierSlice(const QueuedTask& task, const QueuedJob& job);
  bool AwaitsCompany(const QueuedTask& task, const QueuedJob& job) const;
  static uint64_t ResidentBytesToOpen(const QueuedTask& task, const JobShape& shape,
                                      uint64_t units);

  Slice* FindWork(double now);
  Slice& Open(TaskId id, QueuedJob& lead, uint64_t units, uint64_t resident_limit, double now);
  void Take(Slice& slice, TaskId id, QueuedJob& job, uint64_t units, double now);
  void BeginStep(Slice& slice);
  bool SuitsStaging(const Slice& slice) const;
  double Fill(const Slice& slice) const;
  void Close(Slice& slice);
  void EndIfIdle(TaskId id);

  DeviceKind kind_;
  SchedulerOptions options_;
  CostModel costs_;
  BusyTime busy_;

  std::atomic<TaskId> last_id_ = 0;
  std::map<TaskId, QueuedTask> tasks_;
  size_t tiny_tasks_ = 0;
  FairShare clients_;
  std::map<ClientId, FairShare> tasks_of_;
  std::set<std::pair<double, TaskId>> deadlines_;  // of tasks that have not been stopped
  std::list<Slice> slices_;
  // The slices that pause and leave the card part idle.
  std::map<Kin, std::set<const Slice*>> part_empty_;
  ResidentBudget resident_;
  std::vector<Ended> ended_;
};

}  // namespace warpcalc
