#include "gpu/engine/scheduler.h"

#include <algorithm>
#include <cmath>

#include "gpu/core/error.h"

namespace warpcalc {
namespace {

// Copying this much on the host takes about as long as a slice should.
constexpr uint64_t kTransferBytesPerSlice = 4 * kMiB;
// Keeps every grid inside CUDA's 32-bit block count.
constexpr double kMostUnitsPerSlice = 1 << 24;

// How far ahead of the others a client or a task may get by having had to wait.
constexpr double kMostCreditInSlices = 4;

// A task of up to this many slices gets in whatever its client has queued.
constexpr double kSlicesAlwaysAdmitted = 25;
// The rest is for the network and for errors in the estimates.
constexpr double kShareOfDeadline = 0.7;

// Tiny work, such as a few ordinary options, takes less time than waking a worker does. The
// seconds are the whole device's.
bool IsTiny(double seconds) { return seconds < 1e-7; }

// Brief work takes a twentieth of a slice, so it can go ahead of other work without delaying it.
bool IsBrief(double seconds, const SchedulerOptions& options) {
  return seconds < options.slice_seconds / 20;
}

bool ShareKernel(const JobShape& a, const JobShape& b) {
  return a.kernel == b.kernel && a.variant == b.variant && a.launch_data == b.launch_data &&
         a.Is<Resident>() == b.Is<Resident>();
}

}  // namespace

Scheduler::Scheduler(const DeviceInfo& device, const SchedulerOptions& options)
    : kind_(device.kind),
      options_(options),
      costs_(device),
      clients_(kMostCreditInSlices * options.slice_seconds),
      resident_(options.device_bytes) {}

void Scheduler::SubmitOrEnd(TaskId id, Task task, double now) {
  if (absl::Status refusal = Submit(id, task, now); !refusal.ok())
    ended_.push_back({std::move(task), std::move(refusal), {}});
}

absl::Status Scheduler::Submit(TaskId id, Task& task, double now) {
  QueuedTask queued{.submitted = now};
  for (Job* job : task.jobs) {
    const JobShape shape = job->Shape(kind_);
    if (shape.units > 0) queued.jobs.push_back({.job = job, .shape = shape});
  }
  queued.buffer = BufferFor(queued.jobs);
  queued.seconds = Seconds(queued.jobs);
  WARPCALC_RETURN_IF_ERROR(CheckFits(queued));
  WARPCALC_RETURN_IF_ERROR(CheckQueue(task, queued.seconds, now));

  const auto [own, is_new] =
      tasks_of_.try_emplace(task.client, kMostCreditInSlices * options_.slice_seconds);
  if (is_new) clients_.Add(task.client);
  own->second.Add(id);
  deadlines_.emplace(task.deadline, id);
  tiny_tasks_ += IsTiny(queued.seconds) ? 1 : 0;
  queued.task = std::move(task);
  tasks_.emplace(id, std::move(queued));
  EndIfIdle(id);
  return absl::OkStatus();
}

Slice* Scheduler::Next(double now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    Stop(deadlines_.begin()->second, absl::DeadlineExceededError("the deadline passed"));
  }
  Slice* slice = FindWork(now);
  if (slice != nullptr) BeginStep(*slice);
  return slice;
}

double Scheduler::Complete(Slice& slice, const absl::StatusOr<Timeline>& outcome) {
  slice.running = false;
  std::vector<TaskId> owners;
  double cost = 0;
  double expected_seconds = 0;
  for (const Slice::Member& member : slice.members) {
    if (member.job != nullptr) owners.push_back(member.task);
    const double unit_rounds =
        static_cast<double>(member.range.count) * (slice.end_round - slice.first_round);
    cost += member.shape.unit_cost * unit_rounds;
    expected_seconds += costs_.UnitSeconds(member.shape) * unit_rounds;
  }

  double share = 0;
  if (outcome.ok()) {
    const double start = (*outcome)[kUploaded];
    const double end = (*outcome)[kComputed];
    share = busy_.Add(start, end);
    for (const TaskId id : owners) {
      tasks_.at(id).kernel_time.Add(start, end);
      tasks_.at(id).usage.shared_a_launch |= owners.front() != owners.back();
    }
    // A slice that is brief, or leaves the card half empty, shows its latency, not its rate. Cores
    // do not wait for each other as a card's streams do, so on the CPU a slice's whole duration is
    // its own.
    if (Fill(slice) >= 0.5 && !IsBrief(expected_seconds, options_)) {
      costs_.Learn(slice.members.front().shape, cost,
                   kind_ == DeviceKind::kCuda ? share : end - start);
    }
  }

  if (!outcome.ok() || slice.is_last_step()) Close(slice);
  for (const TaskId id : owners) outcome.ok() ? EndIfIdle(id) : Stop(id, outcome.status());
  return share;
}

