#pragma once

#include <cstdint>
#include <functional>

namespace warpcalc::testing {

// The `Lanes` of gpu/bigint/warp/limbs.h without a card. Each lane is a coroutine that runs until
// it needs a value from the others.
struct SimulatedLanes {
  int size;
  int rank;
  int lane;  // in the warp
  double* boards;

  uint32_t Read(uint32_t value, int from) const;
  uint32_t Vote(bool yes) const;
  bool AnyInWarp(bool yes) const;
  template <int kEach>
  double* Board() const {
    static_assert(kEach <= kMostOnBoard);
    return boards + (lane - rank) * kEach;
  }
  void Sync() const { AnyInWarp(false); }

  static constexpr int kMostOnBoard = 20;
};

// Runs `body` on each of `lanes` lanes, in groups of `group_size`. Fails the test if they do not
// all make the same number of calls. Not reentrant.
void SimulateWarp(int lanes, int group_size,
                  const std::function<void(const SimulatedLanes&)>& body);

}  // namespace warpcalc::testing
