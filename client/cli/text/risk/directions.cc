#include "client/cli/text/risk/directions.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_join.h"
#include "client/cli/text/numeral.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// The words of cells.
constexpr std::string_view kShortWords =
    "short shrt sell sold sale sld write written writer sto stc ss sshort shortsell sellshort "
    "selltoopen selltoclose";
constexpr std::string_view kLongWords = "long buy bought bot bto btc buytoopen buytoclose";
constexpr std::string_view kShortLetters = "s sh w";
constexpr std::string_view kLongLetters = "b l";
constexpr std::string_view kFillers =
    "to open close opening closing cover position call put option stock covered naked exempt";
constexpr std::string_view kYeses = "y yes t true x s short";

// The words of headers.
constexpr std::string_view kQualifiers = "type code flag indicator ind";
constexpr std::string_view kShortHeaders =
    "short isshort shorted shortqty shortquantity shortpos shortposition shortcontracts qtyshort "
    "quantityshort";
constexpr std::string_view kSideEndings =
    "side direction dir action transaction trans instruction sign position pos long short "
    "buy sell";
constexpr std::string_view kSideHeaders = "ls bs longshort buysell";
constexpr std::string_view kNameEndings =
    "symbol ticker name description desc underlying underlier underlyer root stock security "
    "instrument contract issuer company exchange venue market curve schedule comment comments note "
    "notes rating recommendation term period";

enum class Direction : uint8_t { kNone, kLong, kShort };

// That of the first word that has one, or of a cell that is only an abbreviation.
Direction DirectionIn(const std::vector<std::string>& words) {
  if (words.size() == 1 && IsAmong(words[0], kShortLetters)) return Direction::kShort;
  if (words.size() == 1 && IsAmong(words[0], kLongLetters)) return Direction::kLong;
  for (const std::string& word : words) {
    if (IsAmong(word, kShortWords)) return Direction::kShort;
    if (IsAmong(word, kLongWords)) return Direction::kLong;
  }
  return Direction::kNone;
}

bool SaysNothingElse(const std::vector<std::string>& words) {
  return std::ranges::all_of(words, [](const std::string& word) {
    return IsAmong(word, kShortWords) || IsAmong(word, kLongWords) || IsAmong(word, kFillers);
  });
}

double NumberIn(std::string_view cell) {
  const std::optional<Numeral> numeral = ParseLoneNumeral(cell, '.');
  return numeral ? numeral->Value().value_or(0) : 0;
}

// "Position Type" is judged as "Position" is.
std::vector<std::string> WordsOfHeader(std::string_view header) {
  std::vector<std::string> words = Words(header);
  while (!words.empty() && IsAmong(words.back(), kQualifiers)) words.pop_back();
  return words;
}

bool NamesSides(const std::vector<std::string>& header) {
  return !header.empty() &&
         (IsAmong(header.back(), kSideEndings) || IsAmong(absl::StrJoin(header, ""), kSideHeaders));
}

// Whether the column has only directions, and some are long. Its "S" is then no size or status.
bool HoldsSides(Sheet& sheet, size_t column) {
  bool has_long = false;
  bool has_other = false;
  sheet.LookDown(column, [&](const std::string& cell) {
    const std::vector<std::string> words = Words(cell);
    const Direction direction = DirectionIn(words);
    has_long |= direction == Direction::kLong;
    has_other = direction == Direction::kNone || (words.size() > 1 && !SaysNothingElse(words));
    return !has_other;
  });
  return has_long && !has_other;
}

bool EndsLikeName(std::string_view key) {
  const std::vector<std::string> endings = Words(kNameEndings);
  return std::ranges::any_of(endings, [&](const auto& ending) { return key.ends_with(ending); });
}

}  // namespace

void RuleOutDirections(Sheet& sheet) {
  for (size_t column = 0; column < sheet.header().size(); ++column) {
    if (!NamesSides(WordsOfHeader(sheet.header()[column]))) continue;
    sheet.LookDown(column, [&](const std::string& cell) {
      if (DirectionIn(Words(cell)) == Direction::kNone) return false;
      for (const char* field : {"type", "quantity"}) sheet.RuleOut(field, column);
      return false;
    });
  }
}

Directions::Directions(Sheet& sheet) : sheet_(sheet) {
  for (size_t column = 0; column < sheet.header().size(); ++column) {
    if (sheet.IsAccountedFor(column)) continue;
    const std::vector<std::string> header = WordsOfHeader(sheet.header()[column]);
    const std::string key = absl::StrJoin(header, "");
    if (IsAmong(key, kShortHeaders)) {
      columns_.push_back({column, Kind::kShort});
    } else if (NamesSides(header)) {
      columns_.push_back({column, Kind::kSide});
    } else if (!EndsLikeName(key)) {
      columns_.push_back({column, HoldsSides(sheet, column) ? Kind::kSide : Kind::kOther});
    }
  }
}

absl::Status Directions::Check(double quantity) const {
  if (quantity < 0) return absl::OkStatus();
  const auto marks_short = [&](const std::string& cell, Kind kind) {
    if (kind == Kind::kShort) return IsAmong(Key(cell), kYeses) || NumberIn(cell) != 0;
    if (quantity == 0) return false;
    if (kind == Kind::kOther && std::ranges::any_of(cell, IsDigit)) return false;
    if (std::ranges::none_of(cell, IsLetter)) return kind == Kind::kSide && NumberIn(cell) == -1;
    const std::vector<std::string> words = Words(cell);
    return (kind == Kind::kSide || SaysNothingElse(words)) &&
           DirectionIn(words) == Direction::kShort;
  };
  for (const auto& [column, kind] : columns_) {
    const std::string& cell = sheet_.row()[column];
    if (!marks_short(cell, kind)) continue;
    return sheet_.Error(
        column, absl::StrFormat("%s marks the position as short, but its quantity is not negative; "
                                "make it negative, or give --ignore %s",
                                Quote(cell), Quote(sheet_.header()[column])));
  }
  return absl::OkStatus();
}

}  // namespace warpcalc::cli
