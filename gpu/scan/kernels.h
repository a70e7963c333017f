// A unit is a tile, and the kernels compute inclusive scans only.
//
//   input    InputHeader, then the items, padded with the identity to a whole number of runs
//   output   OutputHeader, then as many items
//   scratch  a ticket counter, then a TileState for each tile (CUDA only)
#pragma once

#include <cstdint>

#include "gpu/core/kernel.h"

namespace warpcalc::scan {

struct alignas(kAlignment) InputHeader {
  uint64_t items;
  uint64_t carry;  // the total of all earlier tiles
  bool find_overflow;
};

struct alignas(kAlignment) OutputHeader {
  uint64_t carry;                // the total through the last whole tile, if the piece has one
  uint64_t items_from_overflow;  // how many items lie at or after the first overflow
};

inline constexpr uint64_t kTicketBytes = kAlignment;
inline constexpr uint64_t kTileStateBytes = 16;

void ScanOnCpu(const Batch& batch);
void LaunchScan(const Batch& batch, CudaStreamHandle stream);

// Cost is in bytes of input.
inline constexpr Kernel kScan{"scan", ScanOnCpu, LaunchScan, 2e9, 1.2e10};

}  // namespace warpcalc::scan
