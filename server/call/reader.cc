#include "server/call/reader.h"

#include "gpu/core/clock.h"

namespace warpcalc::server {
namespace {

// Up to these, decoding and encoding take less time than a hand-over between threads.
constexpr uint64_t kMessageBytesForAnyThread = 8 * kKiB;
constexpr uint64_t kPartBytesForAnyThread = 128 * kKiB;
// So much arrives whether or not it is asked for.
constexpr uint64_t kFirstWindowBytes = 64 * kKiB;

}  // namespace

bool Reader::Advance() {
  const bool has_room = !waiting_for_room_;
  if (current_ == Current::kOfferingPart && has_room && computer_.CanTake(codec_->is_ordered())) {
    Admit();
  } else if (current_ == Current::kCutting && has_room) {
    Cut();
  } else if (next_ == Next::kUnasked) {
    AskForNext();
  } else if (next_ == Next::kArrived && current_ == Current::kNone && has_room) {
    Accept();
  } else {
    return false;
  }
  return true;
}

void Reader::OnRead(const std::function<void()>& deliver) {
  if (next_ == Next::kNone) return;
  EndTurn();
  if (!deliver) {
    next_ = Next::kNone;
    receiving_since_ = kNotReceiving;
    return;
  }
  deliver();
  next_ = Next::kArrived;
  last_message_bytes_ = codec_->message_bytes();
  if (last_message_bytes_ > kMessageBytesForAnyThread) call_.strand.MoveTo(Venue::kHostPool);
}

void Reader::Stop(const absl::Status& reason) {
  status_.Update(reason);
  EndTurn();
  next_ = Next::kNone;
  current_ = Current::kNone;
  part_.reset();
}

absl::Status Reader::Close() {
  ticket_.reset();
  status_.Update(codec_->CheckEnd());
  // It may hold a message that no ticket counts, and a slow client can keep the call alive.
  codec_.reset();
  receiving_since_ = kNotReceiving;
  return status_;
}

bool Reader::HasAwaitedBatchSince(double time) const {
  return next_ == Next::kReading && codec_->held_bytes() > 0 && computer_.empty() &&
         receiving_since_ < time;
}

void Reader::AskForNext() {
  next_ = Next::kAwaitingTurn;
  if (!takes_turns()) return Read();
  call_.backend.read_turns.Take(
      call_.client, this,
      [this, strand = call_.strand.shared_from_this()] { strand->Post([this] { Read(); }); });
}

void Reader::Read() {
  if (next_ != Next::kAwaitingTurn) return;
  next_ = Next::kReading;
  receiving_since_ = Now();
  call_.transport.Read();
}

void Reader::EndTurn() {
  if (takes_turns() && (next_ == Next::kAwaitingTurn || next_ == Next::kReading))
    call_.backend.read_turns.Leave(this);
}

void Reader::Accept() {
  absl::StatusOr<Admission::Ticket> ticket =
      call_.backend.admission.Reserve(call_.client, codec_->MeasureMessage(), codec_->held_bytes());
  if (!ticket.ok()) return WaitOrStop(ticket.status());
  ticket_ = std::make_shared<Admission::Ticket>(*std::move(ticket));
  receiving_since_ = kNotReceiving;
  next_ = Next::kUnasked;
  current_ = Current::kCutting;
  if (const absl::Status status = codec_->Accept(); !status.ok()) Stop(status);
}

void Reader::Cut() {
  absl::StatusOr<std::unique_ptr<Part>> part = codec_->Next();
  if (!part.ok()) return WaitOrStop(part.status());
  part_ = *std::move(part);
  if (part_ == nullptr) {
    current_ = Current::kNone;
    ticket_.reset();
    return;
  }
  current_ = Current::kOfferingPart;
  if (part_->host_bytes() > kPartBytesForAnyThread) call_.strand.MoveTo(Venue::kHostPool);
}

void Reader::Admit() {
  absl::StatusOr<Admission::Ticket> ticket = call_.backend.admission.Admit(
      call_.client, part_->host_bytes(), ticket_->bytes() + codec_->held_bytes());
  if (!ticket.ok()) return WaitOrStop(ticket.status());
  computer_.Take({*std::move(ticket), ticket_, std::move(part_)});
  current_ = Current::kCutting;
}

void Reader::WaitOrStop(const absl::Status& refusal) {
  waiting_for_room_ = absl::IsUnavailable(refusal) && !computer_.empty();
  if (!waiting_for_room_) Stop(refusal);
}

// A call's first message may be large, and so may one that follows a large one.
bool Reader::takes_turns() const { return last_message_bytes_ > kFirstWindowBytes; }

}  // namespace warpcalc::server
