#include "client/cpp/operation.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "client/cpp/failure.h"
#include "client/cpp/patience.h"

namespace warpcalc::client {
namespace {

Clock::time_point After(double seconds) {
  constexpr double kAsGoodAsNever = 1e9;
  if (!(seconds < kAsGoodAsNever)) return Clock::time_point::max();
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(
                            std::chrono::duration<double>(std::max(seconds, 0.0)));
}

}  // namespace

Operation::Operation(const Client& client)
    : servers_(*client.servers_),
      deadline_(client.timeout_seconds_ ? After(*client.timeout_seconds_)
                                        : Clock::time_point::max()),
      on_stop_(client.stop_, [this] { Stop(); }) {}

absl::Status Operation::Retry(size_t lane, const Attempt& attempt) const {
  if (!servers_.status().ok()) return servers_.status();
  const size_t count = servers_.count();
  const double retry_seconds = servers_.options().retry_seconds;
  Patience patience(count, retry_seconds);
  for (size_t tries = 0;; ++tries) {
    bool progressed = false;
    const size_t next = lane / count * count + (lane + tries) % count;
    const Clock::time_point start = Clock::now();
    absl::Status status = attempt({next, deadline_, stop_.get_token()}, progressed);
    if (CauseOf(status) == Cause::kFinal || !(retry_seconds > 0)) return status;

    if (progressed) patience.Renew();
    const std::chrono::duration<double> ran = Clock::now() - start;
    const absl::StatusOr<double> pause =
        patience.PauseAfter(status, ran.count(), servers_.was_reached());
    if (!pause.ok()) return pause.status();
    if (absl::Status waited = Wait(*pause, status); !waited.ok()) return waited;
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
  return Restate(cause, absl::StatusCode::kDeadlineExceeded,
                 "the deadline passed; the last try said: ");
}

}  // namespace warpcalc::client
