// The engine's small parts, each alone.
#include <gmock/gmock.h>

#include "gpu/core/error.h"
#include "gpu/device/pinned_pool.h"
#include "gpu/engine/admission.h"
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

TEST(Admission, TellsBusyFromNeverFits) {
  Admission admission("places", 2, 800);
  const absl::Status never = admission.Admit(1, 701).status();
  EXPECT_TRUE(absl::IsResourceExhausted(never));
  EXPECT_EQ(DetailOf(never).needed, 701U);
  EXPECT_EQ(DetailOf(never).limit, 700U);

  auto first = admission.Admit(1, 600);
  const absl::Status no_bytes = admission.Admit(1, 101).status();
  EXPECT_TRUE(absl::IsUnavailable(no_bytes));
  EXPECT_EQ(DetailOf(no_bytes).field, "host_memory");
  EXPECT_GT(DetailOf(no_bytes).retry_delay_ms, 0U);
  const auto second = admission.Admit(1, 100);
  ASSERT_OK(second.status());
  EXPECT_EQ(DetailOf(admission.Admit(1, 0).status()).field, "places");
  EXPECT_TRUE(absl::IsUnavailable(admission.Extend(*first, 1)));
  first->reset();
  ASSERT_OK(admission.Admit(1, 600).status());
}

TEST(Admission, HeavyClientsLeaveRoomForLightOnes) {
  for (const uint64_t bytes : {0, 200}) {
    Admission admission("places", 64, 6400);
    std::vector<Admission::Ticket> held;
    for (auto next = admission.Admit(1, bytes); next.ok();
         next = admission.Admit(1 + held.size() % 2, bytes))
      held.push_back(*std::move(next));
    EXPECT_EQ(held.size(), bytes == 0 ? 56U : 28U);
    ASSERT_OK(admission.Admit(3, 200).status());
  }
}

TEST(Admission, AClientThatHoldsHalfGetsOnlySmallMessagesIn) {
  Admission admission("places", 64, 64 * kMiB);
  const Admission::Ticket unread = admission.Charge(1, 33 * kMiB);
  EXPECT_TRUE(absl::IsUnavailable(admission.Reserve(1, kMiB).status()));
  EXPECT_TRUE(absl::IsUnavailable(admission.Admit(1, kMiB).status()));
  ASSERT_OK(admission.Reserve(1, kKiB).status());
  // What the call itself holds cannot make it wait for ever.
  ASSERT_OK(admission.Reserve(1, kMiB, 33 * kMiB).status());
  EXPECT_TRUE(absl::IsResourceExhausted(admission.Reserve(1, 24 * kMiB, 33 * kMiB).status()));
  ASSERT_OK(admission.Reserve(2, 20 * kMiB).status());
}

using PoolTest = DeviceTest;
INSTANTIATE_ON_DEVICES(PoolTest, "cpu", "fake", "cuda");

TEST_P(PoolTest, DevicePoolKeepsItsBudgetAndAlignsOddSizes) {
  const std::unique_ptr<Device> device = NewDevice();
  const std::unique_ptr<DevicePool> pool = DevicePool::Create(*device, 1000).value();
  {
    const Lease<DevicePool> first = pool->Acquire(333).value();
    const Lease<DevicePool> second = pool->Acquire(667).value();
    EXPECT_EQ(reinterpret_cast<uintptr_t>(second.get()) % kAlignment, 0U);
    EXPECT_EQ(pool->in_use(), 1000U);
    EXPECT_GE(device->memory().reserved, 1000U);
    EXPECT_TRUE(absl::IsResourceExhausted(pool->Acquire(1).status()));
    EXPECT_TRUE(absl::IsResourceExhausted(pool->Acquire(kTooLarge).status()));
  }
  EXPECT_EQ(pool->in_use(), 0U);
}

TEST_P(PoolTest, PinnedPoolReusesItsBlocks) {
  const std::unique_ptr<Device> device = NewDevice();
  const std::unique_ptr<PinnedPool> pool = PinnedPool::Create(*device, 1024, 2).value();
  EXPECT_FALSE(pool->Acquire(1025).ok());
  Lease<PinnedPool> first = pool->Acquire(1024).value();
  const Lease<PinnedPool> second = pool->Acquire(1).value();
  EXPECT_FALSE(pool->Acquire(1).ok());
  const std::byte* const address = first.get();
  first.reset();
  EXPECT_EQ(pool->in_use(), 1U);
  EXPECT_EQ(pool->Acquire(5).value().get(), address);
}

}  // namespace
}  // namespace warpcalc::testing