void Scheduler::Stop(TaskId id, const absl::Status& reason) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) return;
  QueuedTask& task = found->second;
  task.status.Update(reason);
  task.jobs.clear();
  deadlines_.erase({task.task.deadline, id});
  EndIfIdle(id);
}

void Scheduler::StopAll(const absl::Status& reason) {
  for (auto next = tasks_.begin(); next != tasks_.end();) Stop((next++)->first, reason);
}

absl::Status Scheduler::WhyStopping(TaskId id) const {
  const auto found = tasks_.find(id);
  return found == tasks_.end() ? absl::OkStatus() : found->second.status;
}

double Scheduler::QueuedSeconds() const {
  double seconds = 0;
  for (const auto& [id, task] : tasks_) seconds += Seconds(task.jobs);
  return seconds;
}

bool Scheduler::HasWaitingWork() const {
  return !std::ranges::all_of(slices_, &Slice::running) ||
         std::ranges::any_of(tasks_, [](const auto& entry) { return !entry.second.jobs.empty(); });
}

// Like a resident slice, a buffer takes over half of the resident share only if it must.
BufferSize Scheduler::BufferFor(const std::vector<QueuedJob>& jobs) const {
  BufferSize size;
  for (const QueuedJob& job : jobs) size.Include(job.shape);
  if (size.kept == 0) return {};
  const uint64_t usual = resident_.share() / 2;
  const uint64_t spare = usual - std::min(usual, size.kept);
  for (const QueuedJob& job : jobs) size.Include(job.shape, UnitsToLead(job, spare));
  return size;
}

absl::Status Scheduler::CheckFits(const QueuedTask& task) const {
  for (const QueuedJob& job : task.jobs) {
    const bool resident = task.is_chained() || job.shape.Is<Resident>();
    const uint64_t limit = resident ? resident_.share() : DeviceLimit(job.shape);
    const uint64_t needed = task.is_chained() ? task.buffer.total() : DeviceBytes(job.shape, 1);
    if (needed > limit) {
      return NeverFits("device_memory", needed, limit,
                       task.is_chained() ? "bytes in one buffer" : "bytes in one slice",
                       resident ? "raise --device-memory to twice that"
                                : "raise --device-memory or lower --workers");
    }
    Layout one_unit;
    one_unit.Add(job.shape, 1);
    if (!job.shape.is_divisible() && one_unit.staging_bytes() > TransferLimit(job.shape)) {
      return NeverFits("host_memory", one_unit.staging_bytes(), TransferLimit(job.shape),
                       "bytes of staging", "raise --host-memory or lower --workers");
    }
  }
  if (task.seconds > options_.max_task_seconds) {
    return NeverFits("work_seconds", static_cast<uint64_t>(std::min(std::ceil(task.seconds), 1e18)),
                     static_cast<uint64_t>(options_.max_task_seconds), "seconds of device time",
                     "send the work in several requests");
  }
  return absl::OkStatus();
}

