// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <istream>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/text/scan/type.h"

namespace warpcalc::cli {

struct NpyHeader {
  // Turns items as they are stored into those of `type`.
  void Unpack(std::string& items) const;
  // Where an array in Fortran order stores the item that has this index in C order.
  uint64_t PlaceOf(uint64_t index) const;

  const ScanType* type = nullptr;  // shorter items widen to it, as in the Python package
  size_t stored_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<uint64_t> shape;
  uint64_t items = 1;  // under 2^60
};

// Leaves the stream at the first item.
absl::StatusOr<NpyHeader> ReadNpyHeader(std::istream& in);

// Of the same length for any one-dimensional shape, so it can be written again once that is known.
std::string FormatNpyHeader(const ScanType& type, std::span<const uint64_t> shape);

}  // namespace warpcalc::cli
