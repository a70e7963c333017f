#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "client/cpp/operation.h"

namespace warpcalc::client {

// Has independent requests answered side by side, and hands their replies over in order.
template <class Request, class Response>
class FanOut {
 public:
  // Leaves the replies that came before any failure.
  using Ask = std::function<absl::Status(size_t lane, Request&, std::vector<Response>& replies)>;

  FanOut(Operation& operation, const Source<Request>& source, Ask ask)
      : operation_(operation),
        source_(source),
        ask_(std::move(ask)),
        lanes_(operation.servers().lanes()) {}

  absl::Status Run(const Sink<Response>& sink) {
    if (!operation_.servers().status().ok()) return operation_.servers().status();
    first_lane_ = operation_.servers().NextServer();
    std::unique_lock lock(mutex_);
    AddWorker();
    absl::Status status;
    while (status.ok()) {
      changed_.wait(lock, [&] { return slots_.empty() ? ended_ : slots_.front().done; });
      if (slots_.empty()) return source_status_;
      const Slot slot = std::move(slots_.front());
      slots_.pop_front();
      changed_.notify_all();
      lock.unlock();
      for (const Response& reply : slot.replies) status = status.ok() ? sink(reply) : status;
      status.Update(slot.status);
      lock.lock();
    }
    return status;
  }

  ~FanOut() {
    std::unique_lock lock(mutex_);
    ended_ = true;
    changed_.notify_all();
    const bool unfinished = !slots_.empty() || reading_;
    lock.unlock();
    if (unfinished) operation_.Stop();
  }

 private:
  struct Slot {
    std::vector<Response> replies;
    absl::Status status;
    bool done = false;
  };

  void AddWorker() {
    workers_.emplace_back([this, lane = first_lane_ + workers_.size()] { Work(lane); });
  }

  void Work(size_t lane) {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return ended_ || (!reading_ && slots_.size() < 2 * lanes_); });
      if (ended_) return;
      reading_ = true;
      lock.unlock();
      Request request;
      const absl::StatusOr<bool> more = source_(request);
      lock.lock();
      reading_ = false;
      source_status_ = more.status();
      ended_ |= !more.value_or(false);
      changed_.notify_all();
      if (ended_) return;

      if (workers_.size() < lanes_) AddWorker();
      Slot& slot = slots_.emplace_back();
      lock.unlock();
      slot.status = ask_(lane, request, slot.replies);
      lock.lock();
      slot.done = true;
      ended_ |= !slot.status.ok();  // later replies would never be handed over
      changed_.notify_all();
    }
  }

  Operation& operation_;
  const Source<Request>& source_;
  Ask ask_;
  size_t lanes_;
  size_t first_lane_ = 0;

  std::mutex mutex_;  // guards the rest, but a slot is its worker's until it is done
  std::condition_variable changed_;
  std::deque<Slot> slots_;  // oldest first
  bool reading_ = false;
  bool ended_ = false;
  absl::Status source_status_;
  std::vector<std::jthread> workers_;  // last, so that they are joined first
};

}  // namespace warpcalc::client
