#include "gpu/engine/busy_time.h"

#include <algorithm>

namespace warpcalc {
namespace {

// A late interval can overlap only the few that ended while it ran.
constexpr size_t kRemembered = 256;

}  // namespace

double BusyTime::Add(double start, double end) {
  double added = end - start;
  std::pair<double, double> joined(start, end);
  const auto first =
      std::ranges::lower_bound(recent_, start, {}, &std::pair<double, double>::second);
  auto last = first;
  for (; last != recent_.end() && last->first <= end; ++last) {
    added -= std::min(end, last->second) - std::max(start, last->first);
    joined = {std::min(joined.first, last->first), std::max(joined.second, last->second)};
  }
  recent_.insert(recent_.erase(first, last), joined);
  if (recent_.size() > kRemembered) recent_.erase(recent_.begin());
  added = std::max(added, 0.0);
  total_ += added;
  return added;
}

}  // namespace warpcalc
