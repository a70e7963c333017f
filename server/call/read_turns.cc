#include "server/call/read_turns.h"

#include <algorithm>
#include <utility>

#include "gpu/core/clock.h"

namespace warpcalc::server {

ReadTurns::ReadTurns(double turn_seconds)
    : turn_seconds_(turn_seconds),
      timer_([this](const std::stop_token& stop) { GrantAsTurnsLapse(stop); }) {}

void ReadTurns::Take(ClientId client, const void* call, std::function<void()> read) {
  std::unique_lock lock(mutex_);
  waiting_.push_back({client, call, Now(), std::move(read)});
  Grant(std::move(lock));
}

void ReadTurns::Leave(const void* call) {
  std::unique_lock lock(mutex_);
  const auto is_own = [&](const Turn& turn) { return turn.call == call; };
  if (std::erase_if(taken_, is_own) == 0) waiting_.remove_if(is_own);
  Grant(std::move(lock));
}

void ReadTurns::Grant(std::unique_lock<std::mutex> lock) {
  const double now = Now();
  while (!taken_.empty() && taken_.front().since + turn_seconds_ <= now) taken_.pop_front();
  std::vector<std::function<void()>> reads;
  waiting_.remove_if([&](Turn& turn) {
    if (std::ssize(taken_) < kSharedTurns ||
        std::ranges::count(taken_, turn.client, &Turn::client) < kOwnTurns) {
      taken_.push_back({turn.client, turn.call, now});
    } else if (now < turn.since + 10 * turn_seconds_) {
      return false;
    }
    reads.push_back(std::move(turn.read));
    return true;
  });
  if (!waiting_.empty()) wake_.notify_one();
  lock.unlock();
  for (const auto& read : reads) read();
}

void ReadTurns::GrantAsTurnsLapse(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, stop, [&] { return !waiting_.empty(); });
    wake_.wait_for(lock, stop, std::chrono::duration<double>(turn_seconds_ / 4),
                   [] { return false; });
    Grant(std::move(lock));
  }
}

}  // namespace warpcalc::server
