#include "tests/support/simulated_warp.h"

#include <gtest/gtest.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

namespace warpcalc::testing {
namespace {

constexpr size_t kStackBytes = size_t{128} << 10;

struct Lane {
  ucontext_t context{};
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(kStackBytes);
  uint64_t exchanges = 0;
};

struct Warp {
  const std::function<void(const SimulatedLanes&)>* body = nullptr;
  int group_size = 1;
  std::vector<Lane> lanes;
  ucontext_t caller{};
  // Two sets, because the first lane offers its next value before the last has read this one.
  std::array<std::array<uint32_t, 32>, 2> offered{};
  std::array<double, size_t{32} * SimulatedLanes::kMostOnBoard + 1> boards{};  // with a spare
};

Warp* warp = nullptr;

// Lanes take turns in order, so by the time this one resumes all have offered a value.
std::span<const uint32_t> Exchange(int lane, uint32_t value) {
  auto& offered = warp->offered[warp->lanes[lane].exchanges++ % 2];
  offered[lane] = value;
  const size_t count = warp->lanes.size();
  if (count > 1) swapcontext(&warp->lanes[lane].context, &warp->lanes[(lane + 1) % count].context);
  return std::span(offered).first(count);
}

void RunLane(int lane) {
  (*warp->body)({warp->group_size, lane % warp->group_size, lane, warp->boards.data()});
}

}  // namespace

uint32_t SimulatedLanes::Read(uint32_t value, int from) const {
  return Exchange(lane, value)[lane - rank + (from & (size - 1))];
}

uint32_t SimulatedLanes::Vote(bool yes) const {
  const std::span<const uint32_t> votes = Exchange(lane, yes ? 1 : 0);
  uint32_t bits = 0;
  for (int i = 0; i < size; ++i) bits |= votes[lane - rank + i] << i;
  return bits;
}

bool SimulatedLanes::AnyInWarp(bool yes) const {
  return std::ranges::count(Exchange(lane, yes ? 1 : 0), 1U) > 0;
}

void SimulateWarp(int lanes, int group_size,
                  const std::function<void(const SimulatedLanes&)>& body) {
  Warp state{.body = &body, .group_size = group_size, .lanes = std::vector<Lane>(lanes)};
  warp = &state;
  for (int i = 0; i < lanes; ++i) {
    ucontext_t& context = state.lanes[i].context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = state.lanes[i].stack.get(), .ss_size = kStackBytes};
    context.uc_link = i + 1 < lanes ? &state.lanes[i + 1].context : &state.caller;
    makecontext(&context, reinterpret_cast<void (*)()>(RunLane), 1, i);
  }
  swapcontext(&state.caller, &state.lanes[0].context);
  warp = nullptr;
  for (const Lane& lane : state.lanes)
    EXPECT_EQ(lane.exchanges, state.lanes[0].exchanges) << "the lanes diverged";
}

}  // namespace warpcalc::testing
