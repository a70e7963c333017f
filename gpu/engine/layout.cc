#include "gpu/engine/layout.h"

namespace warpcalc {
namespace {

uint64_t Aligned(const Extent& extent, uint64_t units) {
  return RoundUp(extent.For(units), kAlignment);
}

uint64_t RegionBytes(const JobShape& shape, uint64_t units) {
  return AddSizes(AddSizes(Aligned(shape.input, units), Aligned(shape.output, units)),
                  Aligned(shape.scratch, units));
}

}  // namespace

uint64_t Layout::UnitsThatFit(const JobShape& shape, uint64_t device_limit,
                              uint64_t transfer_limit) const {
  const uint64_t upload = TableBytes(pieces_.size() + 1) + input_bytes_;
  const uint64_t taken = upload + output_bytes_ + scratch_bytes_;
  const auto fits = [&](uint64_t units) {
    return AddSizes(taken, RegionBytes(shape, units)) <= device_limit &&
           AddSizes(upload, Aligned(shape.input, units)) <= transfer_limit &&
           AddSizes(output_bytes_, Aligned(shape.output, units)) <= transfer_limit;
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
  units_ += units;
  input_bytes_ += Aligned(shape.input, units);
  output_bytes_ += Aligned(shape.output, units);
  scratch_bytes_ += Aligned(shape.scratch, units);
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
  return AddSizes(kAlignment, RegionBytes(shape, units));
}

}  // namespace warpcalc
