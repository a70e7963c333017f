#include <algorithm>
#include <array>
#include <span>

#include "gpu/core/sizes.h"
#include "gpu/scan/kernels.h"
#include "gpu/scan/math.h"

namespace warpcalc::scan {
namespace {

template <class Op>
class TileScanner {
 public:
  using Item = typename Op::Item;
  using Total = typename Op::Total;
  static constexpr uint64_t kRunItems = kRunBytes / sizeof(Item);
  static constexpr uint64_t kTileItems = kTileBytes / sizeof(Item);

  static void ScanPiece(const Batch& batch, const Piece& piece) {
    const InputHeader& header = *batch.At<const InputHeader>(piece.input);
    OutputHeader& result = *batch.At<OutputHeader>(piece.output);
    const Item* const input = batch.At<const Item>(piece.input + sizeof(InputHeader));
    Item* const output = batch.At<Item>(piece.output + sizeof(OutputHeader));

    auto prefix = FromBits<Total>(header.carry);
    for (uint64_t first = 0; first < header.items; first += kTileItems) {
      const uint64_t items = std::min(header.items - first, kTileItems);
      const uint64_t runs = DivideRoundingUp(items, kRunItems);
      const std::array<Total, kRunsPerTile + 1> in_tile = RunPrefixes(input + first, runs);
      for (uint64_t run = 0; run < runs; ++run) {
        const uint64_t start = first + run * kRunItems;
        const uint64_t overflow =
            ScanRun(Op::Combine(prefix, in_tile[run]), input + start, output + start);
        if (overflow < kRunItems && header.find_overflow && result.items_from_overflow == 0) {
          result.items_from_overflow = header.items - (start + overflow);
        }
      }
      prefix = Op::Combine(prefix, in_tile.back());
      if (items == kTileItems) result.carry = ToBits(prefix);
    }
  }

 private:
  // What precedes each run within the tile, and last the tile's total.
  static std::array<Total, kRunsPerTile + 1> RunPrefixes(const Item* input, uint64_t runs) {
    std::array<Total, kRunsPerTile + 1> prefixes{};
    Total before_group = Identity<Op>();
    for (uint64_t first = 0; first < runs; first += kRunsPerGroup) {
      std::array<Total, kRunsPerGroup> totals{};
      totals.fill(Identity<Op>());
      for (uint64_t run = first; run < std::min(runs, first + kRunsPerGroup); ++run) {
        for (const Item item : std::span(input + run * kRunItems, kRunItems)) {
          totals[run - first] = Op::Combine(totals[run - first], static_cast<Total>(item));
        }
      }
      for (int distance = 1; distance < kRunsPerGroup; distance *= 2) {
        for (int i = kRunsPerGroup - 1; i >= distance; --i) {
          totals[i] = Op::Combine(totals[i - distance], totals[i]);
        }
      }
      prefixes[first] = before_group;
      for (int i = 1; i < kRunsPerGroup; ++i)
        prefixes[first + i] = Op::Combine(before_group, totals[i - 1]);
      before_group = Op::Combine(before_group, totals.back());
    }
    prefixes.back() = before_group;
    return prefixes;
  }

  // Returns the first item that overflowed, or kRunItems.
  static uint64_t ScanRun(Total total, const Item* input, Item* output) {
    uint64_t overflow = kRunItems;
    for (uint64_t i = 0; i < kRunItems; ++i) {
      const auto item = static_cast<Total>(input[i]);
      const Total next = Op::Combine(total, item);
      if (Op::Overflows(total, item, next)) overflow = std::min(overflow, i);
      total = next;
      output[i] = ToItem<Op>(total);
    }
    return overflow;
  }
};

}  // namespace

void ScanOnCpu(const Batch& batch) {
  VisitOperator(batch.variant, [&]<class Op>(Op) {
    for (uint32_t i = 0; i < batch.piece_count; ++i)
      TileScanner<Op>::ScanPiece(batch, batch.piece(i));
  });
}

}  // namespace warpcalc::scan
