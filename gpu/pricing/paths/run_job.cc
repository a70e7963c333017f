#include "gpu/pricing/paths/run_job.h"

#include <algorithm>
#include <bit>

#include "gpu/core/bytes.h"
#include "gpu/pricing/paths/catalogue.h"
#include "gpu/pricing/paths/fit.h"
#include "gpu/pricing/paths/kernels.h"

namespace warpcalc::pricing::paths {
namespace {

template <class Real>
uint64_t StepBytes(const Variant& variant) {
  return WithModelAndPayoff<Real>(
      variant, []<class Model, class Chosen>() { return sizeof(typename Timeline<Model>::Step); });
}

}  // namespace

void RunJob::Add(const Item& item, const Strides& needs, double cost) {
  items_.push_back(item);
  strides_ = {std::max(strides_.input, needs.input), std::max(strides_.output, needs.output),
              std::max(strides_.scratch, needs.scratch)};
  cost_ += cost;
}

JobShape RunJob::Shape(DeviceKind /*device*/) const {
  const bool fits = &kernel_ == &kFit;
  return {.kernel = &kernel_,
          .variant = variant_,
          .units = items_.size(),
          .unit_cost = cost_ / static_cast<double>(items_.size()) / (fits ? kRecordingRounds : 1),
          .units_per_multiprocessor = fits ? 1.0 : 4.0,
          .kind = fits ? JobKind(Resident{kFitRounds}) : Plain(),
          .input = {sizeof(Strides), strides_.input},
          .output = {0, strides_.output},
          .scratch = {0, strides_.scratch}};
}

void RunJob::Stage(Range range, std::span<std::byte> input) const {
  Store(input, strides_);
  for (uint64_t i = 0; i < range.count; ++i) {
    const Item& item = items_[range.first + i];
    const std::span<std::byte> bytes = input.subspan(sizeof(Strides) + i * strides_.input);
    Store(bytes, *item.run);
    Store(bytes, item.first_point, offsetof(Run, first_point));
    Store(bytes, item.points, offsetof(Run, points));
    auto next = bytes.begin() + sizeof(Run);
    Run::Visit(*item.run,
               [&](const auto& list) { next = std::ranges::copy(std::as_bytes(list), next).out; });
  }
}

void RunJob::Collect(Range range, std::span<const std::byte> output) {
  for (uint64_t i = 0; i < range.count; ++i) {
    const std::span<std::byte> to = items_[range.first + i].output;
    std::ranges::copy(output.subspan(i * strides_.output, to.size()), to.begin());
  }
}

void RunJobs::Add(const Kernel& kernel, const RunJob::Item& item, double cost) {
  const Run& run = *item.run;
  const Variant variant(run.contract);
  const uint64_t step_bytes =
      device_ == DeviceKind::kCuda ? StepBytes<float>(variant) : StepBytes<double>(variant);
  const uint64_t scratch =
      &kernel == &kFit ? FitLayout(run, step_bytes).end : run.steps() * step_bytes;
  const Strides needs{run.InputBytes(), item.output.size(), RoundUp(scratch, kAlignment)};
  // Building the timeline takes about as long as one more path for each lane.
  cost *= item.points * kReplicates + kLanes;
  const Key key{variant.number(), std::ilogb(cost) / 2, std::bit_width(needs.input) / 2,
                std::bit_width(needs.scratch) / 2};
  jobs_.try_emplace(key, kernel, variant.number()).first->second.Add(item, needs, cost);
}

void RunJobs::AppendTo(Jobs& jobs) {
  for (auto& [key, job] : jobs_) jobs.push_back(&job);
}

}  // namespace warpcalc::pricing::paths
