// Which positions and scenarios are added up together. That fixes the order of every sum, so it
// depends on nothing but the portfolio and the kind of device.
#pragma once

#include "gpu/pricing/risk/shock_table.h"

namespace warpcalc::pricing::risk {

// A position that has a price today.
struct Member {
  uint32_t row;
  uint32_t group;  // its index among the portfolio's groups
  double today;
};

struct TilePlan {
  uint32_t first = 0;  // among the members
  uint32_t positions = 0;
  uint32_t block = 0;
  uint32_t ladders = 0;
  uint64_t bytes = 0;   // of input
  uint64_t output = 0;  // the scenarios of all the tiles before it
  double cost = 0;      // in valuations by the formula
};

// The scenarios in a block. A core's are few, so that one position does not hold it for long.
inline uint32_t BlockSize(DeviceKind device) { return device == DeviceKind::kCuda ? 256 : 32; }

// The bytes of a trimmed option's curves and aged dividends under a block that ends with `last`.
uint64_t ListBytes(const Option& o, const Shock& last);

// The members of a group must be neighbours.
std::vector<TilePlan> PlanTiles(const Portfolio& portfolio, const ShockTable& table,
                                std::span<const Member> members, DeviceKind device);

}  // namespace warpcalc::pricing::risk
