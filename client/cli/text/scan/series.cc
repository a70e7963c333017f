#include "client/cli/text/scan/series.h"

#include <algorithm>
#include <utility>

#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// For an integer's digits.
bool RoundsInF64(std::string_view digits) {
  constexpr size_t kDigitsAlwaysExact = 15;
  digits.remove_prefix(std::min(digits.find_first_not_of("+-0"), digits.size()));
  return digits.size() > kDigitsAlwaysExact &&
         absl::StrFormat("%.0f", ParseNumber<double>(digits).value_or(0)) != digits;
}

}  // namespace

SeriesReader::SeriesReader(Sheet& sheet, SeriesSettings settings)
    : sheet_(sheet), settings_(std::move(settings)) {}

absl::Status SeriesReader::Start() {
  std::optional<size_t> keys;
  std::vector<Field> fields;
  std::vector<std::optional<size_t>*> places;
  for (const auto& [name, place] : {std::pair(settings_.items, &items_),
                                    {settings_.keys, &keys},
                                    {settings_.coefficients, &coefficients_}}) {
    if (!name) continue;
    fields.push_back({.name = *name, .named_by_user = true, .lenient = place == &keys});
    places.push_back(place);
  }
  WARPCALC_TRY(fields.empty() ? sheet_.StartList() : sheet_.StartTable(fields));
  for (size_t i = 0; i < fields.size(); ++i) {
    const absl::StatusOr<size_t> column = sheet_.Require(fields[i]);
    WARPCALC_TRY(column.status());
    *places[i] = *column;
  }
  if (keys) keys_.emplace(sheet_, *keys);
  cells_.AddWitness(items_.value_or(0));
  if (coefficients_) cells_.AddWitness(*coefficients_);
  return absl::OkStatus();
}

absl::StatusOr<bool> SeriesReader::Next(Stretch& stretch) {
  absl::StatusOr<bool> more = sheet_.Next();
  if (!more.value_or(false)) return more;
  const bool new_run = keys_ && settings_.runs && keys_->StartsRun();
  if (keys_ && !settings_.runs) stretch.groups.push_back(keys_->Group());
  const bool new_row = settings_.row_length > 0 && count_ % settings_.row_length == 0;
  if (new_run || new_row) stretch.boundaries.push_back(stretch.missing.size());
  ++count_;

  const bool missing = IsMissing(sheet_.row()[items_.value_or(0)]);
  stretch.missing += missing ? '\1' : '\0';
  if (missing) {
    stretch.items.append(settings_.type->bytes, '\0');
  } else {
    WARPCALC_TRY(AppendItem(items_.value_or(0), stretch.items));
  }
  if (coefficients_) {
    const absl::StatusOr<double> coefficient = missing ? 1 : ReadCoefficient(*coefficients_);
    WARPCALC_TRY(coefficient.status());
    stretch.coefficients.push_back(*coefficient);
  }
  cells_.Normalise();
  return true;
}

absl::StatusOr<double> SeriesReader::ReadCoefficient(size_t column) {
  const absl::StatusOr<std::string_view> plain = cells_.Number(column, Cells::Percent::kAllowed);
  WARPCALC_TRY(plain.status());
  if (const std::optional<double> coefficient = ParseNumber<double>(*plain)) return *coefficient;
  return sheet_.Error(column, "got " + Quote(sheet_.row()[column]) + ", expected a coefficient");
}

absl::Status SeriesReader::AppendItem(size_t column, std::string& raw) {
  const ScanType& type = *settings_.type;
  const std::string& cell = sheet_.row()[column];
  const absl::StatusOr<std::string_view> plain =
      type.is_float() ? cells_.Number(column, Cells::Percent::kAllowed) : cells_.Integer(column);
  WARPCALC_TRY(plain.status());
  if (!type.parse(*plain, raw)) {
    const bool may_be_table = !items_ && cell.find_first_of(",;\t") != std::string::npos;
    return sheet_.Error(
        column, absl::StrFormat("got %s, expected one number that fits --dtype %s%s", Quote(cell),
                                type.name, may_be_table ? "; a table needs --column" : ""));
  }
  if (!settings_.refuse_rounding) return absl::OkStatus();
  if (!IsPlainInteger(*plain)) {
    all_integers_ = false;
  } else if (RoundsInF64(*plain)) {
    return sheet_.Error(column, Quote(cell) +
                                    " would be rounded; give --dtype i64 or u64 to keep it exact, "
                                    "or --dtype f64 to round it");
  }
  return absl::OkStatus();
}

}  // namespace warpcalc::cli
