#include <gmock/gmock.h>

#include "gpu/device/device_pool.h"
#include "gpu/device/pinned_pool.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

using PoolTest = DeviceTest;
INSTANTIATE_ON_DEVICES(PoolTest, "cpu", "fake", "cuda");

TEST_P(PoolTest, DevicePoolKeepsItsBudgetAndAlignsOddSizes) {
  const std::unique_ptr<Device> device = NewDevice();
  const std::unique_ptr<DevicePool> pool = DevicePool::Create(*device, 1000).value();
  {
    const Lease<DevicePool> first = pool->Acquire(333).value();
    const Lease<DevicePool> second = pool->Acquire(667).value();
    EXPECT_EQ(reinterpret_cast<uintptr_t>(second.data()) % kAlignment, 0U);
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
  const std::byte* const address = first.data();
  first = {};
  EXPECT_EQ(pool->in_use(), 1U);
  EXPECT_EQ(pool->Acquire(5).value().data(), address);
}

}  // namespace
}  // namespace warpcalc::testing
