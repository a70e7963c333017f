#include "client/cli/csv.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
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

// "Dividend Yield" is dividend_yield.
std::string ColumnKey(const std::string& name) {
  std::string key(Trim(name));
  absl::AsciiStrToLower(&key);
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '-'; }, '_');
  return key;
}

}  // namespace

std::string_view Trim(const std::string& cell) {
  const auto trimmed = absl::StripAsciiWhitespace(cell);
  return {trimmed.data(), trimmed.size()};
}

absl::StatusOr<size_t> FindColumn(const LineReader& lines, const Record& header,
                                  const std::string& name) {
  const auto matches = [key = ColumnKey(name)](const std::string& cell) {
    return ColumnKey(cell) == key;
  };
  if (std::ranges::count_if(header, matches) > 1)
    return lines.Error("the header has two columns named " + name);
  return std::ranges::find_if(header, matches) - header.begin();
}

absl::StatusOr<bool> ReadRow(LineReader& lines, size_t width, Record& record, Skip skip) {
  absl::StatusOr<bool> more = ReadRecord(lines, record, skip);
  if (!more.value_or(false)) return more;
  // Editors drop trailing empty cells. An extra cell is more likely a stray comma in a number.
  if (record.size() > width) {
    return lines.Error(
        absl::StrFormat("the row has %d cells and the header %d", record.size(), width));
  }
  record.resize(width);
  return true;
}

absl::StatusOr<bool> ReadRecord(LineReader& lines, Record& record, Skip skip) {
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
  } while (quoted ||
           (skip == Skip::kEmptyLines ? IsBlank(line) : std::ranges::all_of(record, IsBlank)));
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
