#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/io/output.h"
#include "client/cli/text/sheet/csv.h"

namespace warpcalc::cli {

// Writes rows in the output's format: an aligned table, CSV, or a JSON array of objects. Nothing is
// written before the first row or Finish, so a refused call prints nothing.
class Printer {
 public:
  // The columns are those passed through from a file, then the results. One of the former that has
  // a result's name gets "input_" before it. With no columns, each row is a bare value.
  Printer(Output& output, Record passed, const Record& results);

  // These build a row, a column at a time and in order, and any thread may call them. In CSV, text
  // that a spreadsheet would run as a formula gets an apostrophe before it.
  void AddText(size_t column, std::string_view text, std::string& row) const;
  // For the first columns.
  void AddTexts(std::span<const std::string> cells, std::string& row) const;
  // As AppendNumber writes it, or true or false, or empty for none.
  void AddNumber(size_t column, std::string_view number, std::string& row) const;
  // The same, but a string in JSON, many readers of which would round it.
  void AddBigInteger(size_t column, std::string_view digits, std::string& row) const;

  absl::Status Print(std::string_view row);
  // Writes the rows so far, unless a table is still being measured.
  absl::Status Flush();
  absl::Status Finish();

 private:
  struct Layout {
    size_t width = 0;
    bool has_text = false;  // otherwise it is aligned to the right
  };

  void StartCell(size_t column, std::string& row) const;
  void Start();
  void Align(std::string_view row);

  Output& output_;
  const Format format_;
  Record names_;  // in JSON, quoted and with a colon
  bool started_ = false;
  std::string text_;  // waiting to be written

  Record held_;  // a table's first rows, which decide its layout
  size_t held_bytes_ = 0;
  std::vector<Layout> layout_;
};

// A command's one result, as its fields.
struct Fact {
  std::string name;
  std::string value;
  bool is_number = true;
};

// Prints a header and a row of CSV, a JSON object, or on a terminal a line for each.
absl::Status PrintFacts(const std::vector<Fact>& facts, Output& output);

// The facts as the members of a JSON object, without its braces.
std::string JsonMembers(const std::vector<Fact>& facts);

}  // namespace warpcalc::cli
