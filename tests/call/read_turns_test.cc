#include "server/call/read_turns.h"

#include <gtest/gtest.h>

#include <array>
#include <latch>

namespace warpcalc::testing {
namespace {

using server::ReadTurns;

constexpr int kCalls = ReadTurns::kSharedTurns + 8;

TEST(ReadTurns, AHeavyClientWaitsInOrderAndALightOneDoesNot) {
  ReadTurns turns(/*turn_seconds=*/1e6);
  std::array<bool, kCalls> reading{};
  for (bool& each : reading) turns.Take(1, &each, [&each] { each = true; });
  EXPECT_EQ(std::ranges::count(reading, true), ReadTurns::kSharedTurns);

  std::array<bool, ReadTurns::kOwnTurns + 1> light{};
  for (bool& each : light) turns.Take(2, &each, [&each] { each = true; });
  EXPECT_EQ(std::ranges::count(light, true), ReadTurns::kOwnTurns);
  for (bool& each : light) turns.Leave(&each);

  turns.Leave(&reading[ReadTurns::kSharedTurns]);  // it gives up waiting
  turns.Leave(reading.data());
  EXPECT_FALSE(reading[ReadTurns::kSharedTurns]);
  EXPECT_TRUE(reading[ReadTurns::kSharedTurns + 1]);
  EXPECT_FALSE(reading[ReadTurns::kSharedTurns + 2]);
}

TEST(ReadTurns, IdleCallsDoNotKeepTheirTurns) {
  std::latch all_read(kCalls);
  ReadTurns turns(/*turn_seconds=*/0.01);
  std::array<char, kCalls> calls{};
  for (const char& call : calls) turns.Take(1, &call, [&] { all_read.count_down(); });
  all_read.wait();
  EXPECT_TRUE(all_read.try_wait());
}

}  // namespace
}  // namespace warpcalc::testing
