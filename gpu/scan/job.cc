#include "gpu/scan/job.h"

#include <algorithm>

#include "gpu/core/bytes.h"
#include "gpu/scan/kernels.h"

namespace warpcalc::scan {

uint64_t ItemBytes(ItemType type) {
  return VisitItemType(type, [](auto item) { return sizeof item; });
}

Scanner::Scanner(const Settings& settings)
    : settings_(settings), item_bytes_(ItemBytes(settings.type)) {
  VisitOperator(VariantOf(settings.op, settings.type), [&]<class Op>(Op) {
    Store(identity_, Op::kIdentity);
    Store(last_result_, Op::kEmpty);
    carry_ = ToBits(Identity<Op>());
  });
}

void Scanner::Begin(std::span<const std::byte> input, std::span<std::byte> output) {
  input_ = input;
  output_ = output;
}

std::optional<uint64_t> Scanner::End() {
  const uint64_t open_bytes = (open_tile_.size() + input_.size()) % kTileBytes;
  if (open_tile_.size() + input_.size() >= kTileBytes) open_tile_.clear();
  const std::span<const std::byte> rest = input_.last(open_bytes - open_tile_.size());
  open_tile_.insert(open_tile_.end(), rest.begin(), rest.end());
  position_ += input_.size() / item_bytes_;
  Begin({}, {});

  const uint64_t delay = settings_.exclusive ? 1 : 0;
  if (overflow_ && *overflow_ + delay < position_) return *overflow_ + delay;
  return std::nullopt;
}

JobShape Scanner::Shape(DeviceKind /*device*/) const {
  const uint64_t bytes = input_.empty() ? 0 : open_tile_.size() + input_.size();
  const uint64_t tile_bytes = std::min<uint64_t>(RoundUp(bytes, kRunBytes), kTileBytes);
  return {.kernel = &kScan,
          .variant = VariantOf(settings_.op, settings_.type),
          .units = DivideRoundingUp(bytes, kTileBytes),
          .unit_cost = static_cast<double>(tile_bytes),
          .units_per_multiprocessor = 6,
          .ordered = true,
          .input = {sizeof(InputHeader), tile_bytes},
          .output = {sizeof(OutputHeader), tile_bytes},
          .scratch = {kTicketBytes, kTileStateBytes}};
}

Range Scanner::BytesOf(Range tiles) const {
  const uint64_t first = tiles.first * kTileBytes;
  return {first, std::min(tiles.count * kTileBytes, open_tile_.size() + input_.size() - first)};
}

void Scanner::Stage(Range range, std::span<std::byte> input) const {
  const Range bytes = BytesOf(range);
  Store(input,
        InputHeader{
            .items = bytes.count / item_bytes_, .carry = carry_, .find_overflow = !settings_.wrap});
  const std::span<std::byte> items = input.subspan(sizeof(InputHeader));
  const uint64_t old = range.first == 0 ? open_tile_.size() : 0;
  std::copy_n(open_tile_.begin(), old, items.begin());
  std::ranges::copy(input_.subspan(bytes.first + old - open_tile_.size(), bytes.count - old),
                    items.subspan(old).begin());
  for (uint64_t at = bytes.count; at % kRunBytes != 0; at += item_bytes_) {
    std::copy_n(identity_.begin(), item_bytes_, items.subspan(at).begin());
  }
}

void Scanner::Collect(Range range, std::span<const std::byte> output) {
  const Range bytes = BytesOf(range);
  const auto header = Load<OutputHeader>(output);
  if (bytes.count >= kTileBytes) carry_ = header.carry;
  const uint64_t end = bytes.first + bytes.count - open_tile_.size();  // in input_ and output_
  if (!overflow_ && header.items_from_overflow != 0) {
    overflow_ = position_ + end / item_bytes_ - header.items_from_overflow;
  }

  const uint64_t old = range.first == 0 ? open_tile_.size() : 0;
  std::span<const std::byte> results =
      output.subspan(sizeof(OutputHeader) + old, bytes.count - old);
  std::span<std::byte> to = output_.subspan(end - results.size(), results.size());
  if (settings_.exclusive) {
    std::copy_n(last_result_.begin(), item_bytes_, to.begin());
    std::ranges::copy(results.last(item_bytes_), last_result_.begin());
    results = results.first(results.size() - item_bytes_);
    to = to.subspan(item_bytes_);
  }
  std::ranges::copy(results, to.begin());
}

}  // namespace warpcalc::scan
