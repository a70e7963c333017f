#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>

namespace warpcalc::cli {

// What a command remembers of each request until all its rows are answered. One thread sends while
// another takes the replies, in order.
template <class Memo>
class InFlight {
 public:
  void Sent(Memo memo, uint64_t rows) {
    const std::scoped_lock lock(mutex_);
    if (rows > 0) requests_.push_back({std::move(memo), rows});
  }

  // That of the request which the next reply answers, or null. It lasts until Answered.
  const Memo* oldest() const {
    const std::scoped_lock lock(mutex_);
    return requests_.empty() ? nullptr : &requests_.front().first;
  }
  // How many of its rows have been answered.
  uint64_t answered() const { return answered_; }

  void Answered(uint64_t rows) {
    const std::scoped_lock lock(mutex_);
    answered_ += rows;
    if (requests_.empty() || answered_ < requests_.front().second) return;
    requests_.pop_front();
    answered_ = 0;
  }

 private:
  mutable std::mutex mutex_;  // guards requests_
  std::deque<std::pair<Memo, uint64_t>> requests_;
  uint64_t answered_ = 0;
};

}  // namespace warpcalc::cli
