// The real workers on the fake device.
#include <ctime>
#include <deque>
#include <latch>

#include "gpu/core/error.h"
#include "tests/support/counting_job.h"
#include "tests/support/fake_device.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

constexpr SchedulerOptions kOneWorker{
    .workers = 1, .device_bytes = kMiB, .staging_bytes = 64 * kKiB};

constexpr CountingJob::Options kTiny{.units = 3, .unit_seconds = 1e-9, .direct = true};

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

TEST(Engine, AChainHasOneBufferAndOnlyItsEndsCrossTheBus) {
  for (const double unit_seconds : {1e-10, 1e-5}) {
    auto owned = std::make_unique<FakeDevice>();
    const FakeDevice& device = *owned;
    Rig rig(std::move(owned), kOneWorker);
    CountingChain chain({.links = 9, .units = 800, .unit_seconds = unit_seconds});
    EXPECT_GT(rig.Run(chain.jobs()).peak_device_bytes, sizeof(uint64_t) * 2 * 800);
    EXPECT_TRUE(chain.IsRight());
    EXPECT_EQ(device.allocations(), 1);
    ExpectPoolsEmpty(rig);
    uint64_t copied = 0;
    for (const StepReport& step : rig.steps())
      copied += step.uploaded_bytes - kAlignment + step.downloaded_bytes;  // less the piece table
    EXPECT_LT(copied, sizeof(uint64_t) * 3 * 800);
  }
}

// The largest take most of the resident share, and the lone links could share their launches.
TEST(Engine, RunsChainsSideBySideWhileOthersAreCancelled) {
  Rig rig(std::make_unique<FakeDevice>(),
          {.workers = 4, .device_bytes = 64 * kKiB, .staging_bytes = 2 * kKiB});
  std::deque<CountingChain> chains;
  std::vector<std::future<Outcome>> outcomes;
  for (uint32_t i = 0; i < 200; ++i) {
    chains.emplace_back(CountingChain::Options{.links = 1 + i % 5,
                                               .units = i % 4 == 0 ? 1700 : 1 + i * i % 97,
                                               .unit_seconds = 2e-5,
                                               .rounds = i % 3 == 0 ? 3U : 1U});
    TaskId id = 0;
    outcomes.push_back(rig.Submit(chains.back().jobs(), &id));
    if (i % 7 == 3) rig.engine().Cancel(id - 2);
  }
  for (size_t i = 0; i < chains.size(); ++i) {
    const absl::Status status = outcomes[i].get().status;
    EXPECT_TRUE(status.ok() ? chains[i].IsRight() : absl::IsCancelled(status) && i % 7 == 1)
        << i << ": " << status;
  }
  ExpectPoolsEmpty(rig);
}

// With one round it is cancelled between two slices, and with more between two steps of one.
TEST(Engine, CancellingAChainHandsItsMemoryToTheNext) {
  for (const uint32_t rounds : {1, 5}) {
    const CountingChain::Options large{
        .unit_seconds = 2e-3, .rounds = rounds, .scratch_bytes = 400 * kKiB};
    CountingChain first(large);
    CountingChain second(large);
    Rig rig(std::make_unique<FakeDevice>(), kOneWorker);
    TaskId id = 0;
    rig.Hold();
    std::future<Outcome> cancelled = rig.Submit(first.jobs(), &id);
    rig.WaitUntilHeld();
    std::future<Outcome> waiting = rig.Submit(second.jobs());
    EXPECT_GT(rig.engine().stats().device_bytes_in_use, 400 * kKiB);
    rig.engine().Cancel(id);
    EXPECT_TRUE(absl::IsCancelled(cancelled.get().status));
    ExpectPoolsEmpty(rig);
    rig.Release();
    ASSERT_OK(waiting.get().status);
    EXPECT_TRUE(second.IsRight());
  }
}

int64_t LeasesFor(const CountingJob::Options& options) {
  auto owned = std::make_unique<FakeDevice>();
  const FakeDevice& device = *owned;
  Rig rig(std::move(owned), kOneWorker);
  const int64_t before = device.allocations();
  // The second finds the first's results in the staging block.
  for (int i = 0; i < 2; ++i) {
    CountingJob job(options);
    rig.Run({&job});
    EXPECT_TRUE(job.IsRight());
  }
  ExpectPoolsEmpty(rig);
  EXPECT_EQ(rig.steps().front().uploaded_bytes > 0, device.allocations() > before);
  return (device.allocations() - before) / 2;
}

