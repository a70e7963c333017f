#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "gpu/engine/task.h"

namespace warpcalc::server {

// A call, as the server sees it from outside. Thread-safe.
class OpenCall {
 public:
  virtual ~OpenCall() = default;

  virtual ClientId client() const = 0;
  // Since when it has wanted a message that admission has not yet counted; infinity if it does not.
  virtual double receiving_since() const = 0;
  // Ends it with TooManyMessages, and gives up on a reply that the client is not reading.
  virtual void Shed() = 0;
  // Ends it with StalledWithoutRoom if its client has long left a reply unread, or a batch
  // unfinished.
  virtual void DropIfStalled() = 0;
  // Ends it now if it had a step on the lost device, since that step may never end.
  virtual void OnDeviceLost() = 0;
};

absl::Status TooManyMessages();
absl::Status StalledWithoutRoom();

// Admission cannot count a message that is still arriving, because gRPC does not tell its size.
// This watches the process's real memory instead. Near the budget it refuses calls that are
// receiving: the newest first, of the clients that have most. While admission is refusing calls, it
// also drops those that hold memory and have stalled. Thread-safe.
class MemoryGuard {
 public:
  struct Probe {
    std::function<uint64_t()> resident_bytes;
    std::function<void()> release_freed;  // gives the allocator's spare memory back
    std::function<uint64_t()> refusals = [] { return 0; };
  };
  using Entry = std::list<std::shared_ptr<OpenCall>>::iterator;

  // The budget is above what the process holds when idle, as it is now.
  MemoryGuard(uint64_t budget, Probe probe);

  // For a moment after it has shed calls, a client may have only as many receiving as were left.
  // Refusing the rest at once saves reading them.
  bool HasRoomFor(ClientId client);
  Entry Add(std::shared_ptr<OpenCall> call);
  void Remove(Entry entry);
  std::vector<std::shared_ptr<OpenCall>> OpenCalls();

 private:
  void Watch(const std::stop_token& stop, uint64_t idle_bytes);
  void ShedSome();
  void DropStalled();

  const uint64_t threshold_;
  const Probe probe_;

  std::mutex mutex_;  // guards the members down to wake_
  std::list<std::shared_ptr<OpenCall>> calls_;
  bool added_ = false;  // since the watcher last looked
  bool parked_ = false;
  size_t most_receiving_ = 0;
  std::atomic<double> last_shed_ = -std::numeric_limits<double>::infinity();
  std::condition_variable_any wake_;
  std::jthread watcher_;  // last, so that it is joined first
};

}  // namespace warpcalc::server
