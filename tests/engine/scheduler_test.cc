// The scheduler alone: the tests are its workers and its clock.
#include "gpu/engine/scheduler.h"

#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "gpu/core/error.h"
#include "gpu/device/cpu_device.h"
#include "tests/support/counting_job.h"

namespace warpcalc::testing {
namespace {

absl::StatusOr<TaskId> SubmitTo(Scheduler& scheduler, Task task, double now) {
  const TaskId id = scheduler.NewId();
  WARPCALC_RETURN_IF_ERROR(scheduler.Submit(id, task, now));
  return id;
}

constexpr SchedulerOptions kOptions{.workers = 4, .device_bytes = kMiB, .staging_bytes = 64 * kKiB};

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

// Submits, starts, finishes, fails and stops at random, checking what must always hold.
class RandomSchedule {
 public:
  explicit RandomSchedule(uint64_t seed)
      : random_(seed),
        scheduler_({.kind = seed % 2 == 0 ? DeviceKind::kCuda : DeviceKind::kCpu, .processors = 3},
                   kOptions) {}

  void Play() {
    for (int move = 0; move < 600; ++move) {
      const uint64_t choice = Below(100);
      if (choice < 15) {
        Submit();
      } else if (choice < 19 && !records_.empty()) {
        const TaskId id = Below(records_.size()) + 1;
        records_[id - 1].disturbed = true;
        scheduler_.Stop(id, absl::CancelledError());
      } else if (choice < 60) {
        Start();
      } else {
        Finish(/*fail=*/choice == 99);
      }
      TakeEnded();
    }
    while (Start() || !running_.empty()) Finish(/*fail=*/false);
    TakeEnded();
    for (const Record& record : records_) EXPECT_TRUE(record.ended);
    EXPECT_EQ(pool_->in_use(), 0U);
  }

 private:
  struct Record {
    std::deque<CountingJob> jobs;
    std::optional<CountingChain> chain;
    std::map<const Job*, uint64_t> units_started;
    uint64_t units_left = 0;
    bool disturbed = false;
    bool ended = false;
  };

  uint64_t Below(uint64_t limit) { return random_() % limit; }

  void Submit() {
    Record& record = records_.emplace_back();
    Task task{.done = [&record](const absl::Status& status, const Usage&) {
      EXPECT_FALSE(std::exchange(record.ended, true));
      EXPECT_TRUE(status.ok() ? record.units_left == 0 : record.disturbed) << status;
    }};
    if (Below(4) == 0) {
      const CountingChain::Options options{
          .units = 1 + Below(30),
          .unit_seconds = 1e-5 * static_cast<double>(1 + Below(30)),
          .rounds = static_cast<uint32_t>(1 + Below(2) * Below(20)),
          .scratch_bytes = Below(500'000) >> Below(8)};
      record.units_left = options.links * options.units;
      task.jobs = record.chain.emplace(options).jobs();
    }
    for (uint64_t count = record.chain ? 0 : Below(4); count > 0; --count) {
      const uint64_t units = Below(2) == 0 ? Below(4) : Below(200);
      record.units_left += units;
      task.jobs.push_back(&record.jobs.emplace_back(
          CountingJob::Options{.units = units,
                               .unit_seconds = 1e-5 * static_cast<double>(1 + Below(30)),
                               .rounds = static_cast<uint32_t>(Below(3) == 0 ? 2 + Below(40) : 1),
                               .ordered = Below(4) == 0,
                               .variant = static_cast<uint32_t>(Below(2)),
                               .scratch_bytes = 8 + Below(30'000)}));
    }
    task.client = Below(3);
    ASSERT_TRUE(SubmitTo(scheduler_, std::move(task), 0).ok());
  }

  bool Start() {
    if (running_.size() == kOptions.workers) return false;
    const bool hinted = scheduler_.HasWaitingWork();
    Slice* slice = scheduler_.Next(0);
    if (slice == nullptr) return false;
    EXPECT_TRUE(hinted);
    if (slice->is_first_step()) CheckNew(*slice);
    running_.push_back(slice);
    return true;
  }

  // Takes real leases, so the pool itself checks the budget.
  void CheckNew(Slice& slice) {
    EXPECT_LE(slice.layout.staging_bytes(), kOptions.staging_bytes);
    const bool inherits =
        slice.is_chained() && !records_[slice.members[0].task - 1].units_started.empty();
    ASSERT_EQ(slice.memory.data() != nullptr, inherits);
    if (!inherits) {
      auto memory = pool_->Acquire(slice.device_bytes());
      ASSERT_TRUE(memory.ok()) << memory.status();
      slice.memory = *std::move(memory);
    }
    EXPECT_LE(slice.layout.device_bytes() + slice.buffer.kept, slice.memory.size());
    for (const Slice::Member& member : slice.members) {
      uint64_t& started = records_[member.task - 1].units_started[member.job];
      EXPECT_EQ(member.range.first, std::exchange(started, started + member.range.count));
      EXPECT_EQ(member.shape.variant, slice.AsBatch(slice.memory.data()).variant);
      for (const Slice* other : running_) {
        EXPECT_FALSE(member.shape.Is<Ordered>() &&
                     std::ranges::count(other->members, member.job, &Slice::Member::job) > 0);
      }
    }
  }

  void Finish(bool fail) {
    if (running_.empty()) return;
    std::swap(running_[Below(running_.size())], running_.back());
    Slice& slice = *running_.back();
    running_.pop_back();
    for (const Slice::Member& member : slice.members) {
      if (member.job == nullptr) continue;
      Record& record = records_[member.task - 1];
      EXPECT_FALSE(record.ended) << "a task ended while a worker held its job";
      record.disturbed |= fail;
      if (!fail && slice.is_last_step()) record.units_left -= member.range.count;
    }
    const double start = std::exchange(now_, now_ + 2e-3);
    scheduler_.Complete(slice, fail ? absl::StatusOr<Timeline>(absl::InternalError("staged"))
                                    : Timeline{start, start, now_, now_});
  }

  void TakeEnded() {
    for (const Scheduler::Ended& ended : scheduler_.TakeEnded())
      ended.task.done(ended.status, ended.usage);
  }

  std::mt19937_64 random_;
  CpuDevice device_;
  std::unique_ptr<DevicePool> pool_ = DevicePool::Create(device_, kOptions.device_bytes).value();
  Scheduler scheduler_;
  std::deque<Record> records_;  // by id, from 1
  std::vector<Slice*> running_;
  double now_ = 0;
};

TEST(Scheduler, RandomSchedulesEndEveryTaskOnceWithinTheBudget) {
  for (uint64_t seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomSchedule(seed).Play();
  }
}

}  // namespace
}  // namespace warpcalc::testing
