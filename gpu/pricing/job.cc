#include "gpu/pricing/job.h"

#include <limits>

#include "gpu/core/bytes.h"
#include "gpu/pricing/band.h"
#include "gpu/pricing/kernels.h"

namespace warpcalc::pricing {

class Pricer::TreeJob final : public Job {
 public:
  TreeJob(Pricer& pricer, bool american) : pricer_(pricer), american_(american) {}

  void Add(uint32_t row) { rows_.push_back(row); }

  JobShape Shape(DeviceKind /*device*/) const override {
    const int steps = pricer_.steps_;
    const double width = kReach * std::sqrt(steps) + 32;
    JobShape shape{.kernel = &kCrrEuropean,
                   .units = rows_.size(),
                   .unit_cost = width,
                   .units_per_multiprocessor = 1024,
                   .input = {sizeof(TreeSettings), sizeof(Put)},
                   .output = {0, sizeof(double)}};
    if (american_) {
      constexpr int kSetUpInSteps = 64;
      shape.kernel = &kCrrAmerican;
      shape.variant = BandCapacity(steps);
      shape.unit_cost = width * (steps + kSetUpInSteps);
      shape.units_per_multiprocessor = 16 * kNarrowCapacity / BandCapacity(steps);
    }
    return shape;
  }

  void Stage(Range range, std::span<std::byte> input) const override {
    Store(input, TreeSettings{pricer_.steps_});
    for (uint64_t i = 0; i < range.count; ++i) {
      Store(input, AsPut(pricer_.book_.option(rows_[range.first + i])),
            sizeof(TreeSettings) + i * sizeof(Put));
    }
  }

  void Collect(Range range, std::span<const std::byte> output) override {
    for (uint64_t i = 0; i < range.count; ++i) {
      const uint32_t row = rows_[range.first + i];
      if (const auto price = Load<double>(output, i * sizeof(double)); std::isfinite(price)) {
        pricer_.prices_[row] = price;
      } else {
        pricer_.statuses_[row] = RowStatus::kOutOfRange;
      }
    }
  }

 private:
  Pricer& pricer_;
  bool american_;
  std::vector<uint32_t> rows_;
};

Pricer::Pricer(Book book, uint32_t steps)
    : book_(std::move(book)),
      steps_(static_cast<int>(steps)),
      prices_(book_.rows, std::numeric_limits<double>::quiet_NaN()),
      statuses_(book_.rows),
      europeans_(std::make_unique<TreeJob>(*this, /*american=*/false)),
      americans_(std::make_unique<TreeJob>(*this, /*american=*/true)) {
  for (uint32_t row = 0; row < book_.rows; ++row) {
    const Option option = book_.option(row);
    const Put put = AsPut(option);
    RowStatus& status = statuses_[row] = Check(option);
    if (status == RowStatus::kOk && !HasValidProbability(put, steps_)) {
      status = RowStatus::kTooFewSteps;
    }
    if (status != RowStatus::kOk) continue;
    (option.american && !IsNeverExercisedEarly(put) ? americans_ : europeans_)->Add(row);
  }
}

Pricer::~Pricer() = default;

Jobs Pricer::jobs() const { return {europeans_.get(), americans_.get()}; }

}  // namespace warpcalc::pricing
