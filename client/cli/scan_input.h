// The files that `scan` reads, as stretches in the order that they are sent.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/scan_type.h"

namespace warpcalc::cli {

struct Stretch {
  v1::ScanRequest request;        // its items, coefficients and boundaries
  std::vector<std::string> rows;  // from CSV: each item's cells
};

class ScanInput {
 public:
  static absl::StatusOr<std::unique_ptr<ScanInput>> Open(const ScanFlags& flags);
  virtual ~ScanInput() = default;

  // Fills an empty stretch, or returns false after the last.
  virtual absl::StatusOr<bool> Read(Stretch& stretch) = 0;

  const ScanType* type = nullptr;
  std::optional<std::vector<uint64_t>> shape;  // of a .npy file
  uint64_t row_length = 0;                     // if the stretches have no boundaries of their own
  std::string header;                          // of CSV, without a line end
};

}  // namespace warpcalc::cli
