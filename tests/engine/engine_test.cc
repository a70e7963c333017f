// The real workers on the fake device.
#include <deque>

#include "gpu/core/error.h"
#include "tests/support/counting_job.h"
#include "tests/support/fake_device.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

constexpr SchedulerOptions kOneWorker{
    .workers = 1, .device_bytes = kMiB, .staging_bytes = 64 * kKiB};

void ExpectPoolsEmpty(Rig& rig) {
  EXPECT_EQ(rig.engine().stats().device_bytes_in_use, 0U);
  EXPECT_EQ(rig.engine().stats().pinned_bytes_in_use, 0U);
}

TEST(Engine, RunsManyKindsOfJobAtOnceWhileOthersAreCancelled) {
  Rig rig(std::make_unique<FakeDevice>(),
          {.workers = 4, .device_bytes = 256 * kKiB, .staging_bytes = 8 * kKiB});
  std::deque<CountingJob> jobs;
  std::vector<std::future<Outcome>> outcomes;
  for (uint32_t i = 0; i < 300; ++i) {
    jobs.emplace_back(CountingJob::Options{.units = 1 + i * i % 97,
                                           .unit_seconds = 1e-4,
                                           .rounds = i % 3 == 0 ? 1 + i % 50 : 1,
                                           .ordered = i % 5 == 0});
    TaskId id = 0;
    outcomes.push_back(rig.Submit({&jobs.back()}, &id));
    if (i % 7 == 3) rig.engine().Cancel(id - 2);
  }
  for (size_t i = 0; i < jobs.size(); ++i) {
    const absl::Status status = outcomes[i].get().status;
    EXPECT_TRUE(status.ok() ? jobs[i].IsRight() : absl::IsCancelled(status) && i % 7 == 1)
        << i << ": " << status;
  }
  ExpectPoolsEmpty(rig);
}

TEST(Engine, CancellingAQueuedJobEndsItWithoutAWorker) {
  Rig rig(std::make_unique<FakeDevice>(), kOneWorker);
  CountingJob plug({});
  CountingJob queued({});
  rig.Hold();
  std::future<Outcome> plugged = rig.Submit({&plug});
  rig.WaitUntilHeld();
  TaskId id = 0;
  std::future<Outcome> outcome = rig.Submit({&queued}, &id);
  rig.engine().Cancel(id);
  EXPECT_TRUE(absl::IsCancelled(outcome.get().status));
  rig.Release();
  ASSERT_OK(plugged.get().status);
}

TEST(Engine, CancellationStopsALongJobAfterOneStep) {
  Rig rig(std::make_unique<FakeDevice>(), kOneWorker);
  CountingJob job({.units = 5, .unit_seconds = 1e-3, .rounds = 10'000});
  TaskId id = 0;
  rig.Hold();
  std::future<Outcome> outcome = rig.Submit({&job}, &id);
  rig.WaitUntilHeld();
  EXPECT_GT(rig.engine().stats().device_bytes_in_use, 0U);
  rig.engine().Cancel(id);
  EXPECT_TRUE(absl::IsCancelled(outcome.get().status));
  EXPECT_EQ(rig.steps().size(), 1U);
  ExpectPoolsEmpty(rig);
}

TEST(Engine, ShuttingDownEndsWhatIsQueued) {
  CountingJob job({.units = 1000, .unit_seconds = 1, .rounds = 3, .ordered = true});
  std::future<Outcome> outcome;
  {
    Rig rig(std::make_unique<FakeDevice>(), kOneWorker);
    outcome = rig.Submit({&job});
  }
  const absl::Status status = outcome.get().status;
  EXPECT_TRUE(status.ok() ? job.IsRight() : absl::IsUnavailable(status)) << status;
}

// Returns whether the failure was reached.
bool RunFailingAt(int64_t call, const absl::Status& failure) {
  auto owned = std::make_unique<FakeDevice>();
  FakeDevice& device = *owned;
  Rig rig(std::move(owned), kOneWorker);
  device.FailAfter(call, failure);
  CountingJob job({.units = 2, .unit_seconds = 1e-2, .rounds = 3});
  const absl::Status status = rig.Submit({&job}).get().status;
  ExpectPoolsEmpty(rig);
  if (device.calls() <= call) {
    EXPECT_TRUE(status.ok() && job.IsRight());
    return false;
  }
  EXPECT_EQ(status.code(), absl::IsInternal(failure) ? absl::StatusCode::kInternal
                                                     : absl::StatusCode::kUnavailable);
  EXPECT_EQ(rig.devices_lost(), IsDeviceLost(failure) ? 1 : 0);

  CountingJob next({});
  const absl::Status after = rig.Submit({&next}).get().status;
  EXPECT_TRUE(IsDeviceLost(failure) ? absl::IsUnavailable(after) : after.ok() && next.IsRight())
      << after;
  return true;
}

TEST(Engine, SurvivesAFailureAtEveryDeviceCallUnlessTheDeviceIsLost) {
  for (const absl::Status& failure :
       {absl::InternalError("launch"), absl::ResourceExhaustedError("memory"), DeviceLost("719")}) {
    int64_t call = 0;
    while (RunFailingAt(call, failure) && !HasFailure()) ++call;
    EXPECT_GT(call, 40) << failure;
  }
}

}  // namespace
}  // namespace warpcalc::testing
