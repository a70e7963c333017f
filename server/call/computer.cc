#include "server/call/computer.h"

#include <algorithm>

#include "gpu/core/error.h"

namespace warpcalc::server {
namespace {

constexpr size_t kMostParts = 4;

}  // namespace

bool Computer::CanTake(bool ordered) const {
  return entries_.size() < kMostParts &&
         (!ordered || entries_.empty() || entries_.back().state == State::kReady);
}

void Computer::Take(Admitted admitted) {
  entries_.push_back({std::move(admitted)});
  ++wanted_;
}

bool Computer::Advance() {
  const size_t returned = Find([](State state) { return state == State::kReturned; });
  const size_t unready = Find([](State state) { return state != State::kReady; });
  const size_t preparing = Find([](State state) { return state == State::kPreparing; });
  if (returned < wanted_) {
    Continue(returned);
  } else if (unready < wanted_ && entries_[unready].state == State::kEncoding) {
    Encode(unready);
  } else if (preparing < wanted_) {
    Prepare(preparing);
  } else {
    return false;
  }
  return true;
}

Part* Computer::Ready() const {
  const bool ready = wanted_ > 0 && entries_.front().state == State::kReady;
  return ready ? entries_.front().part.get() : nullptr;
}

bool Computer::OnWritten(bool sent) {
  if (Entry& entry = entries_.front(); sent && wanted_ > 0 && entry.part->has_more_replies()) {
    entry.state = State::kReturned;
    entry.usage = {};
    return false;
  }
  entries_.pop_front();
  if (wanted_ > 0) --wanted_;
  return true;
}

void Computer::OnDeviceLost() {
  for (size_t index = 0; index < wanted_; ++index) {
    if (entries_[index].state != State::kInEngine) continue;
    const absl::Status status = call_.backend.engine.WhyStopping(entries_[index].task);
    if (DetailOf(status).device_lost) AbandonFrom(index, device_loss_ = status);
  }
}

bool Computer::has_tasks() const {
  return std::ranges::count(entries_, State::kInEngine, &Entry::state) > 0;
}

size_t Computer::Find(bool (*matches)(State)) const {
  size_t index = 0;
  while (index < wanted_ && !matches(entries_[index].state)) ++index;
  return index;
}

void Computer::Prepare(size_t index) {
  Part& part = *entries_[index].part;
  if (!part.WorkOnHost()) Submit(index, part.Prepare());
}

void Computer::Continue(size_t index) {
  Entry& entry = entries_[index];
  Jobs jobs = entry.status.ok() ? entry.part->Continue() : Jobs();
  if (!jobs.empty()) return Submit(index, std::move(jobs));
  entry.state = State::kEncoding;
}

void Computer::Encode(size_t index) {
  Entry& entry = entries_[index];
  if (entry.status.ok() && entry.part->WorkOnHost()) return;
  const absl::Status status = entry.status.ok() ? entry.part->Encode(entry.usage) : entry.status;
  if (!status.ok()) return AbandonFrom(index, status);
  entry.state = State::kReady;
}

void Computer::Submit(size_t index, absl::StatusOr<Jobs> jobs) {
  if (!jobs.ok()) return AbandonFrom(index, jobs.status());
  Entry& entry = entries_[index];
  Strand& strand = call_.strand;
  const auto done = [this, &entry, owner = strand.shared_from_this()](const absl::Status& status,
                                                                      const Usage& usage) {
    owner->Post([this, &entry, status, usage] { OnTaskEnded(entry, status, usage); });
  };
  strand.times().Enter(CallTimes::kInEngine);  // a tiny task may run at once
  const absl::StatusOr<TaskId> task =
      call_.backend.engine.Submit({.jobs = *std::move(jobs),
                                   .deadline = call_.deadline,
                                   .client = call_.client,
                                   .follows_on = std::exchange(has_submitted_, true),
                                   .may_run_at_once = strand.venue() == Venue::kAnyThread,
                                   .done = done});
  strand.times().Enter(CallTimes::kOnHost);
  if (!task.ok()) return AbandonFrom(index, task.status());
  entry.state = State::kInEngine;
  entry.task = *task;
}

void Computer::OnTaskEnded(Entry& entry, const absl::Status& status, const Usage& usage) {
  // Otherwise one worker would send every reply of the launch.
  if (usage.shared_a_launch) call_.strand.MoveTo(Venue::kHostPool);
  entry.state = State::kReturned;
  entry.status = status;
  entry.usage.Append(usage);
  call_.strand.times().AddKernelSeconds(usage.kernel_seconds);
  if (!status.ok() && DetailOf(status).device_lost) device_loss_ = status;
}

void Computer::AbandonFrom(size_t first, const absl::Status& reason) {
  if (first < wanted_) failure_ = reason;  // it comes before any failure so far
  wanted_ = std::min(wanted_, first);
  for (size_t index = first; index < entries_.size(); ++index) {
    if (entries_[index].state == State::kInEngine)
      call_.backend.engine.Cancel(entries_[index].task);
  }
}

}  // namespace warpcalc::server
