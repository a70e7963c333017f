#include "server/memory/memory_guard.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "gpu/core/clock.h"
#include "gpu/core/error.h"
#include "gpu/core/sizes.h"

namespace warpcalc::server {
namespace {

// The next look comes before messages at this speed could reach the threshold.
constexpr double kMostBytesPerSecond = 8e9;
// What can arrive while calls are being shed: up to 260 MiB was seen on 16 overloaded cores.
constexpr uint64_t kLeastSlackBytes = 512 * kMiB;
constexpr double kLeastPauseSeconds = 2e-3;
constexpr double kQuietSeconds = 1;
constexpr double kWarySeconds = 0.8;
// A small message has arrived by then.
constexpr double kLeastAgeSeconds = 4e-3;

absl::Status NoRoom(const std::string& cause) {
  return WithDetail(absl::UnavailableError("host_memory: " + cause),
                    {.field = "host_memory", .retry_delay_ms = 100});
}

}  // namespace

absl::Status TooManyMessages() { return NoRoom("too many messages are arriving"); }
absl::Status StalledWithoutRoom() { return NoRoom("the call stalled while others had no room"); }

MemoryGuard::MemoryGuard(uint64_t budget, Probe probe)
    : threshold_(budget - std::clamp(kLeastSlackBytes, budget / 4, budget / 2)),
      probe_(std::move(probe)),
      watcher_([this, idle = probe_.resident_bytes()](const std::stop_token& stop) {
        Watch(stop, idle);
      }) {}

bool MemoryGuard::HasRoomFor(ClientId client) {
  if (Now() > last_shed_ + kWarySeconds) return true;
  const std::scoped_lock lock(mutex_);
  return std::cmp_less(std::ranges::count_if(calls_,
                                             [&](const auto& call) {
                                               return call->client() == client &&
                                                      std::isfinite(call->receiving_since());
                                             }),
                       most_receiving_);
}

MemoryGuard::Entry MemoryGuard::Add(std::shared_ptr<OpenCall> call) {
  const std::scoped_lock lock(mutex_);
  added_ = true;
  if (std::exchange(parked_, false)) wake_.notify_one();
  return calls_.insert(calls_.end(), std::move(call));
}

void MemoryGuard::Remove(Entry entry) {
  std::list<std::shared_ptr<OpenCall>> removed;  // destroyed outside the lock
  const std::scoped_lock lock(mutex_);
  removed.splice(removed.end(), calls_, entry);
}

std::vector<std::shared_ptr<OpenCall>> MemoryGuard::OpenCalls() {
  const std::scoped_lock lock(mutex_);
  return {calls_.begin(), calls_.end()};
}

void MemoryGuard::Watch(const std::stop_token& stop, uint64_t idle_bytes) {
  uint64_t limit = idle_bytes + threshold_;
  double last_busy = Now();
  double last_drop = 0;
  uint64_t refusals = 0;
  while (!stop.stop_requested()) {
    if (Now() > last_drop + kQuietSeconds) {
      last_drop = Now();
      if (const uint64_t now = probe_.refusals(); std::exchange(refusals, now) != now)
        DropStalled();
    }
    uint64_t resident = probe_.resident_bytes();
    if (resident > limit) {
      probe_.release_freed();
      resident = probe_.resident_bytes();
    }
    if (resident > limit) ShedSome();
    const double room = static_cast<double>(limit) - static_cast<double>(resident);
    const std::chrono::duration<double> pause(
        std::clamp(room / kMostBytesPerSecond, kLeastPauseSeconds, kQuietSeconds));

    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, stop, pause, [] { return false; });
    if (std::exchange(added_, false) || !calls_.empty()) last_busy = Now();
    if (Now() < last_busy + kQuietSeconds) continue;
    // Idle memory grows a little as kernels are loaded and threads started.
    lock.unlock();
    probe_.release_freed();
    resident = probe_.resident_bytes();
    lock.lock();
    if (added_) continue;
    limit = resident + threshold_;
    parked_ = true;
    wake_.wait(lock, stop, [&] { return !parked_; });
  }
}

void MemoryGuard::DropStalled() {
  for (const std::shared_ptr<OpenCall>& call : OpenCalls()) call->DropIfStalled();
}

void MemoryGuard::ShedSome() {
  struct Receiver {
    std::shared_ptr<OpenCall> call;
    double since = 0;
    size_t rank = 0;  // among its client's, from the oldest
  };
  std::vector<Receiver> receivers;
  std::unique_lock lock(mutex_);
  const double latest = Now() - kLeastAgeSeconds;
  for (const std::shared_ptr<OpenCall>& call : calls_) {
    if (const double since = call->receiving_since(); since < latest)
      receivers.push_back({call, since});
  }
  if (receivers.size() < 2) return;
  most_receiving_ = std::max<size_t>(receivers.size() / 2, 2);
  last_shed_ = Now();
  lock.unlock();

  std::ranges::sort(receivers, {}, &Receiver::since);
  std::map<ClientId, size_t> counts;
  for (Receiver& receiver : receivers) receiver.rank = counts[receiver.call->client()]++;
  std::ranges::stable_sort(receivers, {}, &Receiver::rank);
  // The older half has most to lose, and a lone one always goes on.
  for (size_t i = (receivers.size() + 1) / 2; i < receivers.size(); ++i) receivers[i].call->Shed();
}

}  // namespace warpcalc::server