TEST(Engine, OnlyASmallBriefDirectJobNeedsNoDeviceMemory) {
  EXPECT_EQ(LeasesFor(kTiny), 0);
  EXPECT_EQ(LeasesFor({.units = 3, .unit_seconds = 1e-9}), 1);
  EXPECT_EQ(LeasesFor({.units = 2000, .unit_seconds = 1e-9, .direct = true}), 1);
  EXPECT_EQ(LeasesFor({.unit_seconds = 1e-3, .direct = true}), 1);
  EXPECT_EQ(LeasesFor({.unit_seconds = 1e-9, .rounds = 2, .direct = true}), 1);
}

TEST(Engine, ALoneTinyJobRunsOnItsSubmittersThread) {
  Rig rig(std::make_unique<FakeDevice>(), kOneWorker);
  for (int i = 0; i < 100; ++i) {
    CountingJob job(kTiny);
    ASSERT_OK(rig.SubmitAtOnce({&job}).get().status);
    EXPECT_TRUE(job.IsRight());
    EXPECT_EQ(job.collected_on(), std::this_thread::get_id());
  }
}

void ExpectASubmitterRunsNothingBeside(const CountingJob::Options& unfinished) {
  CountingJob other(unfinished);
  CountingJob tiny(kTiny);
  Rig rig(std::make_unique<FakeDevice>(), kOneWorker);
  rig.Hold();
  std::future<Outcome> first = rig.Submit({&other});
  rig.WaitUntilHeld();
  // A submitter that ran a step would be held as well.
  auto second = std::async(std::launch::async, [&] { return rig.SubmitAtOnce({&tiny}); });
  EXPECT_EQ(second.wait_for(std::chrono::minutes(1)), std::future_status::ready);
  rig.Release();
  ASSERT_OK(first.get().status);
  ASSERT_OK(second.get().get().status);
  EXPECT_TRUE(other.IsRight() && tiny.IsRight());
}

