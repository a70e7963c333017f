// The scheduler alone: the tests are its workers and its clock.
#include "gpu/engine/scheduler.h"

#include <gtest/gtest.h>

#include <deque>

#include "gpu/core/error.h"
#include "tests/engine/scheduler_setup.h"
#include "tests/support/counting_job.h"

namespace warpcalc::testing {
namespace {

class SchedulerTest : public ::testing::Test {
 protected:
  TaskId Submit(const CountingJob::Options& options, double deadline = 1e9) {
    return SubmitTo(scheduler_, {.jobs = {&jobs_.emplace_back(options)}, .deadline = deadline},
                    now_)
        .value();
  }

  TaskId SubmitChain(const CountingChain::Options& options, double deadline = 1e9) {
    return SubmitTo(scheduler_,
                    {.jobs = chains_.emplace_back(options).jobs(), .deadline = deadline}, now_)
        .value();
  }

  // The step takes exactly as long as its jobs said it would.
  void Complete(Slice& slice) {
    const double start = now_;
    for (const Slice::Member& member : slice.members) {
      now_ += member.shape.unit_cost * static_cast<double>(member.range.count) *
              (slice.end_round - slice.first_round);
    }
    scheduler_.Complete(slice, Timeline{start, start, now_, now_});
  }

  double now_ = 0;
  std::deque<CountingJob> jobs_;
  std::deque<CountingChain> chains_;
  Scheduler scheduler_{DeviceInfo{}, kOptions};
};

TEST_F(SchedulerTest, ALoneJobStartsAtOnceAndReportsItsUsage) {
  Submit({.units = 3, .unit_seconds = 1e-4});
  Slice* slice = scheduler_.Next(now_ += 0.5);
  ASSERT_NE(slice, nullptr);
  EXPECT_EQ(scheduler_.Next(now_), nullptr);
  const uint64_t bytes = slice->layout.device_bytes();
  Complete(*slice);
  const std::vector<Scheduler::Ended> ended = scheduler_.TakeEnded();
  ASSERT_EQ(ended.size(), 1U);
  EXPECT_DOUBLE_EQ(ended[0].usage.queue_seconds, 0.5);
  EXPECT_NEAR(ended[0].usage.kernel_seconds, 3e-4, 1e-12);
  EXPECT_EQ(ended[0].usage.peak_device_bytes, bytes);
}

TEST_F(SchedulerTest, MergesOnlyJobsThatShareAKernel) {
  for (int i = 0; i < 10; ++i) Submit({.units = 5, .variant = i % 2 == 0 ? 7U : 8U});
  EXPECT_EQ(scheduler_.Next(now_)->members.size(), 5U);
  EXPECT_EQ(scheduler_.Next(now_)->members.size(), 5U);
  EXPECT_EQ(scheduler_.Next(now_), nullptr);
}

TEST_F(SchedulerTest, CutsALongJobAndLetsANewcomerInNext) {
  const TaskId bulk = Submit({.units = 100'000, .unit_seconds = 1e-5});
  for (int i = 0; i < 3; ++i) {
    Slice& slice = *scheduler_.Next(now_);
    EXPECT_NEAR(static_cast<double>(slice.layout.units()), 200, 1);
    Complete(slice);
  }
  EXPECT_NEAR(scheduler_.QueuedSeconds(), 0.994 / kOptions.workers, 1e-4);
  const TaskId small = Submit({.variant = 1});
  EXPECT_EQ(scheduler_.Next(now_)->members[0].task, small);
  EXPECT_EQ(scheduler_.Next(now_)->members[0].task, bulk);
}

TEST(Scheduler, OnACardLongStepsLeaveAWorkerForBriefOnes) {
  Scheduler scheduler({.kind = DeviceKind::kCuda, .processors = 1}, kOptions);
  CountingJob bulk({.units = 100'000, .unit_seconds = 1e-5});
  CountingJob small({.variant = 1});
  ASSERT_TRUE(SubmitTo(scheduler, {.jobs = {&bulk}}, 0).ok());
  Slice* const first = scheduler.Next(0);
  for (uint32_t i = 2; i < kOptions.workers; ++i) ASSERT_NE(scheduler.Next(0), nullptr);
  EXPECT_EQ(scheduler.Next(0), nullptr);
  const TaskId id = SubmitTo(scheduler, {.jobs = {&small}}, 0).value();
  EXPECT_EQ(scheduler.Next(0)->members[0].task, id);
  scheduler.Complete(*first, Timeline{0, 0, 2e-3, 2e-3});
  EXPECT_NE(scheduler.Next(0), nullptr);
}

TEST(Scheduler, OnACardAClientsFurtherPausingJobsWaitToFillALaunchTogether) {
  Scheduler scheduler({.kind = DeviceKind::kCuda, .processors = 100}, kOptions);
  std::deque<CountingJob> jobs;
  const auto submit = [&](ClientId client) {
    CountingJob& job =
        jobs.emplace_back(CountingJob::Options{.units = 10, .unit_seconds = 1e-3, .rounds = 20});
    return SubmitTo(scheduler, {.jobs = {&job}, .client = client}, 0).value();
  };
  std::map<TaskId, size_t> company;
  double now = 0;
  const auto step = [&] {
    Slice* const slice = scheduler.Next(now);
    if (slice == nullptr) return false;
    for (const Slice::Member& member : slice->members) company[member.task] = slice->members.size();
    const double start = std::exchange(now, now + 2e-3);
    scheduler.Complete(*slice, Timeline{start, start, now, now});
    return true;
  };
  std::vector<TaskId> tasks;
  for (int i = 0; i < 6; ++i) {
    tasks.push_back(submit(1));
    ASSERT_TRUE(step() && step());
  }
  while (step()) {
  }
  EXPECT_EQ(scheduler.task_count(), 0U);
  for (size_t i = 0; i < tasks.size(); ++i) EXPECT_EQ(company[tasks[i]], i < 3 ? 1U : 3U) << i;
}

TEST_F(SchedulerTest, SharesTimeEquallyBetweenLongJobs) {
  const TaskId first = Submit({.units = 100'000, .unit_seconds = 1e-5});
  Submit({.units = 10'000, .unit_seconds = 8e-3, .variant = 1});
  double first_seconds = 0;
  while (now_ < 1) {
    Slice& slice = *scheduler_.Next(now_);
    const bool is_first = slice.members[0].task == first;
    const double start = now_;
    Complete(slice);
    if (is_first) first_seconds += now_ - start;
  }
  EXPECT_NEAR(first_seconds, 0.5, 0.01);
}

TEST_F(SchedulerTest, ASupplyOfShortTasksDoesNotShutOutALongOne) {
  const TaskId bulk = Submit({.units = 100'000, .unit_seconds = 1e-5});
  Submit({.unit_seconds = 2e-3, .variant = 1});
  int bulk_slices = 0;
  for (int i = 0; i < 100; ++i) {
    Slice& slice = *scheduler_.Next(now_);
    const bool is_bulk = slice.members[0].task == bulk;
    Complete(slice);
    if (is_bulk) {
      ++bulk_slices;
    } else {
      Submit({.unit_seconds = 2e-3, .variant = 1});
    }
  }
  EXPECT_GE(bulk_slices, 25);
}

TEST_F(SchedulerTest, SharesTimeBetweenClientsHoweverManyTasksEachHas) {
  for (const uint64_t units : {uint64_t{1}, uint64_t{10'000}}) {
    const auto submit = [&](ClientId client, uint64_t count) {
      CountingJob& job =
          jobs_.emplace_back(CountingJob::Options{.units = count, .unit_seconds = 2e-3});
      return SubmitTo(scheduler_, {.jobs = {&job}, .client = client}, now_).value();
    };
    for (int i = 0; i < 50; ++i) submit(1, units);
    const TaskId modest = submit(2, 10'000);
    int turns = 0;
    for (int i = 0; i < 200; ++i) {
      Slice& slice = *scheduler_.Next(now_);
      turns += slice.members[0].task == modest ? 1 : 0;
      Complete(slice);
      if (!scheduler_.TakeEnded().empty()) submit(1, units);
    }
    EXPECT_NEAR(turns, 100, 2);
    const TaskId newcomer = submit(3, 1);
    Slice& first = *scheduler_.Next(now_);
    EXPECT_EQ(first.members[0].task, newcomer);
    Complete(first);
    scheduler_.StopAll(absl::CancelledError());
    scheduler_.TakeEnded();
  }
}

TEST(Scheduler, AFullQueueRefusesOnlyLongWorkOfClientsOverTheirShare) {
  Scheduler scheduler({}, {.device_bytes = kMiB, .staging_bytes = kKiB, .max_queued_seconds = 10});
  std::deque<CountingJob> jobs;
  const auto submit = [&](ClientId client, double seconds, bool follows_on = false) {
    CountingJob& job = jobs.emplace_back(CountingJob::Options{.unit_seconds = seconds});
    return SubmitTo(scheduler, {.jobs = {&job}, .client = client, .follows_on = follows_on}, 0)
        .status();
  };
  EXPECT_TRUE(submit(1, 60).ok());
  EXPECT_EQ(DetailOf(submit(1, 1)).field, "queued_seconds");
  EXPECT_TRUE(submit(1, 0.01).ok());
  EXPECT_TRUE(submit(1, 1, /*follows_on=*/true).ok());
  EXPECT_FALSE(submit(1, 100, /*follows_on=*/true).ok());
  EXPECT_TRUE(submit(2, 6).ok());
  EXPECT_TRUE(absl::IsUnavailable(submit(2, 1)));
}

// Calls of 50 ms with a second to spare, from three clients, arrive at twice the rate that they
// end.
TEST_F(SchedulerTest, OverloadLeavesGoodputNearItsPeak) {
  Scheduler scheduler({}, {.device_bytes = kMiB, .staging_bytes = kKiB});
  int answered = 0;
  for (int arrived = 0; now_ < 20;) {
    for (; arrived * 0.025 <= now_; ++arrived) {
      CountingJob& job =
          jobs_.emplace_back(CountingJob::Options{.units = 25, .unit_seconds = 2e-3});
      SubmitTo(scheduler, {.jobs = {&job}, .deadline = now_ + 1, .client = arrived % 3U}, now_)
          .IgnoreError();
    }
    Slice* const slice = scheduler.Next(now_);
    const double start = std::exchange(now_, now_ + 2e-3);
    if (slice != nullptr) scheduler.Complete(*slice, Timeline{start, start, now_, now_});
    for (const Scheduler::Ended& ended : scheduler.TakeEnded())
      answered += ended.status.ok() ? 1 : 0;
  }
  EXPECT_GT(answered, 0.95 * 20 / 0.05);
}

TEST_F(SchedulerTest, TheOverheadOfTinySlicesIsNotLearnedAsARate) {
  for (int i = 0; i < 200; ++i) {
    Submit({.unit_seconds = 1e-9});
    scheduler_.Complete(*scheduler_.Next(now_), Timeline{0, 0, 1e-5, 1e-5});
  }
  Submit({.units = 4, .unit_seconds = 1});
  EXPECT_DOUBLE_EQ(scheduler_.QueuedSeconds(), 1);
}

TEST_F(SchedulerTest, RunsAnOrderedJobOneRangeAtATime) {
  Submit({.units = 10, .unit_seconds = 1e-3, .ordered = true});
  Slice& first = *scheduler_.Next(now_);
  EXPECT_EQ(scheduler_.Next(now_), nullptr);
  Complete(first);
  EXPECT_EQ(scheduler_.Next(now_)->members[0].range.first, 2U);
}

TEST_F(SchedulerTest, PausesAUnitThatOutlastsASliceAndStopsItAtOnce) {
  const TaskId id = Submit({.unit_seconds = 1e-4, .rounds = 1000});
  Slice* slice = scheduler_.Next(now_);
  EXPECT_EQ(slice->end_round, 20U);
  Complete(*slice);
  ASSERT_EQ(scheduler_.Next(now_), slice);
  EXPECT_EQ(slice->first_round, 20U);
  Complete(*slice);
  scheduler_.Stop(id, absl::CancelledError());
  EXPECT_TRUE(absl::IsCancelled(scheduler_.TakeEnded().at(0).status));
  EXPECT_EQ(scheduler_.Next(now_), nullptr);
}

TEST_F(SchedulerTest, OnlySmallJobsPassOneThatWaitsForResidentMemory) {
  const auto submit = [&](uint32_t variant, uint64_t bytes) {
    return Submit(
        {.unit_seconds = 1e-3, .rounds = 1000, .variant = variant, .scratch_bytes = bytes});
  };
  submit(1, 300 * kKiB);
  ASSERT_NE(scheduler_.Next(now_), nullptr);
  submit(2, 300 * kKiB);
  submit(3, 100 * kKiB);
  const TaskId small = submit(4, 8);
  EXPECT_EQ(scheduler_.Next(now_)->members.at(0).task, small);
  EXPECT_EQ(scheduler_.Next(now_), nullptr);
}

TEST_F(SchedulerTest, TwoLargeChainsTakeTurnsAndShortWorkPassesBoth) {
  constexpr CountingChain::Options kWholeShare{.unit_seconds = 1e-3, .scratch_bytes = 511 * kKiB};
  const std::array chains = {SubmitChain(kWholeShare), SubmitChain(kWholeShare)};
  for (const TaskId chain : chains) {
    for (uint32_t link = 0; link < kWholeShare.links; ++link) {
      Slice* const slice = scheduler_.Next(now_);
      ASSERT_TRUE(slice != nullptr && slice->members[0].task == chain);
      const TaskId plain = Submit({.scratch_bytes = 100 * kKiB});
      Slice* const beside = scheduler_.Next(now_);
      ASSERT_TRUE(beside != nullptr && beside->members[0].task == plain);
      EXPECT_EQ(scheduler_.Next(now_), nullptr);
      Complete(*beside);
      Complete(*slice);
    }
  }
  EXPECT_EQ(scheduler_.task_count(), 0U);
}

TEST_F(SchedulerTest, SmallPausingJobsRunBesideOnesThatTakeOrAwaitTheWholeShare) {
  const auto submit = [&](uint32_t variant, uint64_t bytes) {
    return Submit({.unit_seconds = 1e-3, .rounds = 2, .variant = variant, .scratch_bytes = bytes});
  };
  constexpr uint64_t kNearlyAll = 512 * kKiB - 3 * kAlignment;
  submit(1, kNearlyAll);
  Slice* large = scheduler_.Next(now_);
  const TaskId waiting = submit(2, kNearlyAll);
  for (int turn = 0; turn < 100; ++turn) {
    const TaskId small = submit(3, 1024);
    Slice* const beside = scheduler_.Next(now_);
    ASSERT_TRUE(beside != nullptr && beside->members[0].task == small);
    Complete(*beside);
  }
  submit(3, 1024);
  ASSERT_NE(scheduler_.Next(now_), nullptr);
  Complete(*large);
  large = scheduler_.Next(now_);
  ASSERT_TRUE(large != nullptr && large->members[0].task == waiting);
}

TEST_F(SchedulerTest, SmallJobsThatMergeDoNotKeepTheShareFromOneThatWaits) {
  const auto submit = [&](uint32_t variant, uint64_t bytes) {
    return Submit({.unit_seconds = 1e-4, .rounds = 2, .variant = variant, .scratch_bytes = bytes});
  };
  const auto open_small = [&] {
    submit(2, 1024);
    submit(2, 1024);
    return scheduler_.Next(now_);
  };
  Slice* running = open_small();
  const TaskId large = submit(1, 512 * kKiB - 3 * kAlignment);
  for (int turn = 0; running->members[0].task != large; ++turn) {
    ASSERT_LT(turn, 10);
    Slice* const next = open_small();
    ASSERT_NE(next, nullptr);
    Complete(*std::exchange(running, next));
  }
}

TEST_F(SchedulerTest, AChainSharesNoLaunch) {
  for (const uint32_t links : {2, 1, 2, 1}) SubmitChain({.links = links});
  for (const size_t members : {1, 2, 1}) EXPECT_EQ(scheduler_.Next(now_)->members.size(), members);
  EXPECT_EQ(scheduler_.Next(now_), nullptr);
}

TEST_F(SchedulerTest, ADeadlineFreesAChainsBufferOnlyAfterItsRunningSlice) {
  SubmitChain({.scratch_bytes = 300 * kKiB}, /*deadline=*/1);
  const TaskId next = SubmitChain({.scratch_bytes = 300 * kKiB});
  Slice& slice = *scheduler_.Next(0.9);
  EXPECT_EQ(scheduler_.Next(1.1), nullptr);
  Complete(slice);
  EXPECT_EQ(scheduler_.Next(1.1)->members[0].task, next);
}

TEST_F(SchedulerTest, ADeadlineEndsATaskOnlyAfterItsRunningSlice) {
  Submit({.units = 1000, .unit_seconds = 1e-3}, /*deadline=*/1);
  Slice& slice = *scheduler_.Next(0.9);
  EXPECT_EQ(scheduler_.Next(1.1), nullptr);
  EXPECT_FALSE(scheduler_.has_ended());
  Complete(slice);
  EXPECT_TRUE(absl::IsDeadlineExceeded(scheduler_.TakeEnded().at(0).status));
}

TEST_F(SchedulerTest, RefusesWhatCanNeverRun) {
  CountingJob wide({.scratch_bytes = kMiB});
  const absl::Status memory = SubmitTo(scheduler_, {.jobs = {&wide}}, now_).status();
  EXPECT_TRUE(absl::IsResourceExhausted(memory));
  EXPECT_EQ(DetailOf(memory).field, "device_memory");
  CountingChain hoard({.units = 32 * kKiB});  // each unit fits, but not all that is kept
  const ErrorDetail buffer = DetailOf(SubmitTo(scheduler_, {.jobs = hoard.jobs()}, now_).status());
  EXPECT_EQ(buffer.field, "device_memory");
  EXPECT_NEAR(buffer.needed, 512 * kKiB + 256, 128);
  CountingJob slow({.units = 20, .unit_seconds = 1000});
  const absl::Status time = SubmitTo(scheduler_, {.jobs = {&slow}}, now_).status();
  EXPECT_EQ(DetailOf(time).field, "work_seconds");
  EXPECT_EQ(DetailOf(time).needed, 5000U);
}

}  // namespace
}  // namespace warpcalc::testing
