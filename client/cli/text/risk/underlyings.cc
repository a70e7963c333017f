#include "client/cli/text/risk/underlyings.h"

#include <algorithm>

#include "client/cli/text/book/names.h"
#include "client/cli/text/book/symbols.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/numeral.h"
#include "client/cli/text/risk/names.h"

namespace warpcalc::cli {
namespace {

enum class Content : uint8_t { kNames, kPrices, kWholeNumbers };

// "7203" for both 7203 and 7203.0, or nothing if the cell is not such a number.
std::string_view DigitsOf(std::string_view cell) {
  cell = Trim(cell);
  const size_t end = std::min(cell.find_first_not_of("0123456789"), cell.size());
  const std::string_view rest = cell.substr(end);
  const bool whole =
      rest.empty() || (rest[0] == '.' && rest.find_first_not_of('0', 1) == rest.npos);
  return whole ? cell.substr(0, end) : "";
}

// The first cell that is not a whole number decides.
Content ContentOf(Sheet& sheet, size_t column) {
  Content content = Content::kNames;
  sheet.LookDown(column, [&](const std::string& cell) {
    const bool is_number = IsNumber(cell) && std::ranges::any_of(cell, IsDigit);
    content = !DigitsOf(cell).empty() ? Content::kWholeNumbers
              : is_number             ? Content::kPrices
                                      : Content::kNames;
    return content == Content::kWholeNumbers;
  });
  return content;
}

std::vector<size_t> ColumnsAmong(const Sheet& sheet, std::string_view keys) {
  return sheet.CandidatesFor({.aliases = keys}).columns;
}

}  // namespace

absl::Status UnderlyingReader::TellNamesFromSpots(bool has_spot) {
  const Field spot = FieldNamed("spot");
  std::optional<size_t> whole;
  for (const size_t column : ColumnsAmong(sheet_, spot.weak_aliases)) {
    const Content content = ContentOf(sheet_, column);
    if (content != Content::kPrices) sheet_.RuleOut("spot", column);
    if (content != Content::kNames) sheet_.RuleOut("underlying", column);
    if (content == Content::kWholeNumbers) whole = column;
  }
  if (!whole || has_spot || !sheet_.CandidatesFor(spot).columns.empty()) return absl::OkStatus();
  return sheet_.Error(whole, absl::StrFormat("these whole numbers may be names or prices, and "
                                             "nothing else gives the spot; give --map spot=%s if "
                                             "they are prices",
                                             Quote(sheet_.header()[*whole])));
}

absl::Status UnderlyingReader::FindColumns() {
  Field field = FieldNamed("underlying");
  field.weak_aliases = "";
  std::optional<size_t> own;
  WARPCALC_TRY(sheet_.Find(field, own));
  if (own) names_.push_back(*own);
  for (const std::string_view key : {"underlying", "ticker", "stock", "symbol"}) {
    const bool may_be_spot = IsAmong(key, FieldNamed("spot").weak_aliases);
    for (const size_t column : ColumnsAmong(sheet_, key)) {
      if (sheet_.IsAccountedFor(column)) continue;
      const Content content = may_be_spot ? ContentOf(sheet_, column) : Content::kNames;
      if (content == Content::kNames) names_.push_back(column);
      if (content == Content::kWholeNumbers && !own && !numbers_) numbers_ = column;
    }
  }
  contracts_ = sheet_.CandidatesFor(FieldNamed("option_symbol")).columns;
  return absl::OkStatus();
}

std::string UnderlyingReader::NameInText() const {
  std::optional<Contract> contract;
  std::string_view description;
  for (const std::vector<size_t>* columns : {&names_, &contracts_}) {
    for (const size_t column : *columns) {
      const std::string_view name = UnderlyingIn(sheet_.row()[column]);
      if (name.empty()) continue;
      std::optional<Contract> named = ParseSymbol(name);
      if (!named && columns == &names_) return std::string(name);
      if (!named && description.empty()) description = name;
      if (!contract) contract = std::move(named);
    }
  }
  return contract ? contract->root : std::string(description);
}

absl::StatusOr<std::string> UnderlyingReader::Read(double spot) const {
  std::string name = NameInText();
  if (!numbers_) return name;
  const std::string_view cell = UnderlyingIn(sheet_.row()[*numbers_]);
  const std::string_view number = DigitsOf(cell).empty() ? cell : DigitsOf(cell);
  if (name.empty()) return std::string(number);
  if (number.empty() || number == name || ParseNumber<double>(number) == spot) return name;
  const std::string header = Quote(sheet_.header()[*numbers_]);
  return sheet_.Error(numbers_,
                      absl::StrFormat("%s may be the underlying's name or its price, as the row "
                                      "also names %s; give --map underlying=%s or --ignore %s",
                                      Quote(cell), Quote(name), header, header));
}

}  // namespace warpcalc::cli
