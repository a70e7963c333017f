#include "client/cpp/operation.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>

namespace warpcalc::client {
namespace {

constexpr double kFirstPauseSeconds = 0.05;
constexpr double kLongestPauseSeconds = 2;
constexpr double kSecondsToFirstContact = 2;

Clock::time_point After(double seconds) {
  constexpr double kAsGoodAsNever = 1e9;
  if (!(seconds < kAsGoodAsNever)) return Clock::time_point::max();
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(
                            std::chrono::duration<double>(std::max(seconds, 0.0)));
}

// So that clients which were refused together do not return together.
double Jitter() {
  thread_local std::minstd_rand random(std::random_device{}());
  return std::uniform_real_distribution(1.0, 1.5)(random);
}

}  // namespace

Operation::Operation(Servers& servers, std::optional<double> timeout_seconds,
                     const std::stop_token& stop)
    : servers_(servers),
      deadline_(timeout_seconds ? After(*timeout_seconds) : Clock::time_point::max()),
      on_stop_(stop, [this] { Stop(); }) {}

absl::Status Operation::Retry(size_t lane, const Attempt& attempt) const {
  if (!servers_.status().ok()) return servers_.status();
  const size_t count = servers_.count();
  const double patience = servers_.options().retry_seconds;
  double pause = kFirstPauseSeconds;
  double asked = 0;  // the longest delay that a server wanted in this round
  std::optional<Clock::time_point> lost_since;
  for (size_t tries = 1;; ++tries) {
    const Clock::time_point start = Clock::now();
    bool progressed = false;
    const size_t next = lane / count * count + (lane + tries - 1) % count;
    absl::Status status = attempt({next, deadline_, stop_.get_token()}, progressed);
    if (!absl::IsUnavailable(status) || !(patience > 0)) return status;

    const double delay = 1e-3 * static_cast<double>(DetailOf(status).retry_delay_ms());
    asked = std::max(asked, delay);
    if (progressed) pause = kFirstPauseSeconds;
    if (progressed || delay > 0) lost_since.reset();
    if (!lost_since) lost_since = servers_.was_reached() ? Clock::now() : start;
    const Clock::time_point since = *lost_since;
    if (delay > 0) lost_since.reset();  // the next try may run for long before its server is lost
    if (tries % count != 0) continue;

    const double limit =
        servers_.was_reached() ? patience : std::min(patience, kSecondsToFirstContact);
    const double left = limit - std::chrono::duration<double>(Clock::now() - since).count();
    if (left <= 0) return status;
    const double seconds = std::max(std::min(pause, left), std::exchange(asked, 0)) * Jitter();
    if (absl::Status waited = Wait(seconds, status); !waited.ok()) return waited;
    pause = std::min(2 * pause, kLongestPauseSeconds);
  }
}

absl::Status Operation::Wait(double seconds, const absl::Status& cause) const {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  if (never.wait_until(lock, stop_.get_token(), std::min(After(seconds), deadline_),
                       [&] { return is_stopped(); }))
    return absl::CancelledError("the operation was stopped");
  if (Clock::now() < deadline_) return absl::OkStatus();
  return absl::DeadlineExceededError("the deadline passed; the last try said: " +
                                     std::string(cause.message()));
}

}  // namespace warpcalc::client
