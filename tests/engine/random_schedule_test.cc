// The scheduler's invariants, under seeded random schedules.
#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "gpu/device/cpu_device.h"
#include "tests/engine/scheduler_setup.h"
#include "tests/support/counting_job.h"

namespace warpcalc::testing {
namespace {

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
