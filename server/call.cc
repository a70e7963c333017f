#include "server/call.h"

#include <algorithm>

#include "gpu/core/clock.h"
#include "gpu/core/error.h"

namespace warpcalc::server {
namespace {

// Enough for one stream's messages to fill the device together.
constexpr size_t kMostStages = 4;
// Below these, decoding and encoding take less time than a hand-over between threads.
constexpr uint64_t kLightMessageBytes = 8 * kKiB;
constexpr uint64_t kLightPartBytes = 128 * kKiB;
// A smaller message arrives within gRPC's first window, whether or not it is asked for.
constexpr uint64_t kLargeMessageBytes = 64 * kKiB;

// After this long on a pool thread, a call lets the others that are waiting go first.
constexpr double kTurnSeconds = 5e-3;

constexpr double kSecondsForAWrite = 2;  // once the call is being shed
constexpr double kStallSeconds = 10;
constexpr uint64_t kShedRetryDelayMs = 100;
constexpr double kNever = std::numeric_limits<double>::infinity();

}  // namespace

Call::Call(const Backend& backend, std::unique_ptr<Codec> codec, Transport& transport,
           ClientId client, double deadline)
    : backend_(backend),
      codec_(std::move(codec)),
      transport_(transport),
      client_(client),
      deadline_(deadline) {}

void Call::Start() {
  Post([] {});
}

void Call::Refuse(const absl::Status& status) {
  Post([this, status] { StopInput(status); });
}

void Call::OnRead(std::function<void()> deliver) {
  Post([this, deliver = std::move(deliver)] {
    if (input_ == Input::kEnded) return;
    EndTurn();
    if (!deliver) {
      input_ = Input::kEnded;
      receiving_since_ = kNever;
      return;
    }
    deliver();
    input_ = Input::kArrived;
    heavy_ |= codec_->message_bytes() > kLightMessageBytes;
    takes_turns_ = codec_->message_bytes() > kLargeMessageBytes;
  });
}

void Call::OnWritten(bool sent) {
  Post([this, sent] {
    writing_ = false;
    if (sent && wanted_ > 0 && stages_.front().part->has_more_replies()) {
      Stage& stage = stages_.front();
      stage.computed = stage.encoded = false;
      stage.usage = {};
      return;
    }
    waiting_for_room_ = false;
    stages_.pop_front();
    if (wanted_ > 0) --wanted_;
    if (!sent) Abandon(0, absl::CancelledError("the client went away"));
  });
}

void Call::OnCancelled() {
  Post([this] { Abandon(0, absl::CancelledError("the call was cancelled")); });
}

void Call::OnDeviceLost() {
  Post([this] {
    for (size_t index = 0; index < wanted_; ++index) {
      const std::optional<TaskId> task = stages_[index].task;
      const absl::Status status = task ? backend_.engine.WhyStopping(*task) : absl::OkStatus();
      if (DetailOf(status).device_lost) Abandon(index, lost_ = status);
    }
  });
}

void Call::Shed() {
  Post([this] {
    if (finished_ || receiving_since_ == kNever) return;
    if (writing_ && Now() > write_began_ + kSecondsForAWrite) transport_.Abort();
    Abandon(0, TooManyMessages());
  });
}

void Call::DropIfStalled() {
  Post([this] {
    const double long_ago = Now() - kStallSeconds;
    const bool unread = writing_ && write_began_ < long_ago;
    const bool unfinished = input_ == Input::kReading && codec_->held_bytes() > 0 &&
                            stages_.empty() && receiving_since_ < long_ago;
    if (finished_ || !(unread || unfinished)) return;
    if (unread) transport_.Abort();
    Abandon(0, WithDetail(
                   absl::UnavailableError("host_memory: the call stalled while others had no room"),
                   {.field = "host_memory", .retry_delay_ms = kShedRetryDelayMs}));
  });
}

absl::Status Call::TooManyMessages() {
  return WithDetail(absl::UnavailableError("host_memory: too many messages are arriving"),
                    {.field = "host_memory", .retry_delay_ms = kShedRetryDelayMs});
}

void Call::Post(std::function<void()> event) {
  {
    const std::scoped_lock lock(mutex_);
    events_.push_back(std::move(event));
    if (std::exchange(draining_, true)) return;
  }
  Drain();
}

void Call::Drain() {
  const std::shared_ptr<Call> self = shared_from_this();  // Finish may drop every other owner
  const double start = Now();
  times_.Enter(CallTimes::kOnHost);
  while (true) {
    HostPool& pool = slow_ ? backend_.slow_pool : backend_.host_pool;
    if (heavy_ && !finished_ && (!pool.IsOnPoolThread() || Now() - start > kTurnSeconds)) {
      pool.Post([self] {
        self->ApplyEvents(/*or_leave=*/false);
        self->Drain();
      });
      return;
    }
    if (Advance()) continue;
    times_.Enter(Awaited());
    if (!ApplyEvents(/*or_leave=*/true)) return;
    times_.Enter(CallTimes::kOnHost);
  }
}

bool Call::HasTasks() const {
  return std::ranges::any_of(stages_, [](const Stage& stage) { return stage.task.has_value(); });
}

CallTimes::Phase Call::Awaited() const {
  if (HasTasks()) return CallTimes::kInEngine;
  return writing_ ? CallTimes::kSending : CallTimes::kReceiving;
}

bool Call::ApplyEvents(bool or_leave) {
  std::vector<std::function<void()>> events;
  {
    const std::scoped_lock lock(mutex_);
    events.swap(events_);
    draining_ = !events.empty() || !or_leave;
  }
  for (const auto& event : events) event();
  return !events.empty();
}

bool Call::Advance() {
  return !finished_ && (Write() || Continue() || Encode() || Prepare() || Admit() || Decode() ||
                        Accept() || FinishIfDone());
}

bool Call::Write() {
  if (writing_ || wanted_ == 0 || !stages_.front().encoded) return false;
  writing_ = true;
  write_began_ = Now();
  transport_.Write(*stages_.front().part);
  return true;
}

bool Call::Encode() {
  const size_t index = std::ranges::find(stages_, false, &Stage::encoded) - stages_.begin();
  if (index >= wanted_ || !stages_[index].computed) return false;
  Stage& stage = stages_[index];
  if (stage.status.ok() && stage.part->WorkOnHost()) return true;
  if (stage.status.ok()) stage.status = stage.part->Encode(stage.usage);
  stage.encoded = stage.status.ok();
  if (!stage.encoded) Abandon(index, stage.status);
  return true;
}

bool Call::Prepare() {
  const size_t index = std::ranges::find(stages_, false, &Stage::prepared) - stages_.begin();
  if (index >= wanted_) return false;
  Stage& stage = stages_[index];
  stage.prepared = !stage.part->WorkOnHost();
  if (stage.prepared) Launch(index, stage.part->Prepare());
  return true;
}

bool Call::Admit() {
  if (next_ == nullptr || waiting_for_room_ || stages_.size() >= kMostStages) return false;
  if (codec_->is_ordered() && !stages_.empty() && !stages_.back().encoded) return false;

  absl::StatusOr<Admission::Ticket> ticket = backend_.admission.Admit(
      client_, next_->host_bytes(), message_->get_deleter().bytes + codec_->held_bytes());
  if (!ticket.ok()) {
    WaitOrStop(ticket.status());
    return true;
  }
  stages_.push_back({.ticket = *std::move(ticket), .message = message_, .part = std::move(next_)});
  ++wanted_;
  return true;
}

bool Call::Continue() {
  for (size_t index = 0; index < wanted_; ++index) {
    Stage& stage = stages_[index];
    if (!stage.prepared || stage.task || stage.computed) continue;
    Jobs more = stage.status.ok() ? stage.part->Continue() : Jobs();
    stage.computed = more.empty();
    if (!stage.computed) Launch(index, std::move(more));
    return true;
  }
  return false;
}

void Call::Launch(size_t index, absl::StatusOr<Jobs> jobs) {
  Stage& stage = stages_[index];
  const auto done = [self = shared_from_this(), &stage](const absl::Status& status,
                                                        const Usage& usage) {
    self->Post([call = self.get(), &stage, status, usage] {
      call->heavy_ |= usage.shared_a_launch;  // or one worker would send every reply of the launch
      stage.task.reset();
      stage.status = status;
      stage.usage.Append(usage);
      call->times_.AddKernelSeconds(usage.kernel_seconds);
      if (!status.ok() && DetailOf(status).device_lost) call->lost_ = status;
    });
  };
  times_.Enter(CallTimes::kInEngine);  // a tiny task may run at once
  const absl::StatusOr<TaskId> task =
      jobs.ok() ? backend_.engine.Submit({.jobs = *std::move(jobs),
                                          .deadline = deadline_,
                                          .client = client_,
                                          .follows_on = std::exchange(launched_, true),
                                          .may_run_at_once = !heavy_,
                                          .done = done})
                : jobs.status();
  times_.Enter(CallTimes::kOnHost);
  if (task.ok()) {
    stage.task = *task;
  } else {
    Abandon(index, task.status());
  }
}

bool Call::Decode() {
  if (decoding_ && next_ == nullptr && !waiting_for_room_) {
    absl::StatusOr<std::unique_ptr<Part>> part = codec_->Next();
    if (!part.ok()) {
      WaitOrStop(part.status());
      return true;
    }
    next_ = *std::move(part);
    decoding_ = next_ != nullptr;
    if (!decoding_) message_.reset();
    slow_ |= decoding_ && next_->is_slow();
    heavy_ |= slow_ || (decoding_ && next_->host_bytes() > kLightPartBytes);
    return true;
  }
  if (input_ != Input::kIdle) return false;
  input_ = Input::kAwaitingTurn;
  if (takes_turns_) {
    backend_.read_turns.Take(client_, this,
                             [self = shared_from_this()] { self->Post([self] { self->Read(); }); });
  } else {
    Read();
  }
  return true;
}

void Call::Read() {
  if (input_ != Input::kAwaitingTurn) return;
  input_ = Input::kReading;
  receiving_since_ = Now();
  transport_.Read();
}

void Call::EndTurn() {
  if (takes_turns_ && (input_ == Input::kAwaitingTurn || input_ == Input::kReading))
    backend_.read_turns.Leave(this);
}

bool Call::Accept() {
  if (input_ != Input::kArrived || decoding_ || waiting_for_room_) return false;
  absl::StatusOr<Admission::Ticket> ticket =
      backend_.admission.Reserve(client_, codec_->MeasureMessage(), codec_->held_bytes());
  if (!ticket.ok()) {
    WaitOrStop(ticket.status());
    return true;
  }
  message_ = std::make_shared<Admission::Ticket>(*std::move(ticket));
  receiving_since_ = kNever;
  input_ = Input::kIdle;
  decoding_ = true;
  if (const absl::Status status = codec_->Accept(); !status.ok()) StopInput(status);
  return true;
}

bool Call::FinishIfDone() {
  if (input_ != Input::kEnded || decoding_ || wanted_ > 0 || writing_) return false;
  // Cancelled work holds its parts until its running steps are over.
  if (!HasTasks()) {
    stages_.clear();
    message_.reset();
    status_.Update(codec_->CheckEnd());
    // It may hold a message that no ticket counts, and a slow reader can keep the call alive.
    codec_.reset();
  } else if (lost_.ok()) {
    return false;
  }
  finished_ = true;
  receiving_since_ = kNever;
  transport_.Finish(lost_.ok() ? status_ : lost_);
  return true;
}

void Call::WaitOrStop(const absl::Status& refusal) {
  waiting_for_room_ = absl::IsUnavailable(refusal) && !stages_.empty();
  if (!waiting_for_room_) StopInput(refusal);
}

void Call::StopInput(const absl::Status& status) {
  status_.Update(status);
  EndTurn();
  input_ = Input::kEnded;
  decoding_ = false;
  next_.reset();
}

void Call::Abandon(size_t first, const absl::Status& status) {
  if (first < wanted_) status_ = status;  // it comes before any failure recorded so far
  StopInput(status);
  wanted_ = std::min(wanted_, first);
  for (size_t i = first; i < stages_.size(); ++i) {
    if (const std::optional<TaskId> task = stages_[i].task) backend_.engine.Cancel(*task);
  }
}

}  // namespace warpcalc::server
