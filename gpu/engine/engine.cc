#include "gpu/engine/engine.h"

#include "gpu/core/clock.h"
#include "gpu/core/error.h"
#include "gpu/engine/worker.h"

namespace warpcalc {
namespace {

constexpr uint64_t kRetryDelayMs = 1000;
// Of the whole device: a few ordinary options. Waking a worker would take longer than they do.
constexpr double kTinySeconds = 1e-7;

// A step's failure as its callers should hear it. The scheduler keeps within the pools' budgets,
// so memory runs out only when something else has taken the device's.
absl::Status ForCallers(const absl::Status& failure) {
  const std::string cause(failure.message());
  if (IsDeviceLost(failure)) return Busy("the device was lost: " + cause, kRetryDelayMs);
  if (absl::IsResourceExhausted(failure)) return Busy(cause, kRetryDelayMs);
  return failure;
}

// Also destroys the callbacks, because what they own must not be destroyed under the lock.
void Deliver(std::vector<Scheduler::Ended> ended) {
  for (Scheduler::Ended& each : ended)
    std::exchange(each.task.done, nullptr)(each.status, each.usage);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Start(Device& device,
                                                      const SchedulerOptions& options,
                                                      Observer& observer) {
  auto device_pool = DevicePool::Create(device, options.device_bytes);
  if (!device_pool.ok()) return device_pool.status();
  auto pinned_pool = PinnedPool::Create(device, options.staging_bytes, options.workers);
  if (!pinned_pool.ok()) return pinned_pool.status();

  std::unique_ptr<Engine> engine(new Engine(device.info(), options, observer,
                                            *std::move(device_pool), *std::move(pinned_pool)));
  absl::StatusOr<std::unique_ptr<Stream>> spare = device.NewStream(Priority::kUrgent);
  if (!spare.ok()) return spare.status();
  engine->spare_stream_ = *std::move(spare);
  for (uint32_t i = 0; i < options.workers; ++i) {
    absl::StatusOr<std::unique_ptr<Stream>> normal = device.NewStream(Priority::kNormal);
    if (!normal.ok()) return normal.status();
    absl::StatusOr<std::unique_ptr<Stream>> urgent = device.NewStream(Priority::kUrgent);
    if (!urgent.ok()) return urgent.status();
    engine->workers_.emplace_back([self = engine.get(), first = *std::move(normal),
                                   second = *std::move(urgent)] { self->Work(*first, *second); });
  }
  return engine;
}

Engine::Engine(const DeviceInfo& device, const SchedulerOptions& options, Observer& observer,
               std::unique_ptr<DevicePool> device_pool, std::unique_ptr<PinnedPool> pinned_pool)
    : observer_(observer),
      most_running_(options.workers),
      device_pool_(std::move(device_pool)),
      pinned_pool_(std::move(pinned_pool)),
      scheduler_(device, options) {}

Engine::~Engine() {
  std::unique_lock lock(mutex_);
  closed_.Update(Busy("the server is shutting down", kRetryDelayMs));
  scheduler_.StopAll(closed_);
  work_available_.notify_all();
  UnlockAndDeliver(lock);
}

absl::StatusOr<TaskId> Engine::Submit(Task task) {
  std::unique_lock lock(mutex_);
  if (!closed_.ok()) return closed_;
  const bool at_once = task.may_run_at_once && scheduler_.task_count() == 0 && running_.empty();
  absl::StatusOr<TaskId> id = scheduler_.Submit(std::move(task), Now());
  if (at_once && scheduler_.QueuedSeconds() < kTinySeconds) {
    if (Slice* slice = scheduler_.Next(Now()); slice != nullptr) Step(*slice, *spare_stream_, lock);
  }
  const bool has_work = scheduler_.HasWaitingWork();
  UnlockAndDeliver(lock);
  if (has_work) work_available_.notify_one();
  return id;
}

void Engine::Cancel(TaskId id) {
  std::unique_lock lock(mutex_);
  scheduler_.Stop(id, absl::CancelledError("the call was cancelled"));
  UnlockAndDeliver(lock);
  work_available_.notify_one();  // the task's memory may be what another was waiting for
}

EngineStats Engine::stats() const {
  const std::scoped_lock lock(mutex_);
  return {.device_bytes_in_use = device_pool_->in_use(),
          .device_bytes_limit = device_pool_->limit(),
          .pinned_bytes_in_use = pinned_pool_->in_use(),
          .pinned_bytes_limit = pinned_pool_->limit(),
          .queued_seconds = scheduler_.QueuedSeconds()};
}

void Engine::Work(Stream& normal, Stream& urgent) {
  std::unique_lock lock(mutex_);
  while (closed_.ok()) {
    Slice* slice = running_.size() < most_running_ ? scheduler_.Next(Now()) : nullptr;
    if (slice != nullptr) {
      // Each worker that finds a step wakes the next, until one finds nothing.
      if (scheduler_.HasWaitingWork()) work_available_.notify_one();
      Step(*slice, slice->brief ? urgent : normal, lock);
    } else if (scheduler_.has_ended()) {
      UnlockAndDeliver(lock);
      lock.lock();
    } else {
      work_available_.wait(lock);
    }
  }
}

void Engine::Step(Slice& slice, Stream& stream, std::unique_lock<std::mutex>& lock) {
  running_[&slice] = 0;
  UnlockAndDeliver(lock);
  const absl::StatusOr<Timeline> outcome = RunStep(slice, stream, *device_pool_, *pinned_pool_);
  StepReport report{.kernel = &slice.kernel(),
                    .jobs = slice.members.size(),
                    .uploaded_bytes = slice.upload.count,
                    .downloaded_bytes = slice.download.count,
                    .computed = slice.computes(),
                    .timeline = outcome.value_or(Timeline{})};
  if (slice.is_last_step()) slice.memory.reset();  // here, to keep the driver call out of the lock

  lock.lock();
  if (IsDeviceLost(outcome.status()) && closed_.ok()) {
    LoseDevice(outcome.status(), lock);
    lock.lock();
  }
  running_.erase(&slice);
  report.busy_seconds =
      scheduler_.Complete(slice, outcome.ok() ? outcome : ForCallers(outcome.status()));
  std::vector<Scheduler::Ended> ended = scheduler_.TakeEnded();
  lock.unlock();

  // The observer goes first, so that a caller who has a reply finds it in the metrics.
  if (outcome.ok()) observer_.OnStep(report);

  Deliver(std::move(ended));
  lock.lock();
}

void Engine::PollForStall(int most_polls) {
  std::unique_lock lock(mutex_);
  for (auto& [slice, polls] : running_) {
    if (!slice->members.front().shape.unbounded && ++polls > most_polls && closed_.ok())
      return LoseDevice(DeviceLost("a worker has stalled"), lock);
  }
}

void Engine::LoseDevice(const absl::Status& cause, std::unique_lock<std::mutex>& lock) {
  std::vector<const Kernel*> in_flight;
  in_flight.reserve(running_.size());
  for (const auto& [slice, polls] : running_) in_flight.push_back(&slice->kernel());
  closed_ = ForCallers(cause);
  scheduler_.StopAll(closed_);
  work_available_.notify_all();
  std::vector<Scheduler::Ended> ended = scheduler_.TakeEnded();
  lock.unlock();
  observer_.OnDeviceLost(cause, in_flight);
  Deliver(std::move(ended));
}

void Engine::UnlockAndDeliver(std::unique_lock<std::mutex>& lock) {
  std::vector<Scheduler::Ended> ended = scheduler_.TakeEnded();
  lock.unlock();
  Deliver(std::move(ended));
}

}  // namespace warpcalc
