#pragma once

#include <chrono>

namespace warpcalc {

// Seconds on the host's monotonic clock. Deadlines and device timelines all use this scale.
inline double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace warpcalc
