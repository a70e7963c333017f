#include "client/cli/text/sheet/sheet.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "client/cli/text/numeral.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr uint64_t kMostTitleLines = 50;
constexpr size_t kMostNotes = 1000;
constexpr size_t kLookAheadBytes = size_t{4} << 20;
constexpr std::string_view kDelimiters = ",;\t|";

// "Total", "Grand total:", "Total (12 rows)", "Sum" and the like.
bool SaysTotal(std::string_view cell) {
  cell = Trim(cell);
  if (cell.ends_with(':')) cell.remove_suffix(1);
  const auto is = [](std::string_view word, const char* label) {
    return absl::EqualsIgnoreCase({word.data(), word.size()}, label);
  };
  const std::string_view first = cell.substr(0, cell.find(' '));
  const std::string_view last = cell.substr(cell.rfind(' ') + 1);
  return is(first, "total") || is(last, "total") || is(last, "totals") || is(first, "subtotal") ||
         is(cell, "sum") || is(cell, "summe") || is(cell, "gesamt");
}

bool IsRemark(std::string_view cell) {
  const auto is_delimiter = [](char c) { return c == ';' || c == '\t' || c == '|'; };
  return Trim(cell).find(' ') != std::string_view::npos && std::ranges::any_of(cell, IsLetter) &&
         std::ranges::count_if(cell, is_delimiter) < 2;
}

// A list from a spreadsheet may have empty columns beside it.
void DropEmptyColumns(std::string& line) { line.erase(line.find_last_not_of(kDelimiters) + 1); }

// Whether the line just above a list's first number is its name, and not a value gone wrong.
bool IsLabel(std::string_view cell) {
  cell = Trim(cell);
  if (cell.starts_with("# ") || cell.starts_with("```")) return true;
  const std::string key = Key(cell);
  return !key.empty() && !cell.starts_with('#') && std::ranges::none_of(key, IsDigit) &&
         cell.find_first_of(kDelimiters) == std::string_view::npos && !IsMissing(cell) &&
         !IsAmong(key, "nil missing error");
}

}  // namespace

Sheet::Sheet(std::istream& in, std::string name, Dialect dialect, Notify notify)
    : name_(std::move(name)),
      dialect_(std::move(dialect)),
      notify_(std::move(notify)),
      csv_(Decoder(in, dialect_.encoding,
                   [this](const std::string& note) { notify_(name_ + ": " + note); })) {}

absl::StatusOr<bool> Sheet::Read(char delimiter) {
  line_ = csv_.line();
  const absl::StatusOr<bool> more = csv_.Read(delimiter, row_);
  if (!more.ok()) return Error({}, std::string(more.status().message()));
  return *more;
}

// Excel's "sep=;".
absl::Status Sheet::ReadSeparatorLine() {
  {
    const CsvReader::Bookmark start(csv_);
    if (!csv_.Read(kNoDelimiter, row_).value_or(false) || row_[0].size() < 5 ||
        !absl::StartsWithIgnoreCase(row_[0], "sep=") || !IsAscii(row_[0][4]) ||
        row_[0].find_first_not_of(row_[0][4], 4) != std::string::npos) {
      return absl::OkStatus();
    }
  }
  dialect_.delimiter = dialect_.delimiter.value_or(row_[0][4]);
  return csv_.SkipLine().status();
}

// Returns its line, or 0 if all is blank, and sets delimiter_.
uint64_t Sheet::FindHeader(std::span<const Field> fields) {
  const std::string delimiters =
      dialect_.delimiter ? std::string(1, *dialect_.delimiter) : std::string(kDelimiters);
  const CsvReader::Bookmark start(csv_);
  uint64_t best_line = 0;
  std::pair<int64_t, size_t> best(-1, 0);  // the fields named, and the cells
  bool may_be_title = false;  // the best has one word, so a fuller line as good beats it
  do {
    const uint64_t line = csv_.line();
    for (const char delimiter : delimiters) {
      const CsvReader::Bookmark here(csv_);
      if (!csv_.Read(delimiter, row_).value_or(false) || std::ranges::all_of(row_, IsBlank))
        continue;
      const auto is_named = [&](const Field& field) {
        return !FindCandidates(row_, field, dialect_).columns.empty();
      };
      const std::pair<int64_t, size_t> score(std::ranges::count_if(fields, is_named), row_.size());
      const bool one_word = std::ranges::count_if(row_, IsBlank) + 1 == std::ssize(row_);
      const bool better = line == best_line ? score > best : score.first > best.first;
      if (!better && !(may_be_title && score.first == best.first && !one_word)) continue;
      may_be_title = one_word && score.first > 0;
      best = score;
      best_line = line;
      delimiter_ = row_.size() > 1 || dialect_.delimiter ? delimiter : kNoDelimiter;
    }
  } while ((best.first < std::ssize(fields) || may_be_title) && csv_.line() <= kMostTitleLines &&
           start.bytes_since() < kLookAheadBytes && csv_.SkipLine().value_or(false));
  return best_line;
}

