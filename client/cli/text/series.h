// The text that `scan` reads: one number a line, or a column of a table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "client/cli/text/cells.h"
#include "client/cli/text/scan_type.h"

namespace warpcalc::cli {

struct SeriesSettings {
  const ScanType* type = nullptr;
  bool refuse_rounding = false;  // of an integer that f64 cannot hold
  // Columns, by name.
  std::optional<std::string> items;
  std::optional<std::string> keys;
  std::optional<std::string> coefficients;
  bool keys_may_return = false;
  uint64_t row_length = 0;
};

// Consecutive items of a scan, packed as in its messages.
struct Stretch {
  std::string items;
  std::string coefficients;  // f64, whatever the items are
  std::vector<uint64_t> boundaries;
};

class SeriesReader {
 public:
  SeriesReader(Sheet& sheet, SeriesSettings settings);

  absl::Status Start();
  // Appends the next row's item, or returns false after the last. Any bad cell is an error.
  absl::StatusOr<bool> Next(Stretch& stretch);

  // Whether every item so far was written as an integer.
  bool all_integers() const { return all_integers_; }

 private:
  absl::Status Append(size_t column, const ScanType& type, std::string& raw);
  absl::StatusOr<bool> StartsGroup(size_t column);

  Sheet& sheet_;
  SeriesSettings settings_;
  Cells cells_{sheet_};
  std::optional<size_t> items_;  // columns
  std::optional<size_t> keys_;
  std::optional<size_t> coefficients_;
  uint64_t count_ = 0;
  bool all_integers_ = true;
  std::optional<std::string> key_;
  absl::flat_hash_set<size_t> earlier_keys_;  // hashes, which take the same room for any key
};

}  // namespace warpcalc::cli
