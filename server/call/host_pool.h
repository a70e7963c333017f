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
  ~HostPool();

  void Post(std::function<void()> work);
  bool IsOnPoolThread() const;

 private:
  void Work();
  // Wakes one thread at a time, which wakes the next if work is left. So a worker that posts the
  // replies of a whole launch makes one system call.
  void UnlockAndWake(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;  // guards the members from here to stopping_
  std::condition_variable posted_;
  std::deque<std::function<void()>> queue_;
  uint32_t sleeping_ = 0;
  bool waking_ = false;
  bool stopping_ = false;

  std::vector<std::jthread> threads_;  // last, so that they are joined first
};

}  // namespace warpcalc::server
