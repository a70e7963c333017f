#include "client/cli/text/risk/positions.h"

namespace warpcalc::cli {

absl::Status PositionReader::Start() {
  WARPCALC_TRY(book_.ReadHeader());
  RuleOutDirections(sheet_);
  WARPCALC_TRY(underlyings_.TellNamesFromSpots(book_.settings().values.contains("spot")));
  WARPCALC_TRY(book_.FindColumns());
  WARPCALC_TRY(underlyings_.FindColumns());
  directions_.emplace(sheet_);  // before the groups, whose column may say "short" too
  return FindGroups();
}

// "underlying" stands for the name that each row turns out to have, in whichever column.
absl::Status PositionReader::FindGroups() {
  if (!by_) return absl::OkStatus();
  const bool by_underlying = *by_ == "underlying" && names_underlyings();
  const Field field{.name = *by_, .named_by_user = true, .lenient = true};
  WARPCALC_TRY(sheet_.Find(field, group_column_));
  if (group_column_) by_ = Trim(sheet_.header()[*group_column_]);
  if (by_underlying) group_column_.reset();
  if (group_column_ || (Key(field.name) == "underlying" && names_underlyings()))
    return absl::OkStatus();
  return sheet_.Missing(field);
}

absl::StatusOr<bool> PositionReader::Next() {
  constexpr size_t kQuantity = PlaceOf("quantity");
  constexpr size_t kSpot = PlaceOf("spot");
  absl::StatusOr<bool> more = book_.Next();
  if (!more.value_or(false)) return more;
  if (directions_) WARPCALC_TRY(directions_->Check(book_.row().numbers[kQuantity]));
  absl::StatusOr<std::string> underlying = underlyings_.Read(book_.row().numbers[kSpot]);
  const bool matters = shocks_by_underlying_ || (by_ && !group_column_);
  if (matters) WARPCALC_TRY(underlying.status());
  underlying_ = std::move(underlying).value_or("");
  return true;
}

std::string_view PositionReader::group() const {
  if (group_column_) return sheet_.row()[*group_column_];
  return by_ ? underlying() : "total";
}

}  // namespace warpcalc::cli