// Work shares the device and does not wait its turn, so a task that cannot meet its deadline would
// take time from all the others and then be thrown away.
absl::Status Scheduler::CheckQueue(const Task& task, double seconds, double now) const {
  constexpr double kMostRetrySeconds = 5;
  constexpr double kLongestToFollowOn = 10;  // or a small first task would let anything in
  if ((task.follows_on && seconds < kLongestToFollowOn) || task.deadline <= now ||
      seconds < options_.slice_seconds / 4)
    return absl::OkStatus();
  struct Queued {
    double left = 0;
    double beside = 0;  // what would run while this task did, were the client alone
  };
  std::map<ClientId, Queued> by_client;
  double total = 0;
  for (const auto& [id, other] : tasks_) {
    const double left = Seconds(other.jobs);
    Queued& queued = by_client[other.task.client];
    queued.left += left;
    queued.beside +=
        other.task.client == task.client ? std::min(other.seconds, seconds) : other.seconds;
    total += left;
  }
  const Queued own = by_client[task.client];
  const auto delay_ms = static_cast<uint64_t>(1e3 * std::clamp(seconds, 0.05, kMostRetrySeconds));
  const double share = options_.max_queued_seconds / static_cast<double>(by_client.size());
  if (total > options_.max_queued_seconds && own.left > share &&
      seconds > kSlicesAlwaysAdmitted * options_.slice_seconds)
    return AtLimit("queued_seconds", static_cast<uint64_t>(options_.max_queued_seconds), delay_ms);

  double finish = seconds;
  for (const auto& [client, queued] : by_client)
    finish += std::min(queued.beside, seconds + own.beside);
  // With little else queued it may try whatever its deadline, since the estimate can be wrong.
  if (const double room = kShareOfDeadline * (task.deadline - now);
      finish > room && finish > 1.5 * seconds)
    return Busy("the work already queued would take this call past its deadline", delay_ms);
  return absl::OkStatus();
}

template <class Visitor>
void Scheduler::VisitInOrder(Visitor visit) {
  for (const ClientId client : clients_.order()) {
    for (const TaskId id : tasks_of_.at(client).order()) {
      if (visit(id)) return;
    }
  }
}

double Scheduler::Seconds(const std::vector<QueuedJob>& jobs) const {
  double seconds = 0;
  for (const QueuedJob& job : jobs) {
    seconds +=
        costs_.UnitSeconds(job.shape) * job.shape.rounds() * static_cast<double>(job.remaining());
  }
  return kind_ == DeviceKind::kCuda ? seconds : seconds / options_.workers;
}

uint64_t Scheduler::DeviceLimit(const JobShape& shape) const {
  return shape.Is<Resident>() ? resident_.share() / 2
                              : (options_.device_bytes - resident_.total()) / options_.workers;
}

uint64_t Scheduler::TransferLimit(const JobShape& shape) const {
  if (shape.rounds() > 1 && !shape.is_divisible())
    return options_.staging_bytes;  // copied once for many steps
  return std::min(options_.staging_bytes, kTransferBytesPerSlice);
}

uint64_t Scheduler::UnitsInFullSlice(const JobShape& shape) const {
  const double in_time = options_.slice_seconds / (costs_.UnitSeconds(shape) * shape.rounds());
  const auto units = static_cast<uint64_t>(std::min(in_time, kMostUnitsPerSlice));
  const uint64_t wave = costs_.Wave(shape);
  return std::max(wave, units / wave * wave);
}

uint64_t Scheduler::UnitsToLead(const QueuedJob& job, uint64_t device_limit) const {
  const uint64_t fit = Layout().UnitsThatFit(job.shape, device_limit, TransferLimit(job.shape));
  return std::min({job.remaining(), UnitsInFullSlice(job.shape), std::max<uint64_t>(fit, 1)});
}

bool Scheduler::AwaitsEarlierSlice(const QueuedTask& task, const QueuedJob& job) {
  return !task.slices.empty() &&
         (task.is_chained() || (job.shape.Is<Ordered>() && job.next_unit > 0));
}

// No job can join a slice that has begun. So once a client has a part-empty slice for each worker
// that takes long steps, its next such jobs wait for one to end, and then fill a launch together.
// Only slices with at most twice the job's own work left count, which bounds the wait.
bool Scheduler::AwaitsCompany(const QueuedTask& task, const QueuedJob& job) const {
  const JobShape& shape = job.shape;
  if (shape.rounds() == 1 || task.is_chained() || job.remaining() >= costs_.Wave(shape))
    return false;
  const auto ends_soon = [&](const Slice* slice) {
    return slice->members.front().shape.unit_cost * (slice->rounds - slice->first_round) <=
           2 * shape.unit_cost * shape.rounds();
  };
  const auto kin = part_empty_.find(KinOf(task.task.client, shape));
  return kin != part_empty_.end() &&
         std::ranges::count_if(kin->second, ends_soon) >= std::max(options_.workers, 3U) - 1;
}

