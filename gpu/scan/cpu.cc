#include <algorithm>
#include <array>
#include <bit>

#include "gpu/core/sizes.h"
#include "gpu/scan/kernels.h"
#include "gpu/scan/order.h"
#include "gpu/scan/settings.h"

namespace warpcalc::scan {
namespace {

template <class Op>
class PieceScanner {
 public:
  PieceScanner(const std::byte* input, std::byte* output)
      : header_(*reinterpret_cast<const InputHeader*>(input)),
        result_(*reinterpret_cast<OutputHeader*>(output)),
        input_(reinterpret_cast<const Item*>(input + sizeof(InputHeader))),
        heads_(header_.heads == 0 ? nullptr
                                  : reinterpret_cast<const uint64_t*>(input + header_.heads)),
        output_(reinterpret_cast<Item*>(output + sizeof(OutputHeader))),
        start_(header_.start.As<Total>()) {}

  // The vectorised form also has the fused multiply-add that compensated products need.
  WARPCALC_VECTORISED void Scan() {
    Partial<Op> prefix{header_.carry.As<Total>()};
    const uint64_t runs = DivideRoundingUp(header_.items, kRunItems);
    for (uint64_t tile = 0; tile < runs; tile += kRunsPerTile) {
      Partial<Op> groups;
      Total total = prefix.Then(groups).total;
      for (uint64_t first = tile; first < std::min(runs, tile + kRunsPerTile);
           first += kRunsPerGroup) {
        const uint64_t count = std::min<uint64_t>(runs - first, kRunsPerGroup);
        const std::array<Partial<Op>, kRunsPerGroup> through = ScanGroup(first, count);
        for (uint64_t i = 0; i < count; ++i) {
          const Total walked = ScanRun(first + i, Op::StartOfRun(total));
          const Total regrouped = prefix.Then(groups.Then(through[i])).total;
          const bool agree = Op::Agree(walked, regrouped);
          total = agree ? regrouped : Op::StartOfRun(walked);
          if (!agree) result_.needs_walk = true;
        }
        groups = groups.Then(through.back());
      }
      prefix = {total};
      if ((tile + kRunsPerTile) * kRunItems <= header_.items)
        result_.carry = AnyTotal::Of(prefix.total);
    }
  }

 private:
  using Item = typename Op::Item;
  using Total = typename Op::Total;
  static constexpr uint64_t kRunItems = kRunBytes / sizeof(Item);

  uint64_t HeadsOf(uint64_t run) const { return heads_ == nullptr ? 0 : heads_[run]; }

  [[gnu::always_inline]] std::array<Partial<Op>, kRunsPerGroup> ScanGroup(uint64_t first,
                                                                          uint64_t count) const {
    std::array<Partial<Op>, kRunsPerGroup> runs;
    for (uint64_t run = 0; run < count; ++run) {
      // Only the items from the last head on count.
      const uint64_t heads = HeadsOf(first + run);
      Total total = heads == 0 ? Op::Identity() : start_;
      for (uint64_t i = std::bit_width(heads | 1) - 1; i < kRunItems; ++i)
        total = Op::Take(total, input_[(first + run) * kRunItems + i]);
      runs[run] = {total, heads != 0};
    }
    for (int distance = 1; distance < kRunsPerGroup; distance *= 2) {
      for (int i = kRunsPerGroup - 1; i >= distance; --i)
        runs[i] = runs[i - distance].Then(runs[i]);
    }
    return runs;
  }

  // Returns the total through the run.
  [[gnu::always_inline]] Total ScanRun(uint64_t run, Total total) {
    uint64_t heads = HeadsOf(run);
    uint64_t overflow = UINT64_MAX;
    for (uint64_t i = run * kRunItems; i < (run + 1) * kRunItems; ++i, heads /= 2) {
      const Total before = heads % 2 != 0 ? start_ : total;
      total = Op::Take(before, input_[i]);
      if (Op::Overflows(before, input_[i], total)) overflow = std::min(overflow, i);
      output_[i] = Op::Result(total);
    }
    if (overflow < header_.items && header_.find_overflow && result_.items_from_overflow == 0)
      result_.items_from_overflow = header_.items - overflow;
    return total;
  }

  const InputHeader& header_;
  OutputHeader& result_;
  const Item* input_;
  const uint64_t* heads_;
  Item* output_;
  Total start_;
};

}  // namespace

void ScanPiece(uint32_t variant, const std::byte* input, std::byte* output) {
  VisitOperator(variant, [&]<class Op>(Op) { PieceScanner<Op>(input, output).Scan(); });
}

void ScanOnCpu(const Batch& batch) {
  for (uint32_t i = 0; i < batch.piece_count; ++i) {
    const Piece& piece = batch.piece(i);
    ScanPiece(batch.variant, batch.memory + piece.input, batch.memory + piece.output);
  }
}

}  // namespace warpcalc::scan
