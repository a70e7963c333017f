// Comma-separated values, as in RFC 4180.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/cli/files.h"

namespace warpcalc::cli {

using Record = std::vector<std::string>;

// A row of blank cells is a missing value where rows depend on each other.
enum class Skip : uint8_t { kBlankRows, kEmptyLines };

// Reads the next record, or returns false after the last.
absl::StatusOr<bool> ReadRecord(LineReader& lines, Record& record, Skip skip = Skip::kBlankRows);

// The same, for a record under a header of `width` cells.
absl::StatusOr<bool> ReadRow(LineReader& lines, size_t width, Record& record,
                             Skip skip = Skip::kBlankRows);

// Where a column is, whatever its letter case and spacing; the header's size if it is missing.
absl::StatusOr<size_t> FindColumn(const LineReader& lines, const Record& header,
                                  const std::string& name);

std::string_view Trim(const std::string& cell);

// Appends the cells with commas between them, quoted where they need it, and no line end.
void AppendCells(std::span<const std::string> cells, std::string& text);

}  // namespace warpcalc::cli
