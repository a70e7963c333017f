#include "client/cli/text/risk/positions.h"

#include <algorithm>

namespace warpcalc::cli {

absl::Status PositionReader::Start() {
  WARPCALC_TRY(book_.ReadHeader());
  TellNamesFromSpots();
  WARPCALC_TRY(book_.FindColumns());
  WARPCALC_TRY(FindUnderlying());
  for (size_t column = 0; column < sheet_.header().size(); ++column) {
    if (!sheet_.IsAccountedFor(column) &&
        IsAmong(Key(sheet_.header()[column]), "side direction longshort ls buysell bs action"))
      side_columns_.push_back(column);
  }
  return FindGroups();
}

// Where nothing else gives the spot, a column named "Underlying" or "Stock" may hold it or may hold
// names, so its first cell decides.
void PositionReader::TellNamesFromSpots() {
  const Candidates spots = sheet_.CandidatesFor(book_.settings().FieldOf("spot"));
  if (!spots.weak) return;
  for (const size_t column : spots.columns) {
    bool has_names = false;
    sheet_.LookAhead([&](const Record& row, uint64_t line) {
      if (line == sheet_.line() || IsMissing(row[column])) return true;
      has_names = !IsNumber(row[column]);
      return false;
    });
    if (has_names) sheet_.Prefer("underlying", column);
  }
}

// A column that another field has taken is no candidate, and the options' symbols come last.
absl::Status PositionReader::FindUnderlying() {
  const Field field = FieldNamed("underlying");
  Candidates found = sheet_.CandidatesFor(field);
  const size_t excluded = std::erase_if(found.columns, [&](size_t column) {
    return sheet_.IsAccountedFor(column) || column == book_.symbol_column();
  });
  if (excluded == 0 || found.columns.size() > 1)
    WARPCALC_TRY(sheet_.Find(field, underlying_column_));
  if (!underlying_column_)
    underlying_column_ = found.columns.empty() ? book_.symbol_column() : found.columns[0];
  return absl::OkStatus();
}

absl::Status PositionReader::FindGroups() {
  if (!by_) return absl::OkStatus();
  const Field field{.name = *by_, .named_by_user = true, .lenient = true};
  WARPCALC_TRY(sheet_.Find(field, group_column_));
  if (group_column_) by_ = Trim(sheet_.header()[*group_column_]);
  if (group_column_ || (Key(field.name) == "underlying" && underlying_column_))
    return absl::OkStatus();
  return sheet_.Missing(field);
}

absl::StatusOr<bool> PositionReader::Next() {
  absl::StatusOr<bool> more = book_.Next();
  if (!more.value_or(false)) return more;
  WARPCALC_TRY(CheckSign());
  if (!underlying_column_) return true;
  const std::string& cell = sheet_.row()[*underlying_column_];
  const std::optional<Contract> contract = ParseSymbol(cell);
  underlying_ = contract ? contract->root : Trim(cell);
  return true;
}

// Some brokers write every quantity as positive, and the direction beside it.
absl::Status PositionReader::CheckSign() const {
  constexpr size_t kQuantity = PlaceOf("quantity");
  if (book_.row().numbers[kQuantity] <= 0) return absl::OkStatus();
  for (const size_t column : side_columns_) {
    const std::string& cell = sheet_.row()[column];
    if (!IsAmong(Key(cell), "short sell sold s sld selltoopen sto")) continue;
    return sheet_.Error(column,
                        absl::StrFormat("%s is beside a positive quantity; make the quantities of "
                                        "short positions negative, or give --ignore %s",
                                        Quote(cell), Quote(sheet_.header()[column])));
  }
  return absl::OkStatus();
}

std::string_view PositionReader::group() const {
  if (group_column_) return sheet_.row()[*group_column_];
  return by_ ? underlying() : "total";
}

}  // namespace warpcalc::cli
