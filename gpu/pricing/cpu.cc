#include <algorithm>
#include <array>

#include "gpu/pricing/band.h"
#include "gpu/pricing/kernels.h"

namespace warpcalc::pricing {
namespace {

// Far from the money time values fade through the subnormal range, where a CPU crawls.
constexpr double kTiny = 1e-280;

WARPCALC_VECTORISED void StepBack(const double* __restrict from, const double* __restrict gains,
                                  double up, double down, int count, double* __restrict to) {
  for (int j = 0; j < count; ++j) {
    const double value = up * from[j + 1] + (down * from[j] + gains[j]);
    to[j] = value > kTiny ? value : 0;
  }
}

class NodesInMemory {
 public:
  NodesInMemory(const Tree& tree, const StepWeights& step, int count)
      : tree_(tree), step_(step), count_(count) {
    for (Run& run : values_) std::fill_n(run.begin(), count + 2, 0);
  }

  void Rise(int base) { Step(1, GainsAt(base, upper_)); }
  void Fall(int base) { Step(0, GainsAt(base, lower_)); }

  void Stay(int base, int pairs) {
    GainsAt(base + 1, upper_);
    GainsAt(base, lower_);
    for (int i = 0; i < pairs; ++i) {
      Step(1, upper_);
      Step(0, lower_);
    }
  }

  double Value(int index) const { return values_[current_][index + 1]; }

 private:
  using Run = std::array<double, kWideCapacity + 2>;

  const Run& GainsAt(int base, Run& gains) const {
    // Starting afresh now and then keeps a spot that underflowed from zeroing the rest.
    constexpr int kRun = 4;
    double spot = 0;
    for (int j = 0; j < count_; ++j, spot *= step_.u * step_.u) {
      if (j % kRun == 0) spot = std::exp(tree_.log_moneyness + tree_.h * (base + 2 * j));
      gains[j] = step_.Gain(spot);
    }
    return gains;
  }

  void Step(int first, const Run& gains) {
    StepBack(&values_[current_][first], gains.data(), step_.up, step_.down, count_,
             &values_[1 - current_][1]);
    current_ = 1 - current_;
  }

  const Tree& tree_;
  const StepWeights& step_;
  int count_;
  int current_ = 0;
  std::array<Run, 2> values_;  // with a zero at each end
  Run upper_;
  Run lower_;
};

double AmericanOnTree(const Put& put, int steps) {
  if (IsCertain(put, steps)) return CertainAmerican(put, steps);
  const Tree tree = BuildTree(put, steps);
  const StepWeights step = WeightsOf(put, tree);
  const Band band = ChooseBand(put, tree, step);
  NodesInMemory nodes(tree, step, band.nodes);
  const int root = RollBack(band, steps, nodes);
  return std::max(FromTimeValue(put, nodes.Value(root)), EuropeanOnTree(put, steps));
}

}  // namespace

void PriceEuropeansOnCpu(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    const TreeRow row = RowOf(batch, unit);
    *row.price = EuropeanOnTree(row.put, row.steps);
  }
}

void PriceAmericansOnCpu(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    const TreeRow row = RowOf(batch, unit);
    *row.price = AmericanOnTree(row.put, row.steps);
  }
}

}  // namespace warpcalc::pricing
