// Which underlying each position has. tests/cases/risk.toml holds the rules in step with those of
// the Python package.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

class UnderlyingReader {
 public:
  explicit UnderlyingReader(Sheet& sheet) : sheet_(sheet) {}

  // A column named "Underlying" or "Stock" may hold names or prices, so its cells decide. Call this
  // before the book's columns are found. `has_spot` says that a flag gives the spot.
  absl::Status TellNamesFromSpots(bool has_spot);
  // Call this after the book's columns are found.
  absl::Status FindColumns();
  bool has_columns() const { return !names_.empty() || !contracts_.empty() || numbers_; }

  // The current row's: the first plain name in its columns, or else the root of its option's
  // symbol. It is empty if the row has neither.
  absl::StatusOr<std::string> Read(double spot) const;

 private:
  std::string NameInText() const;

  Sheet& sheet_;
  std::vector<size_t> names_;      // columns, the surest first
  std::vector<size_t> contracts_;  // whose plain text may be a description
  std::optional<size_t> numbers_;  // whole ones, which may be names or prices
};

}  // namespace warpcalc::cli
