#include "server/call/call.h"

#include "gpu/core/clock.h"

namespace warpcalc::server {
namespace {

constexpr double kSecondsForAWrite = 2;  // once the call is being shed
constexpr double kStallSeconds = 10;

}  // namespace

Call::Call(const Backend& backend, std::unique_ptr<Codec> codec, Transport& transport,
           ClientId client, double deadline)
    : Strand(backend.host_pool),
      context_{backend, transport, *this, client, deadline},
      reader_(context_, std::move(codec), computer_),
      computer_(context_),
      writer_(transport, computer_) {}

void Call::Start() {
  Post([] {});
}

void Call::Refuse(const absl::Status& status) {
  Post([this, status] { reader_.Stop(status); });
}

void Call::OnRead(std::function<void()> deliver) {
  Post([this, deliver = std::move(deliver)] { reader_.OnRead(deliver); });
}

void Call::OnWritten(bool sent) {
  Post([this, sent] {
    writer_.OnWritten();
    if (computer_.OnWritten(sent)) reader_.OnRoomFreed();
    if (!sent) Abandon(absl::CancelledError("the client went away"));
  });
}

void Call::OnCancelled() {
  Post([this] { Abandon(absl::CancelledError("the call was cancelled")); });
}

void Call::Shed() {
  Post([this] {
    if (has_finished() || receiving_since() == Reader::kNotReceiving) return;
    writer_.AbortIfUnreadSince(Now() - kSecondsForAWrite);
    Abandon(TooManyMessages());
  });
}

void Call::DropIfStalled() {
  Post([this] {
    const double long_ago = Now() - kStallSeconds;
    if (writer_.AbortIfUnreadSince(long_ago) || reader_.HasAwaitedBatchSince(long_ago))
      Abandon(StalledWithoutRoom());
  });
}

void Call::OnDeviceLost() {
  Post([this] { computer_.OnDeviceLost(); });
}

bool Call::Advance() {
  if (!computer_.failure().ok()) reader_.Stop(computer_.failure());
  return !has_finished() &&
         (writer_.Advance() || computer_.Advance() || reader_.Advance() || FinishIfDone());
}

CallTimes::Phase Call::Awaited() const {
  if (computer_.has_tasks()) return CallTimes::kInEngine;
  return writer_.state() == Writer::State::kWriting ? CallTimes::kSending : CallTimes::kReceiving;
}

void Call::Abandon(const absl::Status& reason) {
  computer_.Abandon(reason);
  reader_.Stop(reason);
}

bool Call::FinishIfDone() {
  if (!reader_.has_ended() || computer_.has_wanted_parts() ||
      writer_.state() != Writer::State::kIdle) {
    return false;
  }
  absl::Status status = computer_.device_loss();
  // Cancelled tasks hold their parts until their steps are over, which on a lost device is never.
  if (computer_.has_tasks() && status.ok()) return false;
  status.Update(computer_.failure());
  if (!computer_.has_tasks()) {
    computer_.Clear();
    status.Update(reader_.Close());
  }
  writer_.Finish(status);
  return true;
}

}  // namespace warpcalc::server
