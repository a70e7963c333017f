#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>

namespace warpcalc::client {

// What a stream's caller remembers of each chunk until all its rows are answered. One thread sends
// while another takes the replies, in order.
template <class Memo>
class InFlight {
 public:
  void Sent(Memo memo, uint64_t rows) {
    const std::scoped_lock lock(mutex_);
    if (rows > 0) chunks_.push_back({std::move(memo), rows});
  }

  // That of the chunk which the next reply answers, or null. It lasts until Answered.
  const Memo* oldest() const {
    const std::scoped_lock lock(mutex_);
    return chunks_.empty() ? nullptr : &chunks_.front().first;
  }
  // How many of its rows have been answered.
  uint64_t answered() const { return answered_; }

  void Answered(uint64_t rows) {
    const std::scoped_lock lock(mutex_);
    answered_ += rows;
    if (chunks_.empty() || answered_ < chunks_.front().second) return;
    chunks_.pop_front();
    answered_ = 0;
  }

 private:
  mutable std::mutex mutex_;  // guards chunks_
  std::deque<std::pair<Memo, uint64_t>> chunks_;
  uint64_t answered_ = 0;
};

}  // namespace warpcalc::client
