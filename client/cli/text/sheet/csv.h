// Delimited text: RFC 4180, with any delimiter and any kind of line end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/text/sheet/decoder.h"

namespace warpcalc::cli {

using Record = std::vector<std::string>;

// As a delimiter, makes each line one cell.
inline constexpr char kNoDelimiter = '\n';

// The most digits in an integer.
struct DigitLimits {
  size_t decimal = 0;
  size_t hex = 0;
};

// Holds one record of at most 1 MiB, and whatever a Bookmark keeps. Its errors name no place.
class CsvReader {
 public:
  // Takes the reader back to where it was when this was made. They nest.
  class Bookmark {
   public:
    explicit Bookmark(CsvReader& reader);
    Bookmark(const Bookmark&) = delete;
    Bookmark& operator=(const Bookmark&) = delete;
    ~Bookmark();

    size_t bytes_since() const { return reader_.at_ - at_; }

   private:
    CsvReader& reader_;
    size_t at_;
    uint64_t line_;
  };

  explicit CsvReader(Decoder decoder) : decoder_(std::move(decoder)) {}

  // The next record, or false after the last. A spreadsheet's ="text" gives the text.
  absl::StatusOr<bool> Read(char delimiter, Record& record);
  // Skips the next line, whatever its quotes.
  absl::StatusOr<bool> SkipLine();

  // From here on, digits do not count towards a record's limit, up to those of three integers.
  void AllowLongIntegers(DigitLimits limits) { long_integers_ = limits; }

  // Where the next record starts, counted from 1.
  uint64_t line() const { return line_; }
  // Whether the record last read had a quoted cell.
  bool had_quotes() const { return had_quotes_; }

 private:
  absl::Status Fill();

  Decoder decoder_;
  std::string text_;
  size_t at_ = 0;  // in text_
  uint64_t line_ = 1;
  int bookmarks_ = 0;
  bool ended_ = false;
  bool had_quotes_ = false;
  std::optional<DigitLimits> long_integers_;
};

}  // namespace warpcalc::cli
