// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <istream>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/text/scan_type.h"

namespace warpcalc::cli {

struct NpyHeader {
  const ScanType* type = nullptr;
  bool big_endian = false;
  std::vector<uint64_t> shape;
  uint64_t items = 1;  // under 2^60
};

// Leaves the stream at the first item. The array must be in C order.
absl::StatusOr<NpyHeader> ReadNpyHeader(std::istream& in);

// Of the same length for any one-dimensional shape, so it can be written again once that is known.
std::string FormatNpyHeader(const ScanType& type, std::span<const uint64_t> shape);

}  // namespace warpcalc::cli