absl::Status Sheet::StartTable(std::span<const Field> fields) {
  for (const auto& mapping : dialect_.columns) {
    if (std::ranges::count(fields, mapping.first, &Field::name) > 0) continue;
    return Invalid("--map: got %s, expected one of %s", Quote(mapping.first),
                   absl::StrJoin(fields, ", ",
                                 [](std::string* out, const Field& field) { *out += field.name; }));
  }
  WARPCALC_TRY(ReadSeparatorLine());
  const uint64_t header_line = FindHeader(fields);
  const bool has_title = csv_.line() < header_line;
  while (csv_.line() < header_line) {
    {
      const CsvReader::Bookmark here(csv_);
      if (csv_.Read(delimiter_, row_).value_or(false)) title_.push_back(row_);
    }
    WARPCALC_TRY(csv_.SkipLine().status());
  }
  do {
    const absl::StatusOr<bool> more = Read(delimiter_);
    WARPCALC_TRY(more.status());
    if (!*more) return Invalid("%s is empty; expected a header and rows", name_);
  } while (std::ranges::all_of(row_, IsBlank));
  header_ = row_;
  if (has_title) Note("title", {}, "this is the header; the lines above it are left out");
  return absl::OkStatus();
}

absl::Status Sheet::StartList() {
  WARPCALC_TRY(ReadSeparatorLine());
  checked_ = {0};
  uint64_t title_end = 0;
  {
    const CsvReader::Bookmark start(csv_);
    uint64_t label_end = 0;
    while (csv_.line() <= kMostTitleLines && start.bytes_since() < kLookAheadBytes &&
           csv_.Read(kNoDelimiter, row_).value_or(false)) {
      DropEmptyColumns(row_[0]);
      if (IsNumber(row_[0]) || (label_end > 0 && !IsBlank(row_[0]) && IsMissing(row_[0]))) {
        title_end = label_end;
        break;
      }
      if (!IsBlank(row_[0])) label_end = IsLabel(row_[0]) ? csv_.line() : 0;
    }
  }
  if (title_end == 0) return absl::OkStatus();
  while (csv_.line() < title_end) WARPCALC_TRY(Read(kNoDelimiter).status());
  Note("title", {}, Quote(row_[0]) + " is taken for a heading; the numbers start below it");
  return absl::OkStatus();
}

void Sheet::Unfold(Sides sides) {
  const auto renumber = [&](std::string& name) {
    std::set<size_t> places;
    for (const size_t column : ColumnsNamed(header_, name)) {
      places.insert(std::ranges::find_if(
                        sides.columns,
                        [&](const auto& pair) { return pair[0] == column || pair[1] == column; }) -
                    sides.columns.begin());
    }
    if (places.size() == 1) name = absl::StrFormat("#%d", *places.begin() + 1);
  };
  for (auto& mapping : dialect_.columns) renumber(mapping.second);
  std::ranges::for_each(dialect_.ignored, renumber);
  sides_ = std::move(sides);
  side_ = 1;
}

void Sheet::SupplyHeader(Record names) {
  header_ = std::move(names);
  is_row_pending_ = true;
}

void Sheet::Prefer(const std::string& field, size_t column) {
  if (!IsAccountedFor(column)) dialect_.columns.emplace(field, absl::StrFormat("#%d", column + 1));
}

bool Sheet::IsAccountedFor(size_t column) const {
  return found_.contains(column) || std::ranges::any_of(dialect_.ignored, [&](const auto& name) {
           return std::ranges::count(ColumnsNamed(header(), name), column) > 0;
         });
}

