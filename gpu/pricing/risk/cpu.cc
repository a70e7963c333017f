#include "gpu/pricing/boundary/cpu.h"

#include "gpu/pricing/grid/one_core.h"
#include "gpu/pricing/risk/steps.h"

namespace warpcalc::pricing {
namespace {

class PremiumOnCpu {
 public:
  static constexpr int kLanes = 1;

  explicit PremiumOnCpu(const BoundaryOnCpu& boundary)
      : edge_(boundary.problem.Edge(boundary.squares.data())) {
    for (int k = 0; k < kPremiumPoints; ++k)
      points_[k] = boundary.problem.PointAt(k, boundary.squares.data());
  }

  static int rank() { return 0; }
  static int Most(int count) { return count; }
  double edge() const { return edge_; }

  double At(double moneyness, double log_moneyness, int /*lanes*/) const {
    double sum = 0;
    for (const PremiumPoint& point : points_) sum += point.Value(moneyness, log_moneyness);
    return sum;
  }

 private:
  double edge_;
  std::array<PremiumPoint, kPremiumPoints> points_;
};

}  // namespace

void RevalueOnCpu(const Batch& batch) {
  using namespace risk;
  for (uint32_t unit = 0; unit < batch.units; ++unit) {
    const Tile tile(batch, unit);
    for (uint32_t index = 0; index < tile.positions() * tile.scenarios(); ++index)
      BeginCell(batch, tile, unit, index);
  }
  for (uint32_t index = 0; index < LengthOf(batch, Queue::kBoundary); ++index) {
    const Cell ladder = Queued(batch, Queue::kBoundary, index);
    const BoundaryOnCpu boundary(AsPut(Trimmed(ladder.shifted())));
    ClimbBoundary(PremiumOnCpu(boundary), ladder, ladder.rungs());
  }
  for (uint32_t index = 0; index < LengthOf(batch, Queue::kGrid); ++index) {
    [[maybe_unused]] const grid::SubnormalsFlushed flushed;
    grid::Workspace<grid::PriceRule> memory;
    ClimbGrid(grid::OneCore(), memory, Queued(batch, Queue::kGrid, index));
  }
  for (uint32_t unit = 0; unit < batch.units; ++unit) {
    const Tile tile(batch, unit);
    for (uint32_t scenario = 0; scenario < tile.scenarios(); ++scenario) AddUp(tile, scenario);
  }
}

}  // namespace warpcalc::pricing