uint64_t Scheduler::ResidentBytesToOpen(const QueuedTask& task, const JobShape& shape,
                                        uint64_t units) {
  if (task.is_chained()) return task.started ? 0 : task.buffer.total();
  return shape.Is<Resident>() ? DeviceBytes(shape, units) : 0;
}

Slice* Scheduler::FindWork(double now) {
  uint64_t awaited = 0;  // the most resident memory that a job ahead in the order waits for
  Slice* found = nullptr;
  // Two long steps keep a card full, so the last of more workers is kept for brief tasks.
  const bool only_brief =
      kind_ == DeviceKind::kCuda && options_.workers > 2 &&
      std::ranges::count_if(slices_, [](const Slice& s) { return s.running && !s.brief; }) + 1 >=
          options_.workers;
  VisitInOrder([&](TaskId id) {
    QueuedTask& task = tasks_.at(id);
    if (!task.status.ok() || (only_brief && !IsBrief(task.seconds, options_))) return false;
    if (const auto paused = std::ranges::find(task.slices, false, &Slice::running);
        paused != task.slices.end()) {
      found = *paused;
    }
    for (auto job = task.jobs.begin(); found == nullptr && job != task.jobs.end(); ++job) {
      if (task.is_chained() && job != task.jobs.begin()) break;
      if (AwaitsEarlierSlice(task, *job) || AwaitsCompany(task, *job)) continue;
      const uint64_t units =
          UnitsToLead(*job, task.is_chained() ? task.buffer.slice : DeviceLimit(job->shape));
      const uint64_t bytes = ResidentBytesToOpen(task, job->shape, units);
      const uint64_t allowed = resident_.Allowed(awaited);
      if (bytes > allowed) {
        if (bytes > resident_.LeftInShare()) awaited = std::max(awaited, bytes);
        continue;
      }
      found = &Open(id, *job, units, allowed, now);
      break;  // Open has changed task.jobs
    }
    if (found == nullptr) return false;
    clients_.Choose(task.task.client);
    tasks_of_.at(task.task.client).Choose(id);
    return true;
  });
  return found;
}

Slice& Scheduler::Open(TaskId id, QueuedJob& lead, uint64_t units, uint64_t resident_limit,
                       double now) {
  const JobShape shape = lead.shape;
  const uint64_t device_limit =
      std::min(DeviceLimit(shape), shape.Is<Resident>() ? resident_limit : kTooLarge);
  const auto portion = [&](const JobShape& of, uint64_t count) {
    return static_cast<double>(count) / static_cast<double>(UnitsInFullSlice(of));
  };

  Slice& slice = slices_.emplace_back();
  Take(slice, id, lead, units, now);
  double room = slice.is_chained() ? 0 : 1 - portion(shape, units);
  if (slice.layout.staging_bytes() > TransferLimit(shape)) {
    slice.window_bytes = TransferLimit(shape);
    room = 0;
  }
  VisitInOrder([&](TaskId rider) {
    if (room <= 0) return true;
    QueuedTask& task = tasks_.at(rider);
    if (task.is_chained()) return false;
    for (QueuedJob& job : task.jobs) {
      const uint64_t rest = job.remaining();
      if (rest == 0 || !ShareKernel(shape, job.shape) || AwaitsEarlierSlice(task, job)) continue;
      const double wanted = portion(job.shape, rest);
      if (wanted > room ||
          slice.layout.UnitsThatFit(job.shape, device_limit, TransferLimit(shape)) < rest) {
        continue;
      }
      Take(slice, rider, job, rest, now);
      room -= wanted;
    }
    return false;
  });

  for (const Slice::Member& member : slice.members) {
    std::erase_if(tasks_.at(member.task).jobs,
                  [](const QueuedJob& j) { return j.remaining() == 0; });
  }
  slice.hands_on = slice.is_chained() && !tasks_.at(id).jobs.empty();
  resident_.Take(slice.resident_bytes());
  if (slice.rounds > 1 && Fill(slice) < 1) part_empty_[KinOf(slice)].insert(&slice);
  return slice;
}

