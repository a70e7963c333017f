// Keeps a crowd of small calls from queueing for the engine's lock.
#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "gpu/engine/task.h"

namespace warpcalc {

// The inbox is open while one submitter waits for the engine's lock. Others leave their tasks in
// it, for that one to hand to the scheduler. Thread-safe.
class Inbox {
 public:
  struct Entry {
    TaskId id;
    Task task;
  };

  // Takes the task if the inbox is open. Otherwise it opens, and the caller must close it.
  bool LeaveOrOpen(TaskId id, Task& task) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(open_, true)) return false;
    entries_.push_back({id, std::move(task)});
    return true;
  }

  // Gives the tasks that have been left. Any thread may close it early.
  std::vector<Entry> Close() {
    const std::scoped_lock lock(mutex_);
    open_ = false;
    return std::exchange(entries_, {});
  }

 private:
  std::mutex mutex_;  // guards the members below
  bool open_ = false;
  std::vector<Entry> entries_;
};

}  // namespace warpcalc
