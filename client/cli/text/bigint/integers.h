// The files that `bigint` reads. Integers come out in the form that IsPlainInteger accepts.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "client/cli/text/sheet/cells.h"

namespace warpcalc::cli {

// Rows of op,a,b,m.
class OperationReader {
 public:
  OperationReader(Sheet& sheet, DigitLimits limits) : sheet_(sheet), limits_(limits) {}

  absl::Status Start();
  // Moves to the next row, or returns false after the last.
  absl::StatusOr<bool> Next();

  // Gives a note if the row has a value that its operation does not take, as it would if a comma
  // had split a number in two.
  void NoteUnused(bool takes_b, bool takes_m);

  uint64_t line() const { return sheet_.line(); }
  std::string_view op() const;
  // a, b and m. One that is missing or is no integer is empty.
  const std::array<std::string, 3>& operands() const { return operands_; }

 private:
  Sheet& sheet_;
  DigitLimits limits_;
  Cells cells_{sheet_};
  size_t op_ = 0;
  std::array<std::optional<size_t>, 3> columns_;
  std::array<std::string, 3> operands_;
};

// A column of integers, every one of which must be valid.
class IntegerReader {
 public:
  IntegerReader(Sheet& sheet, DigitLimits limits) : sheet_(sheet), limits_(limits) {}

  // One of these comes first: for the column `a` of a table, or for one integer a line.
  absl::Status StartTable();
  absl::Status StartList();
  // A file that begins with a lone integer is read as if a header `a` stood above it.
  absl::Status StartTableOrList();
  // The next, which lasts until the next call; empty after the last.
  absl::StatusOr<std::string_view> Next();

 private:
  absl::Status FindColumn(const Field& field);

  Sheet& sheet_;
  DigitLimits limits_;
  Cells cells_{sheet_};
  size_t column_ = 0;
};

// A file that holds exactly one integer.
absl::StatusOr<std::string> ReadOneInteger(Sheet& sheet, DigitLimits limits);

}  // namespace warpcalc::cli
