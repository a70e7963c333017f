#include "client/cli/csv.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_replace.h"

namespace warpcalc::cli {
namespace {

bool IsBlank(const std::string& cell) { return cell.find_first_not_of(" \t") == std::string::npos; }

// Adds a line's cells to the record, continuing its last one. Returns whether a quote is open, or
// nothing if a cell goes on after its closing quote.
std::optional<bool> SplitLine(std::string_view line, bool quoted, Record& record) {
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    std::string& cell = record.back();
    if (quoted && c == '"') {
      quoted = line.substr(i).starts_with("\"\"");
      if (quoted) cell += line[++i];
      const size_t next = line.find_first_not_of(" \t", i + 1);
      if (!quoted && next != std::string_view::npos && line[next] != ',') return std::nullopt;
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
    const std::optional<bool> open = SplitLine(line, quoted, record);
    if (!open) return lines.Error("a cell goes on after its closing quote");
    quoted = *open;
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
