#include "client/cli/csv.h"

#include <algorithm>

#include "absl/strings/str_replace.h"

namespace warpcalc::cli {
namespace {

bool IsBlank(const std::string& cell) { return cell.find_first_not_of(" \t") == std::string::npos; }

// Adds a line's cells to the record, continuing its last one. Returns whether a quote is open.
bool SplitLine(std::string_view line, bool quoted, Record& record) {
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    std::string& cell = record.back();
    if (quoted && c == '"') {
      quoted = line.substr(i).starts_with("\"\"");
      if (quoted) cell += line[++i];
    } else if (!quoted && c == '"' && IsBlank(cell)) {
      cell.clear();
      quoted = true;
    } else if (!quoted && c == ',') {
      record.emplace_back();
    } else {
      cell += c;
    }
  }
  return quoted;
}

}  // namespace

absl::StatusOr<bool> ReadRecord(LineReader& lines, Record& record) {
  std::string line;
  bool quoted = false;
  do {
    absl::StatusOr<bool> more = lines.Read(line);
    if (more.ok() && !*more && quoted) return lines.Error("the file ends inside a quoted cell");
    if (!more.value_or(false)) return more;
    if (quoted) {
      record.back() += '\n';
    } else {
      record.assign(1, "");
    }
    quoted = SplitLine(line, quoted, record);
  } while (quoted || std::ranges::all_of(record, IsBlank));
  return true;
}

void AppendCells(std::span<const std::string> cells, std::string& text) {
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) text += ',';
    if (std::ranges::none_of(cell, [](char c) { return c == ',' || c == '"' || c == '\n'; })) {
      text += cell;
    } else {
      text += '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
    }
  }
}

}  // namespace warpcalc::cli
