// How a tile lies in a batch, and how a kernel sees it. A tile is up to 32 positions of one group,
// by a block of scenarios. It has a *cell* for the price of each position in each scenario.
//
//   input    | Strides | for each tile: TileHeader, Positions, their shocks and lists |
//   output   | for each tile: a sum for each scenario, then its open positions as bits |
//   scratch  | the queues' lengths | for each tile: its cells, then as many entries of the queues |
//
// A launch's variant is the base 2 logarithm of the cells that each of its tiles has room for.
#pragma once

#include "gpu/core/sizes.h"
#include "gpu/pricing/kernels.h"
#include "gpu/pricing/risk/shock.h"

namespace warpcalc::pricing::risk {

inline constexpr uint32_t kTilePositions = 32;

struct Strides {
  uint32_t input;      // bytes from one tile to the next
  uint32_t scenarios;  // that each tile's output has room for; even

  static constexpr uint32_t kOutputPerScenario = sizeof(double) + sizeof(uint32_t);
  static constexpr uint32_t kScratchPerCell = sizeof(double) + sizeof(uint32_t);
};

struct TileHeader {
  uint32_t positions;
  uint32_t scenarios;
};

// Its option is trimmed, and has a price today.
struct Position {
  double size;
  double today;
  double spot;
  double strike;
  double rate;
  double dividend_yield;
  double volatility;
  double expiry_years;
  // In bytes from the tile's start. The lists are both curves, then the dividends at each age.
  uint32_t shocks;
  uint32_t lists;
  uint16_t rate_points;
  uint16_t yield_points;
  uint16_t dividends;
  bool american;
  bool call;
};

// The ladders that wait for a solve, each named by its first cell. The two queues fill one array
// from its two ends, and the array runs through all the batch's tiles.
enum class Queue : uint8_t { kBoundary, kGrid };

WARPCALC_HD uint32_t& LengthOf(const Batch& batch, Queue queue) {
  return batch.At<uint32_t>(batch.piece(0).scratch)[static_cast<int>(queue)];
}

class Tile {
 public:
  WARPCALC_HD Tile(const Batch& batch, uint64_t unit) : capacity_(1U << batch.variant) {
    const Piece& piece = batch.PieceOf(unit);
    const uint64_t index = unit - piece.first_unit;
    const Strides strides = *batch.At<const Strides>(piece.input);
    input_ = batch.At<const std::byte>(piece.input + sizeof strides + index * strides.input);
    sums_ =
        batch.At<double>(piece.output + index * strides.scenarios * Strides::kOutputPerScenario);
    open_ = reinterpret_cast<uint32_t*>(sums_ + strides.scenarios);
    cells_ = batch.At<double>(piece.scratch + 2 * sizeof(uint32_t) +
                              index * capacity_ * Strides::kScratchPerCell);
  }

  WARPCALC_HD uint32_t positions() const { return In<TileHeader>(0)->positions; }
  WARPCALC_HD uint32_t scenarios() const { return In<TileHeader>(0)->scenarios; }
  WARPCALC_HD const Position& position(uint32_t i) const {
    return In<Position>(sizeof(TileHeader))[i];
  }
  template <class T>
  WARPCALC_HD const T* In(uint32_t offset) const {
    return reinterpret_cast<const T*>(input_ + offset);
  }

  // Position by position. A cell with no price yet is NaN.
  WARPCALC_HD double* cells() const { return cells_; }
  WARPCALC_HD uint32_t* entries() const { return reinterpret_cast<uint32_t*>(cells_ + capacity_); }
  WARPCALC_HD double* sums() const { return sums_; }
  WARPCALC_HD uint32_t* open() const { return open_; }

 private:
  uint32_t capacity_;
  const std::byte* input_;
  double* sums_;
  uint32_t* open_;
  double* cells_;
};

WARPCALC_HD uint32_t& EntryOf(const Batch& batch, Queue queue, uint32_t index) {
  if (queue == Queue::kGrid)
    index = static_cast<uint32_t>(batch.units << batch.variant) - 1 - index;
  return Tile(batch, index >> batch.variant).entries()[index & ((1U << batch.variant) - 1)];
}

// One cell, and those after it in its ladder if it starts one: its *rungs*.
class Cell {
 public:
  WARPCALC_HD Cell(const Tile& tile, uint32_t index)
      : position_(&tile.position(index / tile.scenarios())),
        shocks_(tile.In<Shock>(position_->shocks) + index % tile.scenarios()),
        lists_(tile.In<CurvePoint>(position_->lists)),
        prices_(tile.cells() + index) {}

  WARPCALC_HD const Position& position() const { return *position_; }
  WARPCALC_HD const Shock& shock() const { return *shocks_; }
  WARPCALC_HD int rungs() const { return shocks_->ladder; }
  WARPCALC_HD double spot(int rung = 0) const { return position_->spot * shocks_[rung].growth; }
  WARPCALC_HD double& price(int rung = 0) const { return prices_[rung]; }
  WARPCALC_HD bool Waits(int rung) const { return std::isnan(price(rung)) && IsPrice(spot(rung)); }

  // With today's spot, and neither checked nor trimmed.
  WARPCALC_HD Option shifted() const {
    const Position& p = *position_;
    const auto* aged = reinterpret_cast<const Dividend*>(lists_ + p.rate_points + p.yield_points);
    return Shifted({p.american,
                    p.call,
                    p.spot,
                    p.strike,
                    p.rate,
                    p.dividend_yield,
                    p.volatility,
                    p.expiry_years,
                    {aged + size_t{shocks_->age} * p.dividends, p.dividends},
                    {lists_, p.rate_points},
                    {lists_ + p.rate_points, p.yield_points}},
                   *shocks_);
  }

 private:
  const Position* position_;
  const Shock* shocks_;
  const CurvePoint* lists_;
  double* prices_;
};

WARPCALC_HD Cell Queued(const Batch& batch, Queue queue, uint32_t index) {
  const uint32_t entry = EntryOf(batch, queue, index);
  return {Tile(batch, entry >> batch.variant), entry & ((1U << batch.variant) - 1)};
}

}  // namespace warpcalc::pricing::risk
