#pragma once

#include <map>
#include <vector>

#include "gpu/engine/job.h"
#include "gpu/pricing/risk/portfolio.h"
#include "gpu/pricing/risk/shock.h"

namespace warpcalc::pricing::risk {

// The shocks of a portfolio's underlyings, in blocks. The scenarios are put in an order that brings
// those of a ladder together, and a *place* is an index in that order.
class ShockTable {
 public:
  // The shocks of one underlying.
  struct Path {
    std::vector<Shock> shocks;      // by place
    std::vector<uint16_t> ladders;  // how many each block has
    Shock least;                    // field by field
    Shock most;
  };

  static constexpr uint64_t kBytesPerShock = sizeof(Shock) + sizeof(uint32_t) + 1;

  // It borrows the portfolio.
  ShockTable(const Portfolio& portfolio, uint32_t block_size);

  uint32_t blocks() const { return DivideRoundingUp(order_.size(), block_size_); }
  Range PlacesOf(uint32_t block) const;
  uint32_t ScenarioAt(uint64_t place) const { return order_[place]; }
  const Path& PathOf(uint32_t row) const { return paths_.at(UnderlyingOf(row)); }

 private:
  uint32_t UnderlyingOf(uint32_t row) const { return shared_ ? 0 : portfolio_.underlying[row]; }
  Shock ShockOf(uint32_t underlying, uint32_t scenario) const;
  Path MakePath(uint32_t underlying) const;

  const Portfolio& portfolio_;
  uint32_t block_size_;
  bool shared_;
  std::vector<uint32_t> order_;
  std::map<uint32_t, Path> paths_;
};

}  // namespace warpcalc::pricing::risk
