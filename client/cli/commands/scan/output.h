#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/cli/commands/scan/gaps.h"
#include "client/cli/commands/scan/input.h"

namespace warpcalc::cli {

// Writes a scan's results in the array's own order: to a .npy file, one a line, or after a table's
// rows. In reverse they wait on a spool until the end. A missing item's result is empty, or in a
// .npy file NaN.
class ScanOutput {
 public:
  ScanOutput(const ScanInput& input, const ScanType& type, const ScanSource& source,
             Output& output);

  // Where the sending thread keeps a table's rows; null if they are not printed.
  Echo* echo() { return echo_ ? &*echo_ : nullptr; }
  // Where it keeps which items are missing.
  Gaps& gaps() { return gaps_; }

  // A reply's packed results.
  absl::Status Take(const std::string& raw);
  absl::Status Finish(Console& console);

 private:
  absl::Status Write(const std::string& raw);
  absl::Status WriteNpy(const std::string& raw, const std::string& missing);
  std::string NpyStart() const;

  const ScanInput& input_;
  const ScanType& type_;
  const bool reverse_;
  const bool npy_;
  Output& output_;
  std::optional<Echo> echo_;
  Gaps gaps_;
  Printer list_;
  Spool spool_;
  uint64_t count_ = 0;
};

}  // namespace warpcalc::cli