absl::Status Sheet::Find(const Field& field, std::optional<size_t>& place) {
  const Candidates found = CandidatesFor(field);
  if (found.columns.empty()) {
    const auto mapped = dialect_.columns.find(field.name);
    if (mapped == dialect_.columns.end()) return absl::OkStatus();
    return Missing({.name = mapped->second, .named_by_user = true});
  }
  const size_t column = found.columns[0];
  const std::string name = Quote(header()[column]);
  if (found.columns.size() > 1) {
    const size_t first = FileColumn(column, 0);
    const size_t other = FileColumn(found.columns[1], 0);
    return Error({}, absl::StrFormat(
                         "the header has two columns %s %s: %s (#%d) and %s (#%d); choose one, as "
                         "in %s'#%d'",
                         found.by_alias ? "that could be" : "named", field.name, name, first + 1,
                         Quote(header()[found.columns[1]]), other + 1,
                         field.named_by_user ? "" : "--map " + field.name + "=", first + 1));
  }
  if (!field.flag.empty()) {
    return Error(column, absl::StrFormat("both this column and %s give %s; leave out the flag, or "
                                         "add --ignore %s",
                                         field.flag, field.name, name));
  }
  if (found.by_alias) aliases_.push_back(field.name + " from " + name);
  if (!field.lenient) checked_.insert({FileColumn(column, 0), FileColumn(column, 1)});
  found_.insert(column);
  place = column;
  return absl::OkStatus();
}

absl::StatusOr<size_t> Sheet::Require(const Field& field) {
  std::optional<size_t> column;
  WARPCALC_TRY(Find(field, column));
  if (!column) return Missing(field);
  return *column;
}

absl::Status Sheet::Missing(const Field& field, std::string_view remedy) const {
  constexpr size_t kMostShown = 20;
  std::string message = "the header has no column " + Printable(field.name) + " (it has ";
  for (size_t i = 0; i < std::min(header_.size(), kMostShown); ++i)
    message += (i > 0 ? ", " : "") + Quote(header_[i]);
  message += header_.size() > kMostShown ? ", ...)" : ")";
  if (!field.named_by_user) message += "; name one with --map " + field.name + "=COLUMN";
  if (!remedy.empty()) (message += ", or give ") += remedy;
  if (header_.size() == 1) message += "; --delimiter names what is between the columns";
  return Error({}, message);
}

absl::StatusOr<bool> Sheet::IsData() {
  if (header_.empty()) DropEmptyColumns(row_[0]);
  const auto first = std::ranges::find_if_not(row_, IsBlank);
  // Where there is only one column, "" is how a spreadsheet writes a missing value.
  if (first == row_.end()) return header_.size() <= 1 && row_.size() == 1 && csv_.had_quotes();
  if (row_.size() == 1 && *first == "```") return false;
  const size_t column = first - row_.begin();

  if (dialect_.totals != Totals::kKeep && SaysTotal(*first)) {
    if (dialect_.totals == Totals::kSkip) {
      if (noted_.size() < kMostNotes)
        Note("total " + *first, column,
             Quote(*first) + " is taken for a row of totals and left out");
      return false;
    }
    if (checked_.contains(column)) return true;
    return Error(
        column, Quote(*first) + " looks like a row of totals; give --totals skip or --totals keep");
  }
  if (!in_footer_ && !StartsFooter()) return true;
  in_footer_ = true;
  Note("footer", {}, Quote(*first) + " is taken for a footnote; the rows end above it");
  return false;
}

// Whether this row and all after it are lines of prose.
bool Sheet::StartsFooter() {
  // Spreadsheets pad a line with blank cells. Where few columns are read, that could as well be a
  // row with a missing value.
  const auto is_prose = [&](const Record& row) {
    const bool alone = row.size() == 1 ||
                       (checked_.size() > 2 && std::all_of(row.begin() + 1, row.end(), IsBlank));
    return alone && IsRemark(row[0]) && !IsNumber(row[0]);
  };
  if (header_.size() < 2 || !is_prose(row_)) return false;
  const CsvReader::Bookmark start(csv_);
  for (Record row;
       csv_.line() < line_ + kMostTitleLines && start.bytes_since() < kLookAheadBytes;) {
    const absl::StatusOr<bool> more = csv_.Read(delimiter_, row);
    if (!more.value_or(false)) return more.ok();
    if (!is_prose(row) && !std::ranges::all_of(row, IsBlank)) break;
  }
  return false;
}

