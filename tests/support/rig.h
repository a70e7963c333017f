// An engine on a device of the test's choice.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>

#include "gpu/engine/engine.h"
#include "tests/support/environment.h"

namespace warpcalc::testing {

inline constexpr SchedulerOptions kRoomyOptions{
    .workers = 3, .device_bytes = 8 * kGiB, .staging_bytes = 16 * kMiB};

struct Outcome {
  absl::Status status;
  Usage usage;
};

class Rig final : private Observer {
 public:
  explicit Rig(std::unique_ptr<Device> device, const SchedulerOptions& options = kRoomyOptions);
  ~Rig() override;

  Engine& engine() { return *engine_; }

  std::future<Outcome> Submit(const Jobs& jobs, TaskId* id = nullptr);
  // Lets the engine run the jobs on this thread.
  std::future<Outcome> SubmitAtOnce(const Jobs& jobs);
  // Expects success.
  Usage Run(const Jobs& jobs);

  // While held, a worker that finishes a step waits, so the queue can be arranged without sleeping.
  void Hold();
  void WaitUntilHeld();
  void Release();

  std::vector<StepReport> steps();
  int devices_lost();

 private:
  std::future<Outcome> SubmitTask(Task task, TaskId* id);
  void OnStep(const StepReport& report) override;
  void OnDeviceLost(const absl::Status& cause,
                    const std::vector<const Kernel*>& in_flight) override;

  std::mutex mutex_;  // guards the five members below
  std::condition_variable changed_;
  bool holding_ = false;
  int held_ = 0;
  int devices_lost_ = 0;
  std::vector<StepReport> steps_;

  std::unique_ptr<Device> device_;
  std::unique_ptr<Engine> engine_;
};

// For suites that run once on each kind of device: "cpu", "fake" and "cuda".
class DeviceTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  std::unique_ptr<Device> NewDevice();
  bool on_gpu() const { return GetParam() == "cuda"; }
  // Runs on an engine with room to spare.
  Usage Run(const Jobs& jobs);
  // The same for each round of a computation's jobs, until it has none.
  void RunToEnd(auto& computation) {
    for (Jobs jobs; !(jobs = computation.NextJobs()).empty();) Run(jobs);
  }

 private:
  std::unique_ptr<Rig> rig_;
};

}  // namespace warpcalc::testing
