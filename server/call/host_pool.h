#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace warpcalc::server {

// Threads for decoding and encoding large messages, which must hold up neither gRPC's threads nor
// the device's workers. Thread-safe. The destructor runs what is still queued.
class HostPool {
 public:
  explicit HostPool(uint32_t threads);

  void Post(std::function<void()> work);
  bool IsOnPoolThread() const;

 private:
  void Work(const std::stop_token& stop);

  std::mutex mutex_;  // guards queue_
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::jthread> threads_;  // last, so that they are joined first
};

}  // namespace warpcalc::server
