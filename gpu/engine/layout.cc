#include "gpu/engine/layout.h"

namespace warpcalc {
namespace {

// What a piece takes of a slice.
struct Regions {
  uint64_t input;
  uint64_t output;
  uint64_t scratch;

  uint64_t total() const { return AddSizes(AddSizes(input, output), scratch); }
};

Regions RegionsOf(const JobShape& shape, uint64_t units) {
  const auto aligned = [&](const Extent& extent) { return RoundUp(extent.For(units), kAlignment); };
  return {shape.input_at ? 0 : aligned(shape.input), shape.output_at ? 0 : aligned(shape.output),
          aligned(shape.scratch)};
}

}  // namespace

uint64_t Layout::UnitsThatFit(const JobShape& shape, uint64_t device_limit,
                              uint64_t transfer_limit) const {
  const uint64_t upload = TableBytes(pieces_.size() + 1) + input_bytes_;
  const uint64_t taken = upload + output_bytes_ + scratch_bytes_;
  const auto fits = [&](uint64_t units) {
    const Regions more = RegionsOf(shape, units);
    return AddSizes(taken, more.total()) <= device_limit &&
           AddSizes(upload, more.input) <= transfer_limit &&
           AddSizes(output_bytes_, more.output) <= transfer_limit;
  };
  if (fits(shape.units)) return shape.units;
  uint64_t enough = 0;
  uint64_t too_many = shape.units;
  while (too_many - enough > 1) {
    const uint64_t middle = enough + (too_many - enough) / 2;
    (fits(middle) ? enough : too_many) = middle;
  }
  return enough;
}

void Layout::Add(const JobShape& shape, uint64_t units) {
  pieces_.push_back({.first_unit = units_,
                     .units = units,
                     .input = input_bytes_,
                     .output = output_bytes_,
                     .scratch = scratch_bytes_});
  const Regions more = RegionsOf(shape, units);
  units_ += units;
  input_bytes_ += more.input;
  output_bytes_ += more.output;
  scratch_bytes_ += more.scratch;
}

std::vector<Piece> Layout::Pieces() const {
  std::vector<Piece> pieces = pieces_;
  for (Piece& piece : pieces) {
    piece.input += TableBytes(pieces.size());
    piece.output += output_offset();
    piece.scratch += scratch_offset();
  }
  return pieces;
}

uint64_t DeviceBytes(const JobShape& shape, uint64_t units) {
  static_assert(sizeof(Piece) <= kAlignment);
  return AddSizes(kAlignment, RegionsOf(shape, units).total());
}

void BufferSize::Include(const JobShape& shape, uint64_t units) {
  slice = std::max(slice, DeviceBytes(shape, units));
  if (shape.input_at)
    kept = std::max(kept, AddSizes(*shape.input_at, shape.input.For(shape.units)));
  if (shape.output_at)
    kept = std::max(kept, AddSizes(*shape.output_at, shape.output.For(shape.units)));
}

}  // namespace warpcalc