TEST(Engine, ASubmitterRunsNothingWhileThereIsOtherWork) {
  ExpectASubmitterRunsNothingBeside({.units = 5, .unit_seconds = 1e-3, .rounds = 10});
  ExpectASubmitterRunsNothingBeside({.units = 20'000, .unit_seconds = 1e-13});  // three slices
}

// The spin outlasts the test, so a wake-up or a shutdown that it missed would hang.
TEST(Engine, ARunOfTinyJobsGoesToAWorkerThatHearsEverything) {
  Rig rig(std::make_unique<FakeDevice>(),
          {.workers = 2, .device_bytes = kMiB, .staging_bytes = 8 * kKiB, .spin_seconds = 1e6});
  for (int i = 0; i < 200; ++i) {
    CountingJob job(i % 10 == 9 ? CountingJob::Options{.unit_seconds = 1e-3, .rounds = 9} : kTiny);
    ASSERT_OK(rig.SubmitAtOnce({&job}).get().status);
    EXPECT_TRUE(job.IsRight());
    EXPECT_EQ(job.collected_on() == std::this_thread::get_id(), i == 0) << i;
  }
  // Nothing else in this process is using the processor.
  const std::clock_t enough = std::clock() + CLOCKS_PER_SEC / 10;
  for (int i = 0; i < 600 && std::clock() < enough; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_GE(std::clock(), enough);
}

void SubmitFromManyThreads(double spin_seconds) {
  Rig rig(std::make_unique<FakeDevice>(), {.workers = 2,
                                           .device_bytes = kMiB,
                                           .staging_bytes = 8 * kKiB,
                                           .spin_seconds = spin_seconds});
  std::vector<std::jthread> submitters(8);
  for (std::jthread& submitter : submitters) {
    submitter = std::jthread([&] {
      for (uint32_t i = 0; i < 500; ++i) {
        CountingJob job({.units = 1 + i % 9,
                         .unit_seconds = i % 50 == 0 ? 1e-4 : 1e-9,
                         .variant = i % 2,
                         .direct = i % 2 == 0});
        ASSERT_OK(rig.SubmitAtOnce({&job}).get().status);
        ASSERT_TRUE(job.IsRight());
      }
    });
  }
  submitters.clear();
  ExpectPoolsEmpty(rig);
}

TEST(Engine, MoreSubmittersThanWorkersShareTheStreams) {
  for (const double spin_seconds : {0.0, 2e-5, 1e-2}) SubmitFromManyThreads(spin_seconds);
}

// An empty job that holds the engine's lock, under which its shape is asked for.
struct LockHolder final : Job {
  JobShape Shape(DeviceKind /*device*/) const override {
    holds.count_down();
    released.wait();
    return {.units = 0};
  }
  void Stage(Range /*range*/, std::span<std::byte> /*input*/) const override {}
  void Collect(Range /*range*/, std::span<const std::byte> /*output*/) override {}

  mutable std::latch holds{1};
  std::latch released{1};
};

TEST(Engine, SmallCallsLeaveTheirTasksWithOneThatWaitsForTheLock) {
  LockHolder holder;
  CountingJob tiny(kTiny);
  CountingJob wide({.scratch_bytes = kMiB});
  Rig rig(std::make_unique<FakeDevice>(), kOneWorker);
  auto first = std::async(std::launch::async, [&] { return rig.SubmitAtOnce({&holder}).get(); });
  holder.holds.wait();
  std::future<Outcome> accepted = rig.SubmitAtOnce({&tiny});
  std::future<Outcome> refused = rig.SubmitAtOnce({&wide});
  holder.released.count_down();
  ASSERT_OK(first.get().status);
  ASSERT_OK(accepted.get().status);
  EXPECT_TRUE(tiny.IsRight());
  EXPECT_EQ(DetailOf(refused.get().status).field, "device_memory");
}

// Returns whether the failure was reached.
template <class Work>
bool RunFailingAt(int64_t call, const absl::Status& failure,
                  const typename Work::Options& options) {
  auto owned = std::make_unique<FakeDevice>();
  FakeDevice& device = *owned;
  // Outlives the workers' copies, since TSan cannot see the prebuilt Abseil count references.
  absl::Status status;
  Rig rig(std::move(owned), kOneWorker);
  device.FailAfter(call, failure);
  Work job(options);
  status = rig.SubmitAtOnce(job.jobs()).get().status;
  ExpectPoolsEmpty(rig);
  if (device.calls() <= call) {
    EXPECT_TRUE(status.ok() && job.IsRight());
    return false;
  }
  EXPECT_EQ(status.code(), absl::IsInternal(failure) ? absl::StatusCode::kInternal
                                                     : absl::StatusCode::kUnavailable);
  EXPECT_EQ(rig.devices_lost(), IsDeviceLost(failure) ? 1 : 0);
  EXPECT_EQ(DetailOf(status).device_lost, IsDeviceLost(failure));

  Work next(options);
  const absl::Status after = rig.Submit(next.jobs()).get().status;
  EXPECT_TRUE(IsDeviceLost(failure) ? absl::IsUnavailable(after) : after.ok() && next.IsRight())
      << after;
  EXPECT_FALSE(DetailOf(after).device_lost);
  return true;
}

template <class Work>
int64_t FailEachCall(const absl::Status& failure, const typename Work::Options& options) {
  int64_t call = 0;
  while (RunFailingAt<Work>(call, failure, options) && !::testing::Test::HasFailure()) ++call;
  return call;
}

TEST(Engine, SurvivesAFailureAtEveryDeviceCallUnlessTheDeviceIsLost) {
  for (const absl::Status& failure :
       {absl::InternalError("launch"), absl::ResourceExhaustedError("memory"), DeviceLost("719")}) {
    SCOPED_TRACE(failure.ToString());
    EXPECT_GT(FailEachCall<CountingJob>(failure, {.units = 2, .unit_seconds = 1e-2, .rounds = 3}),
              40);
    EXPECT_GT(FailEachCall<CountingJob>(failure, kTiny), 5);
    // The next chain can start only if the failed one has returned its share of the budget.
    EXPECT_GT(
        FailEachCall<CountingChain>(
            failure, {.links = 3, .unit_seconds = 1e-2, .rounds = 2, .scratch_bytes = 300 * kKiB}),
        40);
  }
}

}  // namespace
}  // namespace warpcalc::testing
