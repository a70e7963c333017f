#include "server/call/strand.h"

#include <utility>

#include "gpu/core/clock.h"

namespace warpcalc::server {
namespace {

// After this long on a pool thread, a call lets the others that are waiting go first.
constexpr double kMostSecondsOnThread = 5e-3;

}  // namespace

void Strand::Post(std::function<void()> event) {
  {
    const std::scoped_lock lock(mutex_);
    events_.push_back(std::move(event));
    if (std::exchange(draining_, true)) return;
  }
  Drain();
}

void Strand::Drain() {
  const std::shared_ptr<Strand> self = shared_from_this();  // finishing may drop every other owner
  const double start = Now();
  times_.Enter(CallTimes::kOnHost);
  while (true) {
    if (venue_ != Venue::kAnyThread && !has_finished() &&
        (!host_pool_.IsOnPoolThread() || Now() - start > kMostSecondsOnThread)) {
      host_pool_.Post([self] {
        self->ApplyEvents(/*or_leave=*/false);
        self->Drain();
      });
      return;
    }
    if (Advance()) continue;
    times_.Enter(Awaited());
    if (!ApplyEvents(/*or_leave=*/true)) return;
    times_.Enter(CallTimes::kOnHost);
  }
}

bool Strand::ApplyEvents(bool or_leave) {
  std::vector<std::function<void()>> events;
  {
    const std::scoped_lock lock(mutex_);
    events.swap(events_);
    draining_ = !events.empty() || !or_leave;
  }
  for (const auto& event : events) event();
  return !events.empty();
}

}  // namespace warpcalc::server
