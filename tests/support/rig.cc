#include "tests/support/rig.h"

#include "gpu/device/cuda_device.h"
#include "tests/support/fake_device.h"

namespace warpcalc::testing {

Rig::Rig(std::unique_ptr<Device> device, const SchedulerOptions& options)
    : device_(std::move(device)), engine_(Engine::Start(*device_, options, *this).value()) {}

Rig::~Rig() {
  Release();
  engine_.reset();
}

std::future<Outcome> Rig::Submit(const Jobs& jobs, TaskId* id) {
  return SubmitTask({.jobs = jobs}, id);
}

std::future<Outcome> Rig::SubmitAtOnce(const Jobs& jobs) {
  return SubmitTask({.jobs = jobs, .may_run_at_once = true}, nullptr);
}

std::future<Outcome> Rig::SubmitTask(Task task, TaskId* id) {
  const auto promise = std::make_shared<std::promise<Outcome>>();
  std::future<Outcome> future = promise->get_future();
  task.done = [promise](const absl::Status& status, const Usage& usage) {
    promise->set_value({status, usage});
  };
  const absl::StatusOr<TaskId> submitted = engine_->Submit(std::move(task));
  if (!submitted.ok()) promise->set_value({submitted.status()});
  if (id != nullptr) *id = submitted.value_or(0);
  return future;
}

Usage Rig::Run(const Jobs& jobs) {
  const Outcome outcome = Submit(jobs).get();
  EXPECT_TRUE(outcome.status.ok()) << outcome.status;
  return outcome.usage;
}

void Rig::Hold() {
  const std::scoped_lock lock(mutex_);
  holding_ = true;
}

void Rig::WaitUntilHeld() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return held_ > 0; });
}

void Rig::Release() {
  const std::scoped_lock lock(mutex_);
  holding_ = false;
  changed_.notify_all();
}

std::vector<StepReport> Rig::steps() {
  const std::scoped_lock lock(mutex_);
  return steps_;
}

int Rig::devices_lost() {
  const std::scoped_lock lock(mutex_);
  return devices_lost_;
}

void Rig::OnStep(const StepReport& report) {
  std::unique_lock lock(mutex_);
  steps_.push_back(report);
  ++held_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return !holding_; });
  --held_;
}

void Rig::OnDeviceLost(const absl::Status& /*cause*/,
                       const std::vector<const Kernel*>& /*in_flight*/) {
  const std::scoped_lock lock(mutex_);
  ++devices_lost_;
}

void DeviceTest::SetUp() {
  if (!on_gpu()) return;
  if (const absl::Status status = OpenCudaDevice(0).status(); !status.ok())
    SKIP_WITHOUT_GPU(status.message());
}

std::unique_ptr<Device> DeviceTest::NewDevice() {
  if (on_gpu()) return OpenCudaDevice(0).value();
  if (GetParam() == "fake") return std::make_unique<FakeDevice>();
  return std::make_unique<CpuDevice>();
}

Usage DeviceTest::Run(const Jobs& jobs) {
  SchedulerOptions options = kRoomyOptions;
  if (GetParam() == "fake") options.in_staging_bytes = 0;  // it guards only its allocations
  if (rig_ == nullptr) rig_ = std::make_unique<Rig>(NewDevice(), options);
  return rig_->Run(jobs);
}

}  // namespace warpcalc::testing