absl::StatusOr<bool> Sheet::Next() {
  if (!aliases_.empty())
    notify_(name_ + ": reading " + absl::StrJoin(std::exchange(aliases_, {}), ", "));
  if (!sides_) return NextLine();
  const Sides& sides = *sides_;
  for (size_t side = side_.value_or(1) + 1;; ++side) {
    if (side == 2) {
      side_.reset();
      absl::StatusOr<bool> more = NextLine();
      if (!more.value_or(false)) return more;
      side = 0;
    }
    side_ = side;
    if (sides.Pick(row_, side, side_row_)) return true;
  }
}

absl::StatusOr<bool> Sheet::NextLine() {
  for (bool found = false; !found;) {
    absl::StatusOr<bool> outcome = std::exchange(is_row_pending_, false) ? true : Read(delimiter_);
    WARPCALC_TRY(outcome.status());
    if (!*outcome) {
      if (rows_ > 2 && unlabelled_rows_ == 1 && last_is_unlabelled_)
        notify_(name_ + ": only the last row has no first cell; if it holds totals, remove it");
      rows_ = 0;
      return false;
    }
    outcome = IsData();
    WARPCALC_TRY(outcome.status());
    found = *outcome;
  }
  // Editors drop trailing empty cells. An extra cell is more likely a stray comma in a number, even
  // if it is blank, unless the last column is never blank.
  const size_t width = std::max<size_t>(header_.size(), 1);
  if (row_.size() > width && !(checked_.contains(width - 1) &&
                               std::ranges::all_of(std::span(row_).subspan(width), IsBlank))) {
    return Error({}, absl::StrFormat("the row has %d cells and the header %d; a cell that holds "
                                     "the --delimiter needs quotes",
                                     row_.size(), width));
  }
  row_.resize(width);
  ++rows_;
  last_is_unlabelled_ = !checked_.contains(0) && IsBlank(row_[0]);
  unlabelled_rows_ += last_is_unlabelled_ ? 1 : 0;
  return true;
}

void Sheet::LookAhead(const std::function<bool(const Record&, uint64_t)>& visit) {
  const CsvReader::Bookmark start(csv_);
  Record row = row_;
  Record side_row;
  const auto show = [&](uint64_t line) {
    if (!sides_) return visit(row, line);
    return std::ranges::all_of(std::array<size_t, 2>{0, 1}, [&](size_t side) {
      return !sides_->Pick(row, side, side_row) || visit(side_row, line);
    });
  };
  for (uint64_t line = line_; show(line) && start.bytes_since() < kLookAheadBytes;) {
    line = csv_.line();
    if (!csv_.Read(delimiter_, row).value_or(false)) return;
    row.resize(row_.size());
    if (header_.empty()) DropEmptyColumns(row[0]);
  }
}

void Sheet::LookDown(size_t column, const std::function<bool(const std::string&)>& visit) {
  LookAhead([&](const Record& row, uint64_t line) {
    if (line == line_ || IsMissing(row[column])) return true;
    const bool is_footnote =
        column == 0 && IsRemark(row[0]) && std::all_of(row.begin() + 1, row.end(), IsBlank);
    return is_footnote || visit(row[column]);
  });
}

// A cell that the file does not have is beyond its columns.
size_t Sheet::FileColumn(size_t column, size_t side) const {
  if (!sides_) return column;
  return column < sides_->columns.size() ? sides_->columns[column][side] : header_.size();
}

std::string Sheet::Where(std::optional<size_t> column) const {
  if (column && side_) column = FileColumn(*column, *side_);
  std::string place = absl::StrFormat("%s, line %d", name_, line_);
  if (column && *column < header_.size())
    place += absl::StrFormat(", column %d (%s)", *column + 1, Quote(header_[*column]));
  return place;
}

absl::Status Sheet::Error(std::optional<size_t> column, std::string_view message) const {
  return Invalid("%s: %s", Where(column), message);
}

void Sheet::Note(const std::string& topic, std::optional<size_t> column, std::string_view message) {
  if (noted_.insert(topic).second) notify_(absl::StrFormat("%s: %s", Where(column), message));
}

}  // namespace warpcalc::cli
