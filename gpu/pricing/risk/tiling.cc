#include "gpu/pricing/risk/tiling.h"

#include "gpu/pricing/risk/steps.h"
#include "gpu/pricing/shapes.h"

namespace warpcalc::pricing::risk {
namespace {

// A tile of several positions stays within these. The costs are about a slice's.
constexpr uint64_t kMostBytes = 32 * kKiB;
constexpr double kMostCostOnCpu = 1e4;
constexpr double kMostCostOnCuda = 1e7;
// Of one more spot on a boundary.
constexpr double kRungCost = 8;

// What a position's solves cost, under the dearer of its underlying's two extremes.
class Effort {
 public:
  Effort(const Option& today, const ShockTable::Path& path) {
    for (Shock shock : {path.least, path.most}) {
      shock.years = 0;
      const Option o = Shifted(today, shock);
      const Work work = AutoWork(o, Question::kPrice);
      if (work.kernel == &kFormula) continue;
      solve_ = std::max(solve_, work.cost);
      if (work.kernel != &kGrid) continue;
      const double width = std::log(path.most.growth / path.least.growth);
      grids_ = std::fmax(grids_, 1.5 + width / GridWidth(o));
    }
  }

  double Cost(double cells, double ladders) const {
    return solve_ == 0 ? cells : cells * kRungCost + std::min(ladders * grids_, cells) * solve_;
  }

 private:
  double solve_ = 0;
  double grids_ = 1;  // for each ladder
};

}  // namespace

uint64_t ListBytes(const Option& o, const Shock& last) {
  return o.rate_curve.size_bytes() + o.yield_curve.size_bytes() +
         (last.age + 1) * o.dividends.size_bytes();
}

std::vector<TilePlan> PlanTiles(const Portfolio& portfolio, const ShockTable& table,
                                std::span<const Member> members, DeviceKind device) {
  const double most_cost = device == DeviceKind::kCuda ? kMostCostOnCuda : kMostCostOnCpu;
  std::vector<TilePlan> tiles;
  std::vector<size_t> latest(table.blocks());  // of each block's tiles
  const ShockTable::Path* before = nullptr;
  uint64_t output = 0;
  for (uint32_t i = 0; i < members.size() && table.blocks() > 0; ++i) {
    const Option o = Trimmed(portfolio.book[members[i].row]);
    const ShockTable::Path& path = table.PathOf(members[i].row);
    const Effort effort(o, path);
    const bool same_group = i > 0 && members[i].group == members[i - 1].group;
    for (uint32_t block = 0; block < table.blocks(); ++block) {
      const Range places = table.PlacesOf(block);
      const double cost = effort.Cost(static_cast<double>(places.count), path.ladders[block]);
      const uint64_t own = sizeof(Position) + ListBytes(o, path.shocks[places.end() - 1]);
      const uint64_t shocks = places.count * sizeof(Shock);
      // Neighbours on one underlying share its shocks.
      uint64_t bytes = own + (&path == before ? 0 : shocks);
      const auto has_room = [&](const TilePlan& tile) {
        return tile.positions < kTilePositions && tile.bytes + bytes <= kMostBytes &&
               tile.cost + cost <= most_cost;
      };
      if (!same_group || !has_room(tiles[latest[block]])) {
        latest[block] = tiles.size();
        tiles.push_back({.first = i, .block = block, .output = output});
        output += places.count;
        bytes = sizeof(TileHeader) + own + shocks;
      }
      TilePlan& tile = tiles[latest[block]];
      ++tile.positions;
      tile.ladders += path.ladders[block];
      tile.bytes += bytes;
      tile.cost += cost;
    }
    before = &path;
  }
  return tiles;
}

}  // namespace warpcalc::pricing::risk
