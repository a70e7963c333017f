// Keeps the server from receiving many large messages at once. gRPC looks at its sockets again only
// when it has run out of other work, so hundreds of them arriving together would keep another
// client's call waiting for most of a second.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "gpu/engine/task.h"

namespace warpcalc::server {

// Thread-safe.
class ReadTurns {
 public:
  // A read may begin while there are fewer than either of these.
  static constexpr int kSharedTurns = 16;
  static constexpr int kOwnTurns = 2;

  // Nothing shows whether a message is on its way. So a turn lapses in case its call is idle, and a
  // call that has waited for ten turns' time behind such calls goes without one.
  explicit ReadTurns(double turn_seconds = 0.25);

  // Calls `read` now, or later from another thread.
  void Take(ClientId client, const void* call, std::function<void()> read);
  // Ends the call's turn, or its wait for one.
  void Leave(const void* call);

 private:
  struct Turn {
    ClientId client;
    const void* call;
    double since;
    std::function<void()> read;  // while it waits
  };

  // Starts the reads that may now begin, once it has released the lock.
  void Grant(std::unique_lock<std::mutex> lock);
  void GrantAsTurnsLapse(const std::stop_token& stop);

  const double turn_seconds_;
  std::mutex mutex_;  // guards the two queues, which have the oldest first
  std::deque<Turn> taken_;
  std::list<Turn> waiting_;
  std::condition_variable_any wake_;
  std::jthread timer_;
};

}  // namespace warpcalc::server
