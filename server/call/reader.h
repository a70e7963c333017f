// The first third of a call: from messages on the wire to parts that have been admitted.
#pragma once

#include <atomic>
#include <limits>

#include "server/call/computer.h"

namespace warpcalc::server {

// It reads one message ahead of the one that it is cutting, so each has a state of its own.
class Reader {
 public:
  static constexpr double kNotReceiving = std::numeric_limits<double>::infinity();

  Reader(const CallContext& call, std::unique_ptr<Codec> codec, Computer& computer)
      : call_(call), codec_(std::move(codec)), computer_(computer) {}

  // Does one thing, and returns false if there was nothing to do.
  bool Advance();
  void OnRead(const std::function<void()>& deliver);
  // A part has been sent, and has given back its memory.
  void OnRoomFreed() { waiting_for_room_ = false; }
  // It will hand on no more parts. Only the first reason counts.
  void Stop(const absl::Status& reason);

  bool has_ended() const { return next_ == Next::kNone && current_ == Current::kNone; }
  // Once it has ended and no part is left: frees the messages, and says why it ended.
  absl::Status Close();

  // Since when it has wanted a message that admission has not yet counted. Thread-safe.
  double receiving_since() const { return receiving_since_; }
  // Whether it has held an unfinished batch, and nothing else, since before `time`.
  bool HasAwaitedBatchSince(double time) const;

 private:
  // The next message goes round these states.
  enum class Next : uint8_t {
    kUnasked,
    kAwaitingTurn,  // from ReadTurns
    kReading,
    kArrived,  // and waits to become the current one
    kNone,     // the client has sent its last, or the reader has stopped
  };
  // The current message has been counted by admission and parsed.
  enum class Current : uint8_t {
    kNone,
    kCutting,       // it may have another part
    kOfferingPart,  // part_ waits to be admitted
  };

  void AskForNext();
  void Read();
  void EndTurn();
  void Accept();
  void Cut();
  void Admit();
  // A stream that is still being answered slows down when the server is busy, instead of failing.
  void WaitOrStop(const absl::Status& refusal);
  bool takes_turns() const;

  const CallContext& call_;
  std::unique_ptr<Codec> codec_;  // until Close
  Computer& computer_;

  Next next_ = Next::kUnasked;
  Current current_ = Current::kNone;
  bool waiting_for_room_ = false;
  uint64_t last_message_bytes_ = kTooLarge;
  std::atomic<double> receiving_since_ = kNotReceiving;
  std::shared_ptr<Admission::Ticket> ticket_;  // the current message's
  std::unique_ptr<Part> part_;
  absl::Status status_;
};

}  // namespace warpcalc::server
