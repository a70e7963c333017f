#include "client/cli/io/printer.h"

#include <algorithm>
#include <cwchar>
#include <set>
#include <utility>

#include "client/cli/text/numeral.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kBufferBytes = size_t{1} << 20;
constexpr size_t kRowsMeasured = 1000;
constexpr size_t kWidestColumn = 60;  // a wider cell shifts only its own row

bool CouldBeFormula(std::string_view cell) {
  constexpr std::string_view kOpenings[] = {"=", "@", "＝", "＠", "＋", "－"};
  if (cell.empty() || IsDigit(cell[0]) || IsLetter(cell[0])) return false;
  if (cell[0] == '\t' || cell[0] == '\n') return true;
  cell = Trim(cell);
  if (!cell.starts_with('-') && !cell.starts_with('+')) return !TakePrefix(cell, kOpenings).empty();
  if (cell.size() > 1 && IsLetter(cell[1])) return cell != "-inf";  // -EUR5 names a cell
  // Dashes alone are how brokers write "none".
  return cell.find_first_not_of('-') != std::string_view::npos && !IsNumber(cell);
}

bool NeedsQuotes(char c) { return c == ',' || c == '"' || c == '\n'; }

void AppendCsv(std::string_view cell, std::string& row) {
  const bool quoted = std::ranges::any_of(cell, NeedsQuotes);
  if (quoted) row += '"';
  if (CouldBeFormula(cell)) row += '\'';
  if (!quoted) {
    row += cell;
    return;
  }
  for (const char c : cell) row.append(c == '"' ? 2 : 1, c);
  row += '"';
}

// The quick way for a row in which no cell needs quotes or a guard. Otherwise it appends nothing.
bool AppendPlainCsv(std::span<const std::string> cells, std::string& row) {
  if (cells.empty() || std::ranges::any_of(cells, CouldBeFormula)) return false;
  const size_t start = row.size();
  size_t size = start;
  for (const std::string& cell : cells) size += cell.size() + 1;
  row.resize(size, ',');
  char* to = &row[start];
  for (const std::string& cell : cells) to = std::ranges::copy(cell, to).out + 1;
  row.pop_back();
  uint32_t special = 0;
  for (const char c : std::string_view(row).substr(start)) special += NeedsQuotes(c) ? 1 : 0;
  if (special == cells.size() - 1) return true;
  row.resize(start);
  return false;
}

void AppendJson(std::string_view text, std::string& row) {
  row += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      absl::StrAppendFormat(&row, "\\u%04x", c);
      continue;
    }
    if (c == '"' || c == '\\') row += '\\';
    row += c;
  }
  row += '"';
}

// In a terminal's columns.
size_t WidthOf(std::string_view text) {
  size_t width = 0;
  for (std::mbstate_t state{}; !text.empty(); state = {}) {
    wchar_t character = 0;
    const size_t bytes = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool known = bytes > 0 && bytes <= text.size();
    width += known ? std::max(wcwidth(character), 0) : 1;
    text.remove_prefix(known ? bytes : 1);
  }
  return width;
}

// A table's row has a tab between its cells, and none in them.
std::string_view TakeCell(std::string_view& row) {
  const std::string_view cell = row.substr(0, row.find('\t'));
  row.remove_prefix(std::min(cell.size() + 1, row.size()));
  return cell;
}

}  // namespace

Printer::Printer(Output& output, Record passed, const Record& results)
    : output_(output), format_(output.format()), names_(std::move(passed)) {
  std::set<std::string> taken(results.begin(), results.end());
  for (const std::string& name : names_) taken.emplace(Trim(name));
  for (std::string& name : names_) {
    if (std::ranges::count(results, Trim(name)) == 0) continue;
    name = std::string(Trim(name));
    while (!taken.insert(name).second) name.insert(0, "input_");
  }
  names_.insert(names_.end(), results.begin(), results.end());
  if (format_ != Format::kJson) return;

  taken.clear();
  for (size_t column = 0; column < names_.size(); ++column) {
    std::string key(Trim(names_[column]));
    while (key.empty() || !taken.insert(key).second) key += '#' + std::to_string(column + 1);
    names_[column].clear();
    AppendJson(key, names_[column]);
    names_[column] += ':';
  }
}

void Printer::StartCell(size_t column, std::string& row) const {
  if (column > 0) row += format_ == Format::kTable ? '\t' : ',';
  if (format_ == Format::kJson && !names_.empty()) row += names_[column];
}

