// The last third of a call: its replies, one at a time, and then its status.
#pragma once

#include "gpu/core/clock.h"
#include "server/call/computer.h"

namespace warpcalc::server {

class Writer {
 public:
  enum class State : uint8_t { kIdle, kWriting, kFinished };

  Writer(Transport& transport, const Computer& computer)
      : transport_(transport), computer_(computer) {}

  // Starts to send the next reply, and returns false if it cannot.
  bool Advance() {
    Part* const part = state_ == State::kIdle ? computer_.Ready() : nullptr;
    if (part == nullptr) return false;
    state_ = State::kWriting;
    began_ = Now();
    transport_.Write(*part);
    return true;
  }

  void OnWritten() { state_ = State::kIdle; }

  // Makes the write fail if it began before `time`, and returns whether it did.
  bool AbortIfUnreadSince(double time) {
    const bool unread = state_ == State::kWriting && began_ < time;
    if (unread) transport_.Abort();
    return unread;
  }

  void Finish(const absl::Status& status) {
    state_ = State::kFinished;
    transport_.Finish(status);
  }

  State state() const { return state_; }

 private:
  Transport& transport_;
  const Computer& computer_;
  State state_ = State::kIdle;
  double began_ = 0;  // of the write
};

}  // namespace warpcalc::server
