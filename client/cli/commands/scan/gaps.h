#pragma once

#include <cstdint>
#include <string>

#include "client/cli/io/spool.h"
#include "client/cli/text/scan/series.h"

namespace warpcalc::cli {

// Remembers which of a scan's items are missing, so that their results can be left empty. One
// thread keeps stretches as it reads them, while another takes their marks in the array's own
// order.
class Gaps {
 public:
  // In `reverse` the last stretch is kept first, and nothing is taken until all are kept.
  Gaps(const ScanType& type, bool skip_nan, bool reverse)
      : type_(type), skip_nan_(skip_nan), reverse_(reverse) {}

  // Also marks the stretch's NaNs as missing, if they are to be skipped.
  absl::Status Keep(Stretch& stretch);
  // For each of the next items, 1 if it is missing.
  absl::StatusOr<std::string> Take(uint64_t count);

 private:
  const ScanType& type_;
  const bool skip_nan_;
  const bool reverse_;
  Spool kept_;
  std::string untaken_;
};

}  // namespace warpcalc::cli
