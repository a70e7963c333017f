#include <algorithm>
#include <array>

#include "gpu/pricing/tree/band.h"
#include "gpu/pricing/tree/rows.h"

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

  void Fill(double lowest, const Put& last_step) {
    for (int j = 0; j < count_; ++j)
      values_[current_][j + 1] = LastStepTimeValue(last_step, std::exp(lowest + 2 * j * tree_.h));
  }

  void Rise(double lowest) { Step(1, GainsAt(lowest, upper_)); }
  void Fall(double lowest) { Step(0, GainsAt(lowest, lower_)); }

  void Stay(double lowest, int pairs) {
    GainsAt(lowest + tree_.h, upper_);
    GainsAt(lowest, lower_);
    for (int i = 0; i < pairs; ++i) {
      Step(1, upper_);
      Step(0, lower_);
    }
  }

  double Value(int index) const { return values_[current_][index + 1]; }

 private:
  using Run = std::array<double, kWideCapacity + 2>;

  const Run& GainsAt(double lowest, Run& gains) const {
    // Starting afresh now and then keeps a spot that underflowed from zeroing the rest.
    constexpr int kRun = 4;
    double spot = 0;
    for (int j = 0; j < count_; ++j, spot *= step_.next_spot) {
      if (j % kRun == 0) spot = std::exp(lowest + 2 * j * tree_.h);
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

double AmericanOnTree(const Put& put, const Tree& tree) {
  if (tree.h == 0) return CertainOnTree(put, tree.steps);
  const StepWeights step = WeightsOf(put, tree);
  const Band band = ChooseBand(put, tree, step);
  NodesInMemory nodes(tree, step, band.nodes);
  const int root = RollBack(tree, band, nodes);
  return std::max(1 - Moneyness(put), 0.0) + nodes.Value(root);
}

}  // namespace

void PriceEuropeanTreesOnCpu(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) BeginTree(Row(batch, unit));
}

void PriceAmericanTreesOnCpu(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    const Row row(batch, unit);
    if (row.status() != RowStatus::kOpen) continue;
    const Put put = AsPut(row.given());
    FinishTree(
        row, OnTree(put, row.tree(), [&](const Tree& tree) { return AmericanOnTree(put, tree); }));
  }
}

}  // namespace warpcalc::pricing
