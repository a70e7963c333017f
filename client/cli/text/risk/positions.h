// A file of positions, as `risk` reads it: a book whose rows have a quantity, an underlying and a
// group.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "client/cli/text/book/reader.h"
#include "client/cli/text/risk/directions.h"
#include "client/cli/text/risk/underlyings.h"

namespace warpcalc::cli {

class PositionReader {
 public:
  // `by` names the column of groups. With none, every row is in the group "total".
  // `shocks_by_underlying` says that the scenarios name some.
  PositionReader(Sheet& sheet, BookSettings settings, std::optional<std::string> by,
                 bool shocks_by_underlying)
      : sheet_(sheet),
        book_(sheet, std::move(settings)),
        by_(std::move(by)),
        shocks_by_underlying_(shocks_by_underlying) {}

  // As in BookReader.
  absl::Status Start();
  absl::StatusOr<bool> Next();

  const BookReader& book() const { return book_; }
  bool names_underlyings() const { return underlyings_.has_columns(); }
  // As the header spells it, if there are groups.
  const std::optional<std::string>& by() const { return by_; }
  // Of the row. The underlying is empty if the file names none.
  std::string_view underlying() const { return underlying_; }
  std::string_view group() const;

 private:
  absl::Status FindGroups();

  Sheet& sheet_;
  BookReader book_;
  std::optional<std::string> by_;
  bool shocks_by_underlying_;
  UnderlyingReader underlyings_{sheet_};
  std::optional<Directions> directions_;
  std::optional<size_t> group_column_;
  std::string underlying_;
};

}  // namespace warpcalc::cli
