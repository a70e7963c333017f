// The one order in which both devices apply an operator.
//
// The input is cut at absolute positions into tiles of 32 KiB, and a tile into runs of 256 bytes.
//   1. A run's total is its items, taken left to right.
//   2. Each group of 32 run totals is scanned by doubling (Kogge-Stone).
//   3. The groups' totals, combined left to right, give each group's prefix and the tile's total.
//   4. Tile totals, combined left to right, give each tile's prefix.
//   5. A run starts from tile prefix + (group prefix + prefix in the group) and takes in its items
//      left to right.
//   6. So the total at the end of each run is known twice: walked, from step 5, and regrouped, as
//      the start of the next run or the next tile's prefix. Unless the operator finds that the two
//      agree, regrouping was unsafe, and the scan goes on from the walked total instead.
// At the head of a segment the total starts afresh, and whatever lay before it is never combined
// with it. An output depends only on the items up to its own, so a partial tile can be padded.
#pragma once

#include "gpu/core/portable.h"

namespace warpcalc::scan {

inline constexpr int kRunBytes = 256;
inline constexpr int kRunsPerGroup = 32;
// H200, 2^28 floats: tiles of four groups take 0.65 ms, and of two 0.74 ms at best.
inline constexpr int kGroupsPerTile = 4;
inline constexpr int kRunsPerTile = kRunsPerGroup * kGroupsPerTile;
inline constexpr int kTileBytes = kRunBytes * kRunsPerTile;

// The total of a stretch, from its last head if it has one.
template <class Op>
struct Partial {
  typename Op::Total total = Op::Identity();
  bool restarted = false;

  WARPCALC_HD Partial Then(const Partial& later) const {
    return later.restarted ? later : Partial{Op::Combine(total, later.total), restarted};
  }
};

}  // namespace warpcalc::scan
