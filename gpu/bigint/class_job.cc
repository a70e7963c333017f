#include "gpu/bigint/class_job.h"

#include <algorithm>

#include "gpu/bigint/row_class.h"
#include "gpu/core/bytes.h"

namespace warpcalc::bigint {

Header Arguments::header() const {
  Header header{.flipped = flipped};
  for (size_t i = 0; i < operands.size(); ++i)
    header.bits[i] = static_cast<uint32_t>(operands[i].bits());
  if (result_bits > 0) header.bits[2] = result_bits;
  return header;
}

ClassJob::ClassJob(RowStore& store, uint32_t variant)
    : store_(store), variant_(variant), format_(FormatOfVariant(variant)) {}

void ClassJob::Add(uint32_t row, const Header& header) {
  rows_.push_back(row);
  rounds_ = std::max(rounds_, RoundsOfRow(variant_, header));
}

JobShape ClassJob::Shape(DeviceKind device) const {
  JobShape shape = ShapeOfClass(variant_, rounds_, device);
  shape.units = rows_.size();
  shape.input_at = input_at;
  shape.output_at = output_at;
  return shape;
}

void ClassJob::Stage(Range range, std::span<std::byte> input) const {
  const uint64_t bytes = format_.input() * kWordBytes;
  for (uint64_t i = 0; i < range.count; ++i)
    StageWindow(range.first + i, 0, input.subspan(i * bytes, bytes));
}

void ClassJob::Collect(Range range, std::span<const std::byte> output) {
  const uint64_t bytes = format_.output() * kWordBytes;
  for (uint64_t i = 0; i < range.count; ++i)
    CollectWindow(range.first + i, 0, output.subspan(i * bytes, bytes));
}

void ClassJob::StageWindow(uint64_t unit, uint64_t offset, std::span<std::byte> input) const {
  const Arguments arguments = store_.ArgumentsOf(rows_[unit]);
  const Header header = arguments.header();
  std::ranges::fill(input, std::byte{0});
  CopyOverlap(std::as_bytes(std::span(&header, 1)), 0, input, offset);
  for (int i = 0; i < 3; ++i)
    CopyOverlap(arguments.operands[i].magnitude(), format_.Place(i) * kWordBytes, input, offset);
}

void ClassJob::CollectWindow(uint64_t unit, uint64_t offset, std::span<const std::byte> output) {
  uint64_t place = 0;
  for (int i = 0; const std::span<std::byte> result : store_.ResultsOf(rows_[unit])) {
    const uint64_t width = format_.results[i++] * kWordBytes;
    CopyOverlap(output, offset, result.first(std::min<uint64_t>(result.size(), width)), place);
    place += width;
  }
}

}  // namespace warpcalc::bigint
