// The text that `scan` reads: one number a line, or a column of a table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/text/scan/type.h"
#include "client/cli/text/sheet/cells.h"
#include "client/cli/text/sheet/keys.h"

namespace warpcalc::cli {

struct SeriesSettings {
  const ScanType* type = nullptr;
  bool refuse_rounding = false;  // of an integer that f64 cannot hold
  // Columns, by name.
  std::optional<std::string> items;
  std::optional<std::string> keys;
  std::optional<std::string> coefficients;
  bool runs = false;  // a segment starts wherever the key changes, and there are no groups
  uint64_t row_length = 0;
};

// The consecutive items of a scan that go in one message, packed as they are there.
struct Stretch {
  static constexpr size_t kBytes = size_t{1} << 20;  // of a column, in one message

  bool full() const {
    return items.size() >= kBytes || coefficients.size() * sizeof(double) >= kBytes;
  }

  std::string items;
  std::string missing;               // for each item, 1 if it is only a placeholder
  std::vector<double> coefficients;  // if they are in a column
  std::vector<uint64_t> boundaries;
  std::vector<uint64_t> groups;  // each item's, numbered from 0 as they first appear
};

class SeriesReader {
 public:
  SeriesReader(Sheet& sheet, SeriesSettings settings);

  absl::Status Start();
  // Appends the next row's item, or returns false after the last. A cell that is neither a number
  // nor missing is an error.
  absl::StatusOr<bool> Next(Stretch& stretch);

  // Whether every item so far was written as an integer.
  bool all_integers() const { return all_integers_; }

 private:
  absl::Status AppendItem(size_t column, std::string& raw);
  absl::StatusOr<double> ReadCoefficient(size_t column);

  Sheet& sheet_;
  SeriesSettings settings_;
  Cells cells_{sheet_};
  std::optional<size_t> items_;  // columns
  std::optional<size_t> coefficients_;
  std::optional<Keys> keys_;
  uint64_t count_ = 0;
  bool all_integers_ = true;
};

}  // namespace warpcalc::cli
