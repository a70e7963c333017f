#include "gpu/scan/job.h"

#include <algorithm>

#include "gpu/core/bytes.h"
#include "gpu/scan/order.h"

namespace warpcalc::scan {

Scanner::Scanner(const Settings& settings)
    : settings_(settings),
      item_bytes_(KernelItemBytes(settings)),
      neutral_(item_bytes_),
      start_(StartOf(settings)) {
  VisitOperator(settings.variant(), [&]<class Op>(Op) {
    Store(neutral_, typename Op::Item{Op::kNeutral});
    state_bytes_ = kTileStateBytes<typename Op::Total>;
  });
  progress_.carry = start_;
  std::ranges::copy(neutral_, progress_.delayed.begin());
}

void Scanner::Begin(const Stretch& stretch) {
  stretch_ = stretch;
  MarkHeads(settings_, stretch, progress_);
  if (!IsPlain(settings_)) Arrange(settings_, stretch, neutral_, progress_, arranged_);
  items_ = IsPlain(settings_) ? stretch.items : arranged_;
}

std::optional<uint64_t> Scanner::End() {
  std::vector<std::byte>& open = progress_.open_tile;
  const uint64_t bytes = open.size() + items_.size();
  if (bytes >= kTileBytes) open.clear();
  const std::span<const std::byte> rest = items_.last(bytes % kTileBytes - open.size());
  open.insert(open.end(), rest.begin(), rest.end());
  if (!progress_.heads.empty()) {
    const auto heads = std::span(progress_.heads).subspan(bytes / kTileBytes * kRunsPerTile);
    progress_.heads = std::ranges::count(heads, 0U) == std::ssize(heads)
                          ? std::vector<uint64_t>()
                          : std::vector(heads.begin(), heads.end());
  }
  progress_.position += items_.size() / item_bytes_;
  items_ = {};
  arranged_ = std::vector<std::byte>();
  return overflow_;
}

uint64_t Scanner::UnitBytes() const {
  return std::min<uint64_t>(RoundUp(progress_.open_tile.size() + items_.size(), kRunBytes),
                            kTileBytes);
}

JobShape Scanner::Shape(DeviceKind /*device*/) const {
  const uint64_t bytes = items_.empty() ? 0 : progress_.open_tile.size() + items_.size();
  const uint64_t head_bytes =
      progress_.heads.empty() ? 0 : UnitBytes() / kRunBytes * sizeof(uint64_t);
  return {.kernel = &kScan,
          .variant = settings_.variant(),
          .units = DivideRoundingUp(bytes, kTileBytes),
          .unit_cost = static_cast<double>(UnitBytes()),
          .units_per_multiprocessor = 6,
          .kind = Ordered(),
          .input = {sizeof(InputHeader), UnitBytes() + head_bytes},
          .output = {sizeof(OutputHeader), UnitBytes()},
          .scratch = {kTicketBytes, state_bytes_}};
}

Range Scanner::BytesOf(Range tiles) const {
  const uint64_t first = tiles.first * kTileBytes;
  return {first,
          std::min(tiles.count * kTileBytes, progress_.open_tile.size() + items_.size() - first)};
}

void Scanner::Stage(Range range, std::span<std::byte> input) const {
  const std::vector<std::byte>& open = progress_.open_tile;
  const Range bytes = BytesOf(range);
  const uint64_t runs = DivideRoundingUp(bytes.count, kRunBytes);
  const uint64_t heads = progress_.heads.empty() ? 0 : sizeof(InputHeader) + runs * kRunBytes;
  Store(input, InputHeader{.items = bytes.count / item_bytes_,
                           .heads = heads,
                           .carry = progress_.carry,
                           .start = start_,
                           .find_overflow = !settings_.wrap});
  const std::span<std::byte> items = input.subspan(sizeof(InputHeader));
  const uint64_t old = range.first == 0 ? open.size() : 0;
  std::copy_n(open.begin(), old, items.begin());
  std::ranges::copy(items_.subspan(bytes.first + old - open.size(), bytes.count - old),
                    &items[old]);
  for (uint64_t at = bytes.count; at % kRunBytes != 0; at += item_bytes_)
    std::ranges::copy(neutral_, &items[at]);
  if (heads != 0) {
    std::ranges::copy(
        std::as_bytes(std::span(progress_.heads).subspan(range.first * kRunsPerTile, runs)),
        &input[heads]);
  }
}

void Scanner::Collect(Range range, std::span<const std::byte> output) {
  if (Load<OutputHeader>(output).needs_walk) {
    Redo(range);
  } else {
    Accept(range, output);
  }
}

// A walk is serial, so a core is quicker at it than a card, which stays free for other work.
void Scanner::Redo(Range range) {
  constexpr size_t kHeadBytes = kRunsPerTile * sizeof(uint64_t);
  alignas(kAlignment) std::array<std::byte, sizeof(InputHeader) + kTileBytes + kHeadBytes> input;
  alignas(kAlignment) std::array<std::byte, sizeof(OutputHeader) + kTileBytes> output;
  for (uint64_t tile = range.first; tile < range.end(); ++tile) {
    Stage({tile, 1}, input);
    Store(output, OutputHeader{});
    ScanPiece(settings_.variant(), input.data(), output.data());
    Accept({tile, 1}, output);
  }
  tiles_redone_ += range.count;
}

void Scanner::Accept(Range range, std::span<const std::byte> output) {
  const uint64_t open = progress_.open_tile.size();
  const Range bytes = BytesOf(range);
  const auto header = Load<OutputHeader>(output);
  if (bytes.count >= kTileBytes) progress_.carry = header.carry;
  if (!overflow_ && header.items_from_overflow != 0)
    overflow_ =
        progress_.position + (bytes.end() - open) / item_bytes_ - header.items_from_overflow;

  const uint64_t old = range.first == 0 ? open : 0;
  Deliver(settings_, stretch_, (bytes.first + old - open) / item_bytes_,
          output.subspan(sizeof(OutputHeader) + old, bytes.count - old));
}

}  // namespace warpcalc::scan
