#include <vector>

#include "gpu/pricing/slow_grid/rows.h"

namespace warpcalc::pricing {
namespace {

using namespace slow_grid;

// Far from the money values fade through the subnormal range, where a CPU crawls.
constexpr double kTiny = 1e-280;

// Exercise is worth strike - spots[j] * scale.
WARPCALC_VECTORISED void StepBack(const double* __restrict from, const double* __restrict spots,
                                  Span span, double strike, double scale, int count,
                                  double* __restrict to) {
  for (int j = 0; j < count; ++j) {
    const double held = span.down * from[j - 1] + span.own * from[j] + span.up * from[j + 1];
    const double exercised = strike - spots[j] * scale;
    const double value = held > exercised ? held : exercised;
    to[j] = value < kTiny ? 0 : value;
  }
}

class NodesInMemory {
 public:
  explicit NodesInMemory(int count)
      : count_(count), values_(count + 2), next_(count + 2), spots_(count) {}

  int count() const { return count_; }

  const double* Cross(const Span& span, const SpanEnd& end, bool american) {
    for (int j = 0; j < count_; ++j) {
      const int offset = j - count_ / 2;
      const double x = span.centre + offset * span.spacing + span.drift * span.steps;
      next_[j + 1] = end.At(x);
      spots_[j] = american ? std::exp(x) : 0;
    }
    values_.swap(next_);
    const double shrink = american ? std::exp(-span.drift) : 1;
    double scale = 1;
    for (int step = 0; step < span.steps; ++step) {
      values_.front() = 2 * values_[1] - values_[2];
      values_.back() = 2 * values_[count_] - values_[count_ - 1];
      StepBack(&values_[1], spots_.data(), span, american ? 1 : 0, scale *= shrink, count_,
               &next_[1]);
      values_.swap(next_);
    }
    return &values_[1];
  }

 private:
  int count_;
  std::vector<double> values_;  // continued in a straight line by a node beyond each end
  std::vector<double> next_;
  std::vector<double> spots_;
};

}  // namespace

void SolveSlowGridsOnCpu(const Batch& batch) {
  NodesInMemory coarse(SizeOf(batch) / 2);
  NodesInMemory fine(SizeOf(batch));
  std::vector<Reach> reach(kMaxDividends + 1);
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    RunRounds(batch, unit, /*writes=*/true, [&](const GridPlan& plan) {
      plan.FindReach(reach.data());
      return Extrapolate(plan.option(), SolveGrid(plan, reach.data(), coarse),
                         SolveGrid(plan, reach.data(), fine));
    });
  }
}

}  // namespace warpcalc::pricing
