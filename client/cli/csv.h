// Comma-separated values, as in RFC 4180.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/cli/files.h"

namespace warpcalc::cli {

using Record = std::vector<std::string>;

// Reads the next record that has a non-blank cell, or returns false after the last.
absl::StatusOr<bool> ReadRecord(LineReader& lines, Record& record);

// Appends the cells with commas between them, quoted where they need it, and no line end.
void AppendCells(std::span<const std::string> cells, std::string& text);

}  // namespace warpcalc::cli
