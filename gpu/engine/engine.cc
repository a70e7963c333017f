#include "gpu/engine/engine.h"

#include "gpu/core/clock.h"
#include "gpu/core/error.h"
#include "gpu/engine/worker.h"

namespace warpcalc {
namespace {

constexpr uint64_t kRetryDelayMs = 1000;

// A step's failure as its callers should hear it. The scheduler keeps within the pools' budgets,
// so memory runs out only when something else has taken the device's.
absl::Status ForCallers(const absl::Status& failure) {
  const std::string cause(failure.message());
  if (IsDeviceLost(failure)) return Busy("the device was lost: " + cause, kRetryDelayMs);
  if (absl::IsResourceExhausted(failure)) return Busy(cause, kRetryDelayMs);
  return failure;
}

// Divides a slice among its clients by the cost of their units.
std::vector<std::pair<ClientId, double>> SharesOf(const Slice& slice) {
  std::vector<std::pair<ClientId, double>> shares;
  double total = 0;
  for (const Slice::Member& member : slice.members) {
    if (shares.empty() || shares.back().first != member.client)
      shares.emplace_back(member.client, 0);
    const double cost = member.shape.unit_cost * static_cast<double>(member.range.count);
    shares.back().second += cost;
    total += cost;
  }
  for (auto& [client, share] : shares) share = total > 0 ? share / total : 0;
  return shares;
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
  for (uint32_t i = 0; i < options.workers; ++i) {
    for (const Priority priority : {Priority::kNormal, Priority::kUrgent}) {
      absl::StatusOr<std::unique_ptr<Stream>> stream = device.NewStream(priority);
      if (!stream.ok()) return stream.status();
      engine->idle_streams_[priority].push_back(*std::move(stream));
    }
  }
  for (uint32_t i = 0; i < options.workers; ++i)
    engine->workers_.emplace_back([self = engine.get()] { self->Work(); });
  return engine;
}

Engine::Engine(const DeviceInfo& device, const SchedulerOptions& options, Observer& observer,
               std::unique_ptr<DevicePool> device_pool, std::unique_ptr<PinnedPool> pinned_pool)
    : observer_(observer),
      kind_(device.kind),
      most_running_(options.workers),
      spin_seconds_(options.spin_seconds),
      device_pool_(std::move(device_pool)),
      pinned_pool_(std::move(pinned_pool)),
      scheduler_(device, options) {}

Engine::~Engine() {
  std::unique_lock lock(mutex_);
  Close(Busy("the server is shutting down", kRetryDelayMs));
  UnlockAndDeliver(lock);
}

absl::StatusOr<TaskId> Engine::Submit(Task task) {
  const bool at_once = task.may_run_at_once;
  const TaskId id = scheduler_.NewId();
  if (at_once && inbox_.LeaveOrOpen(id, task)) return id;
  std::unique_lock lock(mutex_);
  const double now = Now();
  const absl::Status taken = closed_.ok() ? scheduler_.Submit(id, task, now) : closed_;
  if (at_once) CloseInbox(now);
  if (at_once && taken.ok() && scheduler_.HasOnlyTinyWork()) {
    // One such task is not worth waking a worker for. A run of them is: on an H100 a step takes
    // 25 us from a thread that has stayed awake, and 120 us from one that has slept.
    const bool in_a_run = now < std::exchange(spin_until_, now + spin_seconds_);
    // With no other task, a stalled device can hold only one of the submitters' threads.
    const bool lone = !in_a_run && scheduler_.task_count() == 1;
    if (Slice* slice = lone ? Next() : nullptr; slice != nullptr) Step(*slice, lock);
  }
  const bool has_work = scheduler_.HasWaitingWork();
  UnlockAndDeliver(lock);
  if (has_work) WakeOne();
  WARPCALC_RETURN_IF_ERROR(taken);
  return id;
}

void Engine::Cancel(TaskId id) {
  std::unique_lock lock(mutex_);
  CloseInbox(Now());  // which may have the task
  scheduler_.Stop(id, absl::CancelledError("the call was cancelled"));
  UnlockAndDeliver(lock);
  WakeOne();  // the task's memory may be what another was waiting for
}

absl::Status Engine::WhyStopping(TaskId id) const {
  const std::scoped_lock lock(mutex_);
  return scheduler_.WhyStopping(id);
}

EngineStats Engine::stats() const {
  const std::scoped_lock lock(mutex_);
  return {.device_bytes_in_use = device_pool_->in_use(),
          .device_bytes_limit = device_pool_->limit(),
          .pinned_bytes_in_use = pinned_pool_->in_use(),
          .pinned_bytes_limit = pinned_pool_->limit(),
          .queued_seconds = scheduler_.QueuedSeconds()};
}

void Engine::CloseInbox(double now) {
  for (auto& [id, task] : inbox_.Close()) {
    scheduler_.SubmitOrEnd(id, std::move(task), now);
    if (!closed_.ok()) scheduler_.Stop(id, closed_);
  }
}

void Engine::Work() {
  std::unique_lock lock(mutex_);
  while (closed_.ok()) {
    if (Slice* slice = Next(); slice != nullptr) {
      // Each worker that finds a step wakes the next, until one finds nothing.
      if (scheduler_.HasWaitingWork()) WakeOne();
      Step(*slice, lock);
    } else if (scheduler_.has_ended()) {
      UnlockAndDeliver(lock);
      lock.lock();
    } else {
      AwaitWork(lock);
    }
  }
}

void Engine::AwaitWork(std::unique_lock<std::mutex>& lock) {
  const double until = spin_until_;
  if (has_spinner_ || Now() >= until) return work_available_.wait(lock);
  spinning_ = has_spinner_ = true;
  lock.unlock();
  while (spinning_ && Now() < until) std::this_thread::yield();
  lock.lock();
  spinning_ = has_spinner_ = false;
}

void Engine::WakeOne() {
  if (!spinning_.exchange(false)) work_available_.notify_one();
}

void Engine::Close(const absl::Status& reason) {
  closed_.Update(reason);
  scheduler_.StopAll(closed_);
  spinning_ = false;
  work_available_.notify_all();
}

Slice* Engine::Next() { return running_.size() < most_running_ ? scheduler_.Next(Now()) : nullptr; }

void Engine::Step(Slice& slice, std::unique_lock<std::mutex>& lock) {
  running_[&slice] = 0;
  auto& streams = idle_streams_[slice.brief ? Priority::kUrgent : Priority::kNormal];
  std::unique_ptr<Stream> stream = std::move(streams.back());
  streams.pop_back();
  UnlockAndDeliver(lock);
  const absl::StatusOr<Timeline> outcome = RunStep(slice, *stream, *device_pool_, *pinned_pool_);
  StepReport report{.kernel = &slice.kernel(),
                    .jobs = slice.members.size(),
                    .uploaded_bytes = slice.in_staging ? 0 : slice.upload.count,
                    .downloaded_bytes = slice.in_staging ? 0 : slice.download.count,
                    .computed = slice.computes(),
                    .timeline = outcome.value_or(Timeline{}),
                    .shares = SharesOf(slice)};
  // Here, to keep the driver call out of the lock.
  if (slice.is_last_step() && !slice.hands_on) slice.memory = {};

  lock.lock();
  if (IsDeviceLost(outcome.status()) && closed_.ok()) {
    LoseDevice(outcome.status(), lock);
    lock.lock();
  }
  running_.erase(&slice);
  streams.push_back(std::move(stream));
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
    const bool bounded = kind_ == DeviceKind::kCuda || slice->kernel().is_bounded_on_cpu;
    if (bounded && ++polls > most_polls && closed_.ok())
      return LoseDevice(DeviceLost("a worker has stalled"), lock);
  }
}

void Engine::LoseDevice(const absl::Status& cause, std::unique_lock<std::mutex>& lock) {
  std::vector<const Kernel*> in_flight;
  in_flight.reserve(running_.size());
  const absl::Status suspected =
      WithDetail(absl::UnavailableError("the device was lost while it ran this call: " +
                                        std::string(cause.message())),
                 {.retry_delay_ms = kRetryDelayMs, .device_lost = true});
  for (const auto& [slice, polls] : running_) {
    in_flight.push_back(&slice->kernel());
    for (const Slice::Member& member : slice->members) scheduler_.Stop(member.task, suspected);
  }
  Close(ForCallers(cause));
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
