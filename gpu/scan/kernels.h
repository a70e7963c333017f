// A unit is a tile, and the kernels compute inclusive forward scans only.
//
//   input    InputHeader, then the items, padded to a whole number of runs; then, if there are
//            segments, a 64-bit word for each run with a bit set for each item that heads one
//   output   OutputHeader, then as many items
//   scratch  a ticket counter, then a state for each tile (CUDA only)
#pragma once

#include <cstdint>
#include <cstring>

#include "gpu/core/kernel.h"

namespace warpcalc::scan {

// Any operator's total, as it travels between slices and messages.
struct AnyTotal {
  uint64_t words[4];

  template <class Total>
  WARPCALC_HD static AnyTotal Of(const Total& total) {
    static_assert(sizeof total <= sizeof words);
    AnyTotal any = {};
    memcpy(&any, &total, sizeof total);
    return any;
  }

  template <class Total>
  WARPCALC_HD Total As() const {
    Total total;
    memcpy(&total, words, sizeof total);
    return total;
  }
};

struct alignas(kAlignment) InputHeader {
  uint64_t items;
  uint64_t heads;  // their offset in the input, or 0
  AnyTotal carry;  // the total of all earlier tiles
  AnyTotal start;  // the total before a head
  bool find_overflow;
};

struct alignas(kAlignment) OutputHeader {
  AnyTotal carry;                // the total through the last whole tile, if the piece has one
  uint64_t items_from_overflow;  // how many items lie at or after the first overflow
  // Some run's totals did not agree (step 6 of order.h). A card does not act on that, so its
  // results and its carry are then void.
  bool needs_walk;
};

inline constexpr uint64_t kTicketBytes = kAlignment;
template <class Total>
inline constexpr uint64_t kTileStateBytes = (sizeof(Total) + 7) / 8 * 16;

// Follows every step of order.h. The output's header starts as zeros.
void ScanPiece(uint32_t variant, const std::byte* input, std::byte* output);

void ScanOnCpu(const Batch& batch);
void LaunchScan(const Batch& batch, CudaStreamHandle stream);

// Cost is in bytes of input.
inline constexpr Kernel kScan{"scan", ScanOnCpu, LaunchScan, 2e9, 1.2e10};

}  // namespace warpcalc::scan
