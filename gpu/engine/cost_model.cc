#include "gpu/engine/cost_model.h"

#include <algorithm>

namespace warpcalc {
namespace {

constexpr double kFading = 0.9;
// The first guess counts as this much measured time, so one odd slice cannot set the rate.
constexpr double kFirstGuessSeconds = 2e-3;
// Rows that happen to be trivial must not teach a rate at which ordinary rows overrun their slice.
constexpr double kMostAboveFirstGuess = 4;

}  // namespace

CostModel::CostModel(const DeviceInfo& device)
    : kind_(device.kind), processors_(device.processors) {}

uint64_t CostModel::Wave(const JobShape& shape) const {
  if (kind_ != DeviceKind::kCuda) return 1;
  return static_cast<uint64_t>(std::max(processors_ * shape.units_per_multiprocessor, 1.0));
}

double CostModel::UnitSeconds(const JobShape& shape) const {
  const double guess = FirstGuess(*shape.kernel);
  const auto found = history_.find({shape.kernel, shape.variant});
  if (found == history_.end()) return shape.unit_cost / guess;
  const auto& [cost, seconds] = found->second;
  return shape.unit_cost * std::max(seconds / cost, 1 / (kMostAboveFirstGuess * guess));
}

void CostModel::Learn(const JobShape& shape, double cost, double seconds) {
  const History first{FirstGuess(*shape.kernel) * kFirstGuessSeconds, kFirstGuessSeconds};
  History& history = history_.try_emplace({shape.kernel, shape.variant}, first).first->second;
  history = {history.cost * kFading + cost, history.seconds * kFading + seconds};
}

double CostModel::FirstGuess(const Kernel& kernel) const {
  return kernel.RateOn(kind_) * (kind_ == DeviceKind::kCuda ? processors_ : 1);
}

}  // namespace warpcalc
