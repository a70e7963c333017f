#include "client/cli/text/sheet/csv.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kLongestRecord = size_t{1} << 20;
constexpr size_t kMostCells = 16384;

bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

// For an unfinished record with so many digits. Leading zeros may take what any record may.
absl::Status CheckDigits(std::string_view record, size_t digits, DigitLimits limits) {
  const size_t last =
      std::find_if_not(record.rbegin(), record.rend(), absl::ascii_isxdigit) - record.rbegin();
  const bool hex = last < record.size() && (record[record.size() - last - 1] | ' ') == 'x';
  const size_t most = hex ? limits.hex : limits.decimal;
  if (last <= most + kLongestRecord &&
      digits <= 3 * std::max(limits.hex, limits.decimal) + kLongestRecord)
    return absl::OkStatus();
  return Invalid("an integer is longer than the limit for an operand, %d digits (%s)", most,
                 hex ? "operand_bits" : "decimal_digits");
}

// Cuts one record from the front of a text that may stop anywhere, unless it is the `last`.
class Splitter {
 public:
  Splitter(std::string_view text, bool last, char delimiter)
      : text_(text), last_(last), delimiter_(delimiter) {}

  // Each returns false if it needs more text.
  absl::StatusOr<bool> Split(Record& record) {
    for (size_t count = 1; count <= kMostCells; ++count, ++at_) {
      // The strings are kept from one record to the next, which saves allocating them.
      std::string& cell = count <= record.size() ? record[count - 1] : record.emplace_back();
      const size_t start = at_;
      SkipSpaces();
      if (Sees('"')) {
        absl::StatusOr<bool> closed = TakeQuoted(cell);
        if (!closed.value_or(false)) return closed;
      } else {
        if (Sees('=')) SkipTextFormula();
        at_ = std::ranges::find_if(text_.substr(at_), [this](char c) { return EndsCell(c); }) -
              text_.begin();
        cell.assign(text_.data() + start, at_ - start);
      }
      if (cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1)
        cell = cell.substr(2, cell.size() - 3);
      if (at_ == text_.size() || IsLineEnd(text_[at_])) {
        record.resize(count);
        return FinishLine();
      }
    }
    return Invalid("the row has more than %d cells", kMostCells);
  }

  bool FinishLine() {
    while (at_ < text_.size() && !IsLineEnd(text_[at_])) ++at_;
    if (Sees('\r')) ++at_;
    if (at_ == text_.size()) return last_;
    if (Sees('\n')) ++at_;
    return true;
  }

  size_t bytes() const { return at_; }
  uint64_t lines() const { return lines_; }
  bool had_quotes() const { return had_quotes_; }

 private:
  bool Sees(char c) const { return at_ < text_.size() && text_[at_] == c; }
  bool EndsCell(char c) const { return c == delimiter_ || (c <= '\r' && IsLineEnd(c)); }

  void SkipSpaces() {
    while ((Sees(' ') || Sees('\t')) && !Sees(delimiter_)) ++at_;
  }

  // In ="1,5" the comma belongs to the cell.
  void SkipTextFormula() {
    if (!text_.substr(at_).starts_with("=\"")) return;
    const size_t end = text_.find_first_of("\"\r\n", at_ + 2);
    if (end != std::string_view::npos && text_[end] == '"') at_ = end;
  }

  absl::StatusOr<bool> TakeQuoted(std::string& cell) {
    cell.clear();
    had_quotes_ = true;
    for (++at_;; ++at_) {
      if (at_ == text_.size()) {
        if (last_) return Invalid("the file ends inside a quoted cell");
        return false;
      }
      if (Sees('"') && (++at_, !Sees('"'))) break;
      if (text_.substr(at_).starts_with("\r\n")) continue;
      if (IsLineEnd(text_[at_])) ++lines_;
      cell += Sees('\r') ? '\n' : text_[at_];
    }
    SkipSpaces();
    if (at_ < text_.size() && !EndsCell(text_[at_]))
      return Invalid("a cell goes on after its closing quote");
    return true;
  }

  std::string_view text_;
  bool last_;
  char delimiter_;
  size_t at_ = 0;
  uint64_t lines_ = 1;
  bool had_quotes_ = false;
};

}  // namespace

CsvReader::Bookmark::Bookmark(CsvReader& reader)
    : reader_(reader), at_(reader.at_), line_(reader.line_) {
  ++reader_.bookmarks_;
}

CsvReader::Bookmark::~Bookmark() {
  reader_.at_ = at_;
  reader_.line_ = line_;
  --reader_.bookmarks_;
}

absl::StatusOr<bool> CsvReader::Read(char delimiter, Record& record) {
  while (at_ < text_.size() || !ended_) {
    Splitter splitter(std::string_view(text_).substr(at_), ended_, delimiter);
    const absl::StatusOr<bool> whole = splitter.Split(record);
    WARPCALC_TRY(whole.status());
    if (*whole) {
      at_ += splitter.bytes();
      line_ += splitter.lines();
      had_quotes_ = splitter.had_quotes();
      return true;
    }
    WARPCALC_TRY(Fill());
  }
  return false;
}

absl::StatusOr<bool> CsvReader::SkipLine() {
  while (at_ < text_.size() || !ended_) {
    Splitter splitter(std::string_view(text_).substr(at_), ended_, kNoDelimiter);
    if (splitter.FinishLine()) {
      at_ += splitter.bytes();
      ++line_;
      return true;
    }
    WARPCALC_TRY(Fill());
  }
  return false;
}

// An unfinished record is split again from its start, so it grows by half each time.
absl::Status CsvReader::Fill() {
  if (bookmarks_ == 0) text_.erase(0, std::exchange(at_, 0));
  const std::string_view record = std::string_view(text_).substr(at_);
  const size_t held = record.size();
  const size_t digits = long_integers_ ? std::ranges::count_if(record, absl::ascii_isxdigit) : 0;
  if (long_integers_) WARPCALC_TRY(CheckDigits(record, digits, *long_integers_));
  if (held - digits > kLongestRecord)
    return Invalid("the row is longer than 1 MiB; is a closing quote or a line end missing?");
  do {
    const absl::StatusOr<bool> more = decoder_.Append(text_);
    if (!more.ok()) return text_.size() - at_ > held ? absl::OkStatus() : more.status();
    ended_ = !*more;
  } while (!ended_ && text_.size() - at_ < held + held / 2);
  return absl::OkStatus();
}

}  // namespace warpcalc::cli