void Scheduler::Take(Slice& slice, TaskId id, QueuedJob& job, uint64_t units, double now) {
  QueuedTask& task = tasks_.at(id);
  slice.Add({.task = id,
             .job = job.job,
             .shape = job.shape,
             .range = {job.next_unit, units},
             .client = task.task.client});
  job.next_unit += units;
  slice.buffer = task.buffer;
  slice.memory = std::move(task.memory);

  if (task.slices.empty() || task.slices.back() != &slice) task.slices.push_back(&slice);
  if (!std::exchange(task.started, true)) {
    task.usage.queue_seconds = now - task.submitted;
    task.usage.peak_device_bytes = task.buffer.total();
    resident_.Take(task.buffer.total());
  }
  task.device_bytes += DeviceBytes(job.shape, units);
  task.usage.peak_device_bytes = std::max(task.usage.peak_device_bytes, task.device_bytes);
}

void Scheduler::BeginStep(Slice& slice) {
  // A round takes about as long on a half-empty card as on a full one.
  const double emptiness = 1 / std::min(Fill(slice), 1.0);
  const auto round_seconds = [&](const Slice::Member& member) {
    return costs_.UnitSeconds(member.shape) * static_cast<double>(member.range.count) * emptiness;
  };
  double seconds = 0;
  for (const Slice::Member& member : slice.members) seconds += round_seconds(member);

  slice.running = true;
  slice.Advance(static_cast<uint32_t>(
      std::clamp<double>(std::round(options_.slice_seconds / seconds), 1, slice.rounds)));
  const double rounds = slice.end_round - slice.first_round;
  // A step that only copies holds a worker all the same.
  const double copying = slice.computes() ? 0 : options_.slice_seconds / 2;

  for (const Slice::Member& member : slice.members) {
    if (member.job == nullptr) continue;
    const ClientId client = tasks_.at(member.task).task.client;
    const double charge = round_seconds(member) * rounds + copying;
    clients_.Charge(client, charge);
    tasks_of_.at(client).Charge(member.task, charge);
  }
  slice.brief = IsBrief(seconds * rounds / emptiness, options_);
  slice.in_staging = SuitsStaging(slice);
}

bool Scheduler::SuitsStaging(const Slice& slice) const {
  const JobShape& shape = slice.members.front().shape;
  return slice.brief && shape.Is<Direct>() && !slice.is_chained() &&
         slice.layout.device_bytes() <= std::min(options_.in_staging_bytes, options_.staging_bytes);
}

double Scheduler::Fill(const Slice& slice) const {
  return static_cast<double>(slice.layout.units()) /
         static_cast<double>(costs_.Wave(slice.members.front().shape));
}

void Scheduler::Close(Slice& slice) {
  for (const Slice::Member& member : slice.members) {
    if (member.job == nullptr) continue;
    QueuedTask& task = tasks_.at(member.task);
    std::erase(task.slices, &slice);
    task.device_bytes -= DeviceBytes(member.shape, member.range.count);
    if (slice.hands_on) task.memory = std::move(slice.memory);
  }
  resident_.GiveBack(slice.resident_bytes());
  if (const auto kin = part_empty_.find(KinOf(slice)); kin != part_empty_.end()) {
    kin->second.erase(&slice);
    if (kin->second.empty()) part_empty_.erase(kin);
  }
  slices_.remove_if([&](const Slice& each) { return &each == &slice; });
}

void Scheduler::EndIfIdle(TaskId id) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) return;
  QueuedTask& task = found->second;

  // A stopped task leaves its paused slices at once, and the last to leave one closes it.
  if (!task.status.ok()) {
    for (Slice* slice : std::vector(task.slices)) {
      if (slice->running) continue;
      std::erase(task.slices, slice);
      bool wanted = false;
      for (Slice::Member& member : slice->members) {
        if (member.task == id) member.job = nullptr;
        wanted |= member.job != nullptr;
      }
      if (!wanted) Close(*slice);
    }
  }
  if (!task.jobs.empty() || !task.slices.empty()) return;

  FairShare& own = tasks_of_.at(task.task.client);
  own.Remove(id);
  if (own.empty()) {
    clients_.Remove(task.task.client);
    tasks_of_.erase(task.task.client);
  }
  deadlines_.erase({task.task.deadline, id});
  tiny_tasks_ -= IsTiny(task.seconds) ? 1 : 0;
  if (task.started) resident_.GiveBack(task.buffer.total());
  task.usage.kernel_seconds = task.kernel_time.total();
  ended_.push_back({std::move(task.task), task.status, task.usage});
  tasks_.erase(found);
}

}  // namespace warpcalc
