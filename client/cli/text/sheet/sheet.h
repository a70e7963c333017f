#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/text/sheet/columns.h"
#include "client/cli/text/sheet/sides.h"

namespace warpcalc::cli {

// The rows of a file as people save it, without its title, blank rows and footnotes, in constant
// memory. Errors are INVALID_ARGUMENT, and name the file, the line and the flag that would help.
// It is used by one thread at a time.
class Sheet {
 public:
  // `name` is for messages.
  Sheet(std::istream& in, std::string name, Dialect dialect, Notify notify);
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;

  // One of these comes first. The header is whichever of the first lines names the most fields,
  // with whichever delimiter. A list has one number a line, in column 0, and may have a title.
  absl::Status StartTable(std::span<const Field> fields);
  absl::Status StartList();
  void AllowLongIntegers(DigitLimits limits) { csv_.AllowLongIntegers(limits); }
  // Right after StartTable: each line will give two rows. Columns are then those of these rows,
  // though messages and the user's flags still count the file's.
  void Unfold(Sides sides);
  // Right after StartTable: the header is really the first row, and the columns have these names.
  void SupplyHeader(Record names);

  // Sets `place` to the field's column, if it has one. Two that fit it, or a column beside its
  // flag, are an error.
  absl::Status Find(const Field& field, std::optional<size_t>& place);
  // The columns that Find would choose from.
  Candidates CandidatesFor(const Field& field) const {
    return FindCandidates(header(), field, dialect_);
  }
  // The same as Find, for a field that must have a column.
  absl::StatusOr<size_t> Require(const Field& field);
  // `remedy` is another way to give the field, if there is one.
  absl::Status Missing(const Field& field, std::string_view remedy = "") const;
  // Gives the field this column, unless the user has chosen another or ignored this one.
  void Prefer(const std::string& field, size_t column);
  // Keeps the field from this column, unless the user has chosen it.
  void RuleOut(const std::string& field, size_t column) {
    dialect_.ruled_out.emplace(field, header()[column]);
  }
  bool IsMapped(const std::string& field) const { return dialect_.columns.contains(field); }
  // Whether both sides of an unfolded line have this column's cell from one column of the file.
  bool IsShared(size_t column) const {
    return sides_ && FileColumn(column, 0) == FileColumn(column, 1);
  }
  // Whether Find has chosen the column, or the user has ignored it.
  bool IsAccountedFor(size_t column) const;

  // Moves to the next row, or returns false after the last.
  absl::StatusOr<bool> Next();
  // Shows `visit` this row and those in the next 4 MiB, with their lines, until it returns false.
  void LookAhead(const std::function<bool(const Record&, uint64_t)>& visit);
  // The same for a column's cells below this line, but for missing ones and those of footnotes.
  void LookDown(size_t column, const std::function<bool(const std::string&)>& visit);

  const std::string& name() const { return name_; }
  const Record& header() const { return sides_ ? sides_->header : header_; }  // empty for a list
  const std::vector<Record>& title() const { return title_; }  // the lines above a header
  Record& row() { return sides_ ? side_row_ : row_; }          // as wide as the header
  uint64_t line() const { return line_; }
  char delimiter() const { return delimiter_; }
  const Dialect& dialect() const { return dialect_; }

  // About the current line, and one of its columns if that is given.
  absl::Status Error(std::optional<size_t> column, std::string_view message) const;
  // Only the first note on each topic is passed on.
  void Note(const std::string& topic, std::optional<size_t> column, std::string_view message);

 private:
  absl::StatusOr<bool> Read(char delimiter);
  absl::Status ReadSeparatorLine();
  uint64_t FindHeader(std::span<const Field> fields);
  absl::StatusOr<bool> NextLine();
  absl::StatusOr<bool> IsData();
  bool StartsFooter();
  size_t FileColumn(size_t column, size_t side) const;
  std::string Where(std::optional<size_t> column) const;

  std::string name_;
  Dialect dialect_;
  Notify notify_;
  CsvReader csv_;
  char delimiter_ = kNoDelimiter;
  std::vector<Record> title_;
  Record header_;  // as in the file
  Record row_;
  std::optional<Sides> sides_;
  std::optional<size_t> side_;  // of side_row_; empty while a line is being read
  Record side_row_;
  uint64_t line_ = 1;
  uint64_t rows_ = 0;
  uint64_t unlabelled_rows_ = 0;  // whose first cell is blank
  bool last_is_unlabelled_ = false;
  bool in_footer_ = false;
  bool is_row_pending_ = false;  // row_ has been read, but Next has yet to give it
  std::set<size_t> found_;
  std::set<size_t> checked_;  // the file's columns where a stray word or a blank would be noticed
  std::set<std::string> noted_;
  std::vector<std::string> aliases_;  // for one note, before the first row
};

}  // namespace warpcalc::cli
