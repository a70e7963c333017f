// How the engine counts bytes and seconds.
#include <gmock/gmock.h>

#include "gpu/engine/busy_time.h"
#include "gpu/engine/cost_model.h"
#include "tests/support/counting_job.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

TEST(Sizes, StickAtTooLargeInsteadOfWrapping) {
  EXPECT_EQ(AddSizes(kTooLarge - 1, 2), kTooLarge);
  EXPECT_EQ(MultiplySizes(uint64_t{1} << 32, uint64_t{1} << 32), kTooLarge);
  EXPECT_EQ(MultiplySizes(uint64_t{1} << 31, uint64_t{1} << 32), uint64_t{1} << 63);
  EXPECT_EQ(RoundUp(kTooLarge - 3, 128), kTooLarge);
  EXPECT_EQ(DivideRoundingUp(kTooLarge, 2), uint64_t{1} << 63);
  EXPECT_EQ(DeviceBytes({.units = kTooLarge, .input = {8, 8}, .output = {8, 8}}, kTooLarge / 4),
            kTooLarge);
}

TEST(Layout, FitsExactlyAsManyUnitsAsTheLimitsAllow) {
  const JobShape shape{.units = kTooLarge, .input = {0, 3}, .output = {0, 5}, .scratch = {1, 0}};
  // A table and a scratch of 128 bytes each, 384 of input and 640 of output.
  EXPECT_EQ(Layout().UnitsThatFit(shape, 1280, kMiB), 128U);
  EXPECT_EQ(Layout().UnitsThatFit(shape, 1279, kMiB), 102U);
  EXPECT_EQ(Layout().UnitsThatFit(shape, kMiB, 256), 42U);
  EXPECT_EQ(Layout().UnitsThatFit(shape, 511, kMiB), 0U);
}

TEST(BusyTime, CountsOverlapsOnce) {
  BusyTime busy;
  EXPECT_EQ(busy.Add(2, 3), 1);
  EXPECT_EQ(busy.Add(5, 6), 1);
  EXPECT_EQ(busy.Add(1, 7), 4);
  EXPECT_EQ(busy.Add(3, 4), 0);
  EXPECT_EQ(busy.Add(6, 9), 2);
  EXPECT_EQ(busy.total(), 8);
}

TEST(CostModel, LearnsASlowerRateAndCapsAFasterOne) {
  const JobShape shape = CountingJob({.unit_seconds = 1e-3}).Shape(DeviceKind::kCpu);
  CostModel costs(DeviceInfo{});
  EXPECT_DOUBLE_EQ(costs.UnitSeconds(shape), 1e-3);
  for (int i = 0; i < 100; ++i) costs.Learn(shape, 1e-3, 30e-3);
  EXPECT_NEAR(costs.UnitSeconds(shape), 30e-3, 1e-4);
  for (int i = 0; i < 200; ++i) costs.Learn(shape, 1e-3, 0);
  EXPECT_DOUBLE_EQ(costs.UnitSeconds(shape), 0.25e-3);
}

}  // namespace
}  // namespace warpcalc::testing
