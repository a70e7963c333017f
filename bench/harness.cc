#include "bench/harness.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace warpcalc::bench {
namespace {

constexpr uint64_t kPoolBytes = 9 * kGiB;
constexpr int kRuns = 7;
constexpr double kStepSeconds = 2e-3;

template <class T>
T Unwrap(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(std::string(result.status().message()));
  return *std::move(result);
}

}  // namespace

double Median(const std::function<double()>& measure) {
  std::vector<double> seconds(kRuns);
  std::ranges::generate(seconds, measure);
  std::ranges::sort(seconds);
  return seconds[kRuns / 2];
}

void Require(bool right, const std::string& what) {
  if (!right) throw std::runtime_error("wrong answer: " + what);
}

Harness::Harness(Device& device)
    : device_(device),
      pool_(Unwrap(DevicePool::Create(device, kPoolBytes))),
      stream_(Unwrap(device.NewStream(Priority::kNormal))) {}

double Harness::Measure(const Jobs& jobs, const std::function<void()>& check) {
  return MeasureTasks([left = jobs]() mutable { return std::exchange(left, {}); }, check);
}

double Harness::MeasureTasks(const std::function<Jobs()>& next_jobs,
                             const std::function<void()>& check) {
  std::vector<Slice> slices;
  for (Jobs jobs; !(jobs = next_jobs()).empty();) {
    for (Job* job : jobs) {
      if (job->Shape(device().kind).units == 0) continue;
      Slice& slice = slices.emplace_back(Load(*job));
      Run(slice);
      std::vector<std::byte> output(slice.layout.output_bytes());
      Time([&] { stream_->Download(output, slice.memory.data() + slice.layout.output_offset()); });
      slice.Collect(output.data());
    }
  }
  check();
  return Median([&] {
    double seconds = 0;
    for (Slice& slice : slices) seconds += Run(slice);
    return seconds;
  });
}

double Harness::MeasurePeer(void (*launch)(const Batch&, CudaStreamHandle), uint64_t units,
                            std::span<const std::byte> input, uint64_t bytes,
                            const std::function<void(std::span<const std::byte>)>& check) {
  const Lease<DevicePool> memory = Unwrap(pool_->Acquire(bytes));
  const Kernel kernel{.name = "peer", .launch_on_cuda = launch};
  const auto run = [&] {
    return Time([&] { stream_->Launch(kernel, {.memory = memory.data(), .units = units}); });
  };
  Time([&] { stream_->Upload(memory.data(), input); });
  run();
  const double seconds = Median(run);
  std::vector<std::byte> after(bytes);
  Time([&] { stream_->Download(after, memory.data()); });
  check(after);
  return seconds;
}

Slice Harness::Load(Job& job) {
  const JobShape shape = job.Shape(device().kind);
  Slice slice;
  slice.Add({.job = &job, .shape = shape, .range = {0, shape.units}});
  slice.memory = Unwrap(pool_->Acquire(slice.layout.device_bytes()));
  slice.Advance(slice.rounds);
  std::vector<std::byte> input(slice.layout.output_offset());
  slice.Stage(input.data());
  Time([&] {
    stream_->Upload(slice.memory.data(), input);
    stream_->Clear(slice.memory.data() + input.size(),
                   slice.layout.output_bytes() + slice.layout.scratch_bytes());
  });
  return slice;
}

// A kernel that pauses does so as often as it does in the server. One that does not is charged for
// clearing its scratch, as CUB's scan is.
double Harness::Run(Slice& slice) {
  const JobShape& shape = slice.members.front().shape;
  const double round_seconds = shape.unit_cost *
                               std::max(shape.units_per_multiprocessor, 1.0 / device().processors) /
                               shape.kernel->multiprocessor_rate;
  const auto rounds_per_step =
      static_cast<uint32_t>(std::clamp(kStepSeconds / round_seconds, 1.0, 1e6));
  return Time([&] {
    if (slice.rounds == 1 && slice.layout.scratch_bytes() > 0) {
      stream_->Clear(slice.memory.data() + slice.layout.scratch_offset(),
                     slice.layout.scratch_bytes());
    }
    for (slice.end_round = 0; slice.end_round < slice.rounds;) {
      slice.first_round = slice.end_round;
      slice.end_round = std::min(slice.rounds, slice.first_round + rounds_per_step);
      stream_->Launch(slice.kernel(), slice.AsBatch(slice.memory.data()));
    }
  });
}

double Harness::Time(const std::function<void()>& enqueue) {
  stream_->Record(kStarted);
  stream_->Record(kUploaded);
  enqueue();
  stream_->Record(kComputed);
  stream_->Record(kDownloaded);
  const Timeline timeline = Unwrap(stream_->Wait());
  return timeline[kComputed] - timeline[kUploaded];
}

}  // namespace warpcalc::bench
