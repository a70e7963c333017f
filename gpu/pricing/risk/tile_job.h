// A portfolio's tiles as jobs, and the sums that they give.
#pragma once

#include <map>
#include <tuple>

#include "gpu/pricing/risk/tiling.h"

namespace warpcalc::pricing::risk {

// It borrows the portfolio.
struct Tiles {
  // For a cell that has a tile to itself.
  static constexpr uint64_t kBytesPerCell = sizeof(double) + sizeof(uint32_t);
  static constexpr uint64_t kBytesPerTile = 2 * (sizeof(TilePlan) + sizeof(void*));

  Tiles(const Portfolio& portfolio, std::vector<Member> priced, DeviceKind device);

  const Portfolio& portfolio;
  const std::vector<Member> members;
  const ShockTable table;
  const std::vector<TilePlan> plans;
  // For each scenario of each tile: the sum of the positions that were priced, and the rest as
  // bits.
  std::vector<double> sums;
  std::vector<uint32_t> open;
};

// Tiles that are alike in cells, memory and cost. Different jobs can fill in different tiles at the
// same time.
class TileJob final : public Job {
 public:
  using Class = std::tuple<int, int, int>;

  // The jobs that cover all the tiles, which they borrow.
  static std::map<Class, TileJob> For(Tiles& tiles);

  TileJob(Tiles& tiles, int variant) : tiles_(tiles), variant_(variant) {}

  JobShape Shape(DeviceKind device) const override;
  void Stage(Range range, std::span<std::byte> input) const override;
  void Collect(Range range, std::span<const std::byte> output) override;

 private:
  uint32_t scenario_stride() const { return RoundUp(tiles_.table.PlacesOf(0).count, 2); }
  void StageTile(const TilePlan& plan, std::span<std::byte> input) const;

  Tiles& tiles_;
  uint32_t variant_;
  std::vector<const TilePlan*> plans_;
  uint32_t most_bytes_ = 0;
  double ladders_ = 0;
  double cost_ = 0;
};

}  // namespace warpcalc::pricing::risk
