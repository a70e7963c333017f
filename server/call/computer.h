// The middle third of a call: from admitted parts, through the engine, to replies in their order.
#pragma once

#include <deque>

#include "server/call/context.h"

namespace warpcalc::server {

// Holds a few parts at once, so that one stream's messages can fill the device together.
class Computer {
 public:
  // The tickets come first, so that they are released after the memory that they stand for.
  struct Admitted {
    Admission::Ticket ticket;
    std::shared_ptr<Admission::Ticket> message_ticket;
    std::unique_ptr<Part> part;
  };

  explicit Computer(const CallContext& call) : call_(call) {}

  // `ordered` is as for Codec::is_ordered.
  bool CanTake(bool ordered) const;
  void Take(Admitted admitted);
  // Does one thing, and returns false if there was nothing to do.
  bool Advance();

  // The oldest part, if its reply is ready and still wanted.
  Part* Ready() const;
  // That part goes round again for another reply, or else it leaves. Returns whether it left.
  bool OnWritten(bool sent);

  // Gives up every part, and cancels their tasks.
  void Abandon(const absl::Status& reason) { AbandonFrom(0, reason); }
  // Gives up from the first part that had a step on the lost device.
  void OnDeviceLost();
  // Frees the parts, of which none may be wanted or in the engine.
  void Clear() { entries_.clear(); }

  bool empty() const { return entries_.empty(); }
  bool has_wanted_parts() const { return wanted_ > 0; }
  bool has_tasks() const;
  // Why the earliest part that will not be answered was given up.
  const absl::Status& failure() const { return failure_; }
  // Not OK if the device was lost while it ran one of the tasks.
  const absl::Status& device_loss() const { return device_loss_; }

 private:
  // A part goes down this list. It returns to kInEngine for each further task, and to kReturned
  // for each further reply.
  enum class State : uint8_t {
    kPreparing,  // on the host, after the parts before it
    kInEngine,
    kReturned,  // its task has ended, and it may have another
    kEncoding,  // on the host, after the parts before it
    kReady,     // for the writer
  };

  struct Entry : Admitted {
    State state = State::kPreparing;
    TaskId task = 0;      // while it is in the engine
    absl::Status status;  // of its last task
    Usage usage;
  };

  // The first of the wanted parts whose state suits `matches`, or else wanted_.
  size_t Find(bool (*matches)(State)) const;
  void Prepare(size_t index);
  void Continue(size_t index);
  void Encode(size_t index);
  void Submit(size_t index, absl::StatusOr<Jobs> jobs);
  void OnTaskEnded(Entry& entry, const absl::Status& status, const Usage& usage);
  void AbandonFrom(size_t first, const absl::Status& reason);

  const CallContext& call_;
  std::deque<Entry> entries_;  // the oldest first
  size_t wanted_ = 0;          // how many of them, from the front, will be answered
  bool has_submitted_ = false;
  absl::Status failure_;
  absl::Status device_loss_;
};

}  // namespace warpcalc::server
