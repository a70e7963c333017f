// A file of positions, as `risk` reads it: a book whose rows have a quantity, an underlying and a
// group.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/text/book/reader.h"

namespace warpcalc::cli {

class PositionReader {
 public:
  // `by` names the column of groups. With none, every row is in the group "total".
  PositionReader(Sheet& sheet, BookSettings settings, std::optional<std::string> by)
      : sheet_(sheet), book_(sheet, std::move(settings)), by_(std::move(by)) {}

  // As in BookReader.
  absl::Status Start();
  absl::StatusOr<bool> Next();

  const BookReader& book() const { return book_; }
  bool names_underlyings() const { return underlying_column_.has_value(); }
  // As the header spells it, if there are groups.
  const std::optional<std::string>& by() const { return by_; }
  // Of the row. The underlying is empty if the file names none.
  std::string_view underlying() const { return underlying_; }
  std::string_view group() const;

 private:
  void TellNamesFromSpots();
  absl::Status FindUnderlying();
  absl::Status FindGroups();
  absl::Status CheckSign() const;

  Sheet& sheet_;
  BookReader book_;
  std::optional<std::string> by_;
  std::optional<size_t> underlying_column_;
  std::optional<size_t> group_column_;
  std::vector<size_t> side_columns_;  // which may say "short"
  std::string underlying_;
};

}  // namespace warpcalc::cli
