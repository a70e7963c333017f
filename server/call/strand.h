// Which thread works on a call.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "server/call/call_times.h"
#include "server/call/host_pool.h"

namespace warpcalc::server {

// Where a call's work is done. A call only ever moves down this list.
enum class Venue : uint8_t {
  kAnyThread,  // the one that brings each event, since a hand-over would cost more than the work
  kHostPool,   // so that it holds up neither the network nor a worker
};

// Applies a call's events on one thread at a time, which then advances the call as far as it can
// go. So the rest of a call needs no locks. Only Post is thread-safe.
class Strand : public std::enable_shared_from_this<Strand> {
 public:
  explicit Strand(HostPool& host_pool) : host_pool_(host_pool) {}
  virtual ~Strand() = default;

  void Post(std::function<void()> event);

  Venue venue() const { return venue_; }
  void MoveTo(Venue venue) { venue_ = std::max(venue_, venue); }
  CallTimes& times() { return times_; }

 private:
  // Does one thing, and returns false if there was nothing to do.
  virtual bool Advance() = 0;
  // What the call is waiting for, once there is nothing to do.
  virtual CallTimes::Phase Awaited() const = 0;
  virtual bool has_finished() const = 0;

  void Drain();
  // Returns whether there were any. With none and `or_leave`, this thread stops draining.
  bool ApplyEvents(bool or_leave);

  HostPool& host_pool_;
  Venue venue_ = Venue::kAnyThread;
  CallTimes times_;

  std::mutex mutex_;  // guards the members below
  std::vector<std::function<void()>> events_;
  bool draining_ = false;
};

}  // namespace warpcalc::server