void Printer::AddText(size_t column, std::string_view text, std::string& row) const {
  StartCell(column, row);
  if (format_ == Format::kCsv) AppendCsv(text, row);
  if (format_ == Format::kJson) AppendJson(text, row);
  if (format_ == Format::kTable) row += Printable(Trim(text));
}

void Printer::AddTexts(std::span<const std::string> cells, std::string& row) const {
  if (format_ == Format::kCsv && AppendPlainCsv(cells, row)) return;
  for (size_t column = 0; column < cells.size(); ++column) AddText(column, cells[column], row);
}

void Printer::AddNumber(size_t column, std::string_view number, std::string& row) const {
  // JSON has no numbers for inf and nan.
  if (number.ends_with("inf") || number.ends_with("nan")) return AddBigInteger(column, number, row);
  StartCell(column, row);
  row += number.empty() && format_ == Format::kJson ? "null" : number;
}

void Printer::AddBigInteger(size_t column, std::string_view digits, std::string& row) const {
  if (digits.empty()) return AddNumber(column, digits, row);
  StartCell(column, row);
  const std::string_view quote = format_ == Format::kJson ? "\"" : "";
  row.append(quote).append(digits).append(quote);
}

absl::Status Printer::Print(std::string_view row) {
  if (format_ == Format::kTable && !started_ && !names_.empty()) {
    held_bytes_ += held_.emplace_back(row).size();
    if (held_.size() == kRowsMeasured || held_bytes_ > kBufferBytes) Start();
    return absl::OkStatus();
  }
  const bool first = !started_;
  if (first) Start();
  if (format_ == Format::kJson) {
    text_ += first ? "\n" : ",\n";
    text_.append(names_.empty() ? "" : "{").append(row).append(names_.empty() ? "" : "}");
  } else if (!layout_.empty()) {
    Align(row);
  } else {
    (text_ += row) += '\n';
  }
  return text_.size() < kBufferBytes ? absl::OkStatus() : Flush();
}

void Printer::Start() {
  started_ = true;
  if (format_ == Format::kJson) text_ += '[';
  if (format_ == Format::kJson || names_.empty()) return;
  std::string header;
  AddTexts(names_, header);
  if (format_ == Format::kCsv) {
    text_ += header + '\n';
    return;
  }
  layout_.resize(names_.size());
  held_.insert(held_.begin(), header);
  for (size_t i = 0; i < held_.size(); ++i) {
    std::string_view row = held_[i];
    for (Layout& column : layout_) {
      const std::string_view cell = TakeCell(row);
      column.width = std::max(column.width, std::min(WidthOf(cell), kWidestColumn));
      if (i > 0 && std::ranges::any_of(cell, IsLetter) && !IsNumber(cell)) column.has_text = true;
    }
  }
  for (const std::string& row : std::exchange(held_, {})) Align(row);
}

void Printer::Align(std::string_view row) {
  for (const Layout& column : layout_) {
    const std::string_view cell = TakeCell(row);
    const size_t gap = column.width - std::min(column.width, WidthOf(cell));
    text_.append(column.has_text ? 0 : gap, ' ').append(cell);
    text_.append(2 + (column.has_text ? gap : 0), ' ');
  }
  text_.erase(text_.find_last_not_of(' ') + 1) += '\n';
}

absl::Status Printer::Flush() {
  absl::Status status = output_.Write(text_);
  text_.clear();
  return status;
}

absl::Status Printer::Finish() {
  if (!started_) Start();
  if (format_ == Format::kJson) text_ += "\n]\n";
  return Flush();
}

std::string JsonMembers(const std::vector<Fact>& facts) {
  std::string text;
  for (const Fact& fact : facts) {
    if (!text.empty()) text += ',';
    AppendJson(fact.name, text);
    text += ':';
    if (fact.is_number) text += fact.value;
    if (!fact.is_number) AppendJson(fact.value, text);
  }
  return text;
}

absl::Status PrintFacts(const std::vector<Fact>& facts, Output& output) {
  if (output.format() == Format::kJson) return output.Write('{' + JsonMembers(facts) + "}\n");
  size_t width = 0;
  for (const Fact& fact : facts) width = std::max(width, fact.name.size());
  std::string names;
  std::string values;
  for (const Fact& fact : facts) {
    if (output.format() == Format::kTable) {
      absl::StrAppendFormat(&values, "%-*s  %s\n", width, fact.name, Printable(fact.value));
      continue;
    }
    const char end = &fact == &facts.back() ? '\n' : ',';
    (names += fact.name) += end;
    AppendCsv(fact.value, values);
    values += end;
  }
  return output.Write(names + values);
}

}  // namespace warpcalc::cli
