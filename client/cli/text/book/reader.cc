#include "client/cli/text/book/reader.h"

#include <algorithm>
#include <cmath>

#include "client/cli/text/book/chain.h"
#include "client/cli/text/book/units.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// The numbers that have rules of their own.
constexpr size_t kSpot = PlaceOf("spot");
constexpr size_t kStrike = PlaceOf("strike");
constexpr size_t kRate = PlaceOf("rate");
constexpr size_t kDividendYield = PlaceOf("dividend_yield");
constexpr size_t kBorrow = PlaceOf("borrow");
constexpr size_t kPrice = PlaceOf("price");
constexpr size_t kBid = PlaceOf("bid");
constexpr size_t kAsk = PlaceOf("ask");
constexpr size_t kQuantity = PlaceOf("quantity");
constexpr size_t kMultiplier = PlaceOf("multiplier");

constexpr int kRowsSearchedForSymbols = 100;

bool IsList(const BookSettings& settings, size_t place, std::string_view text) {
  return kBookFields[place].per_asset && text.find(';') != text.npos && settings.HasContracts();
}

const char* StylesOf(const BookSettings& settings) {
  return settings.HasContracts() ? "european or bermudan" : "american or european";
}

// Reads a number that a flag gives for every row.
absl::Status TakeNumber(const std::string& flag, const std::string& text, Unit unit,
                        double& value) {
  const std::optional<Numeral> numeral = ParseLoneNumeral(text, '.');
  const std::optional<double> given = numeral ? numeral->Value() : std::nullopt;
  if (!numeral || !given || (numeral->percent && !unit.is_ratio)) {
    return Invalid("%s: got %s, expected a number such as %s", flag, Quote(text),
                   unit.is_ratio ? "0.05 or 5%" : "1234.5");
  }
  if (!numeral->percent && std::fabs(*given) > unit.plausible)
    return Invalid("%s: %s is ambiguous; write %g%% or %g%%", flag, Quote(text), *given,
                   100 * *given);
  value = *given;
  return absl::OkStatus();
}

}  // namespace

absl::Status BookReader::Start() {
  WARPCALC_TRY(ReadHeader());
  return FindColumns();
}

absl::Status BookReader::ReadHeader() {
  std::vector<Field> fields;
  for (const BookField& field : kBookFields) {
    if (settings_.Reads(field)) fields.push_back(settings_.FieldOf(field.name));
  }
  return sheet_.StartTable(fields);
}

absl::Status BookReader::FindColumns() {
  const absl::StatusOr<bool> two_sided = UnfoldChain(sheet_, settings_.calls_on_left);
  WARPCALC_TRY(two_sided.status());
  if (settings_.Reads(kBookFields[PlaceOf("volatility")])) PreferImpliedVolatility();
  FindSymbol();
  WARPCALC_TRY(StartStyleAndType(*two_sided));
  for (size_t place = 0; place < std::size(kBookFields); ++place) WARPCALC_TRY(StartField(place));
  // A list does not show the file's decimal mark, so the cells that may show it come first.
  std::ranges::stable_partition(numbers_, [&](const NumberColumn& number) {
    return !settings_.HasContracts() || !kBookFields[number.place].per_asset;
  });
  strike_from_symbol_ =
      symbol_ && ColumnOf("strike") == nullptr && !settings_.values.contains("strike");
  WARPCALC_TRY(times_.Start(symbol_));
  needs_symbol_ = (!type_ && !only_calls_) || strike_from_symbol_ || times_.needs_symbol();
  WARPCALC_TRY(ForOptions(times_.CheckHasExpiry()));
  WARPCALC_TRY(ForOptions(CheckNothingIsOverlooked()));
  if (!unfit_for_options_.ok()) return absl::OkStatus();
  if (!settings_.IsOnFuture() && ColumnOf("dividend_yield") == nullptr &&
      ColumnOf("borrow") == nullptr && settings_.FieldOf("dividend_yield").flag.empty())
    sheet_.Note("yield", {}, "there is no dividend_yield column or --dividend-yield, so it is 0");
  if (settings_.HasPositions() && ColumnOf("multiplier") == nullptr &&
      !settings_.values.contains("multiplier"))
    sheet_.Note("multiplier", {}, "there is no multiplier column or --multiplier, so it is 1");
  return absl::OkStatus();
}

// The result of `implied-vol`, known by the status after it, beats the volatilities that it read,
// but not one that was added later.
void BookReader::PreferImpliedVolatility() {
  const Record& header = sheet_.header();
  for (size_t column = header.size() - 1; column > 0 && header[column] != "volatility"; --column) {
    if (header[column - 1] == "implied_volatility" && header[column].ends_with("status"))
      sheet_.Prefer("volatility", column - 1);
  }
}

// A column named "Symbol" or "Ticker" as often names the underlying, so its cells decide.
void BookReader::FindSymbol() {
  const std::vector<size_t> columns = sheet_.CandidatesFor(FieldNamed("option_symbol")).columns;
  if (settings_.HasPositions()) {
    possible_symbols_ = sheet_.CandidatesFor(FieldNamed("underlying")).columns;
    possible_symbols_.insert(possible_symbols_.end(), columns.begin(), columns.end());
  }
  if (columns.empty()) return;
  int rows = 0;
  sheet_.LookAhead([&](const Record& row, uint64_t /*line*/) {
    const auto found = std::ranges::find_if(
        columns, [&](size_t column) { return ParseSymbol(row[column]).has_value(); });
    if (found != columns.end()) symbol_ = *found;
    // Any number of holdings may come before the first option.
    return !symbol_ && (++rows < kRowsSearchedForSymbols || settings_.HasPositions());
  });
  if (!symbol_ && rows == 1) symbol_ = columns[0];  // nothing follows the header
}

// Positions may all be holdings, so an error that only concerns options waits for the first option.
absl::Status BookReader::ForOptions(const absl::Status& status) {
  if (!settings_.HasPositions()) return status;
  unfit_for_options_.Update(status);
  return absl::OkStatus();
}

absl::Status BookReader::Locate(const Field& field, bool required, std::optional<size_t>& column) {
  WARPCALC_TRY(sheet_.Find(field, column));
  if (column || !required || !field.flag.empty()) return absl::OkStatus();
  const absl::Status missing = sheet_.Missing(field, FlagOf(field.name) + " for every row");
  return IsAmong(field.name, "type spot quantity") ? missing : ForOptions(missing);
}

absl::Status BookReader::StartStyleAndType(bool two_sided) {
  for (const auto& [name, text] : settings_.values) {
    if (name == "style" && !ReadStyle(text))
      return Invalid("--style: got %s, expected %s", Quote(text), StylesOf(settings_));
    if (name == "type") {
      only_calls_ = IsCall(text);
      if (!only_calls_) return Invalid("--type: got %s, expected call or put", Quote(text));
    }
  }
  all_american_ = row_.american;
  WARPCALC_TRY(Locate(settings_.FieldOf("style"), /*required=*/!settings_.HasContracts(), style_));
  // In a chain, --type picks a side.
  return Locate(two_sided ? FieldNamed("type") : settings_.FieldOf("type"), !symbol_, type_);
}

// Finds where a field's number comes from, if the field holds one.
absl::Status BookReader::StartField(size_t place) {
  const BookField& field = kBookFields[place];
  if (field.holds != Holds::kNumber || !settings_.Reads(field) || !field.stands_for.empty())
    return absl::OkStatus();
  values_[place] = field.default_value.value_or(0);
  if (settings_.MayLack(field)) {
    values_[place] = NAN;
    return StartNumber(field, /*required=*/false, place);
  }
  switch (place) {
    case kStrike:
      return StartNumber(field, /*required=*/!symbol_, place);
    case kRate:
      return StartRate(place, row_.rate_curve);
    case kDividendYield:
      return StartRate(place, row_.dividend_yield_curve);
    case kBorrow:
      WARPCALC_TRY(StartNumber(field, /*required=*/false, place));
      if (ColumnOf("borrow") == nullptr || row_.dividend_yield_curve == nullptr)
        return absl::OkStatus();
      return Invalid("give either a borrow column or --dividend-yield-curve");
    case kPrice:
      return StartPrice();
    default:
      return StartNumber(field, /*required=*/!field.default_value, place);
  }
}

// Has the field's column or flag give the number at `place`.
absl::Status BookReader::StartNumber(const BookField& declared, bool required, size_t place) {
  const Field field = settings_.FieldOf(declared.name);
  const std::string& name = field.name;
  const Unit unit = settings_.UnitOf(declared);
  std::optional<size_t> column;
  WARPCALC_TRY(Locate(field, required, column));
  if (!column) {
    return field.flag.empty() ? absl::OkStatus() : TakeFlag(field, unit, place);
  }
  const bool is_ratio = unit.is_ratio;
  const bool says_percent = SaysPercent(sheet_.header()[*column]);
  if (says_percent && !is_ratio)
    return sheet_.Error(column, name + " cannot be in percent; --map names another column");
  Cells::Percent percent = is_ratio ? Cells::Percent::kAllowed : Cells::Percent::kRefused;
  if (says_percent || std::ranges::count(settings_.in_percent, name) > 0)
    percent = Cells::Percent::kImplied;
  const std::string quantity(declared.stands_for.empty() ? declared.name : declared.stands_for);
  if ((quantity == "price" || place == kQuantity) && sheet_.IsShared(*column) &&
      !sheet_.IsMapped(name)) {
    const std::string label = Quote(sheet_.header()[*column]);
    return sheet_.Error(
        column, absl::StrFormat("this column cannot hold the %s of both sides; "
                                "give --ignore %s, or --type and --map %s=%s",
                                place == kQuantity ? "quantities" : "quotes", label, name, label));
  }
  const auto scale = settings_.scales.find(quantity);
  numbers_.push_back({name, quantity, *column, place, percent, unit.plausible,
                      scale == settings_.scales.end() ? 1 : scale->second});
  cells_.AddWitness(*column);
  return absl::OkStatus();
}

absl::Status BookReader::TakeFlag(const Field& field, Unit unit, size_t place) {
  const std::string& text = settings_.values.at(field.name);
  if (!IsList(settings_, place, text)) return TakeNumber(field.flag, text, unit, values_[place]);
  std::vector<double>& list = row_.lists[place];
  for (const std::string& item : ListItems(text))
    WARPCALC_TRY(TakeNumber(field.flag, item, unit, list.emplace_back()));
  values_[place] = list[0];
  return absl::OkStatus();
}

absl::Status BookReader::StartRate(size_t place, const Points*& curve) {
  const BookField& field = kBookFields[place];
  const std::string name(field.name);
  const auto given = settings_.curves.find(name);
  if (given == settings_.curves.end())
    return StartNumber(field, /*required=*/!field.default_value, place);
  if (settings_.values.contains(name))
    return Invalid("give either %s or %s-curve", FlagOf(name), FlagOf(name));
  std::optional<size_t> column;
  WARPCALC_TRY(sheet_.Find(settings_.FieldOf(name), column));  // which refuses one beside the flag
  const Curves& curves = given->second;
  curve = &curves.by_name.begin()->second;
  if (!curves.named()) return absl::OkStatus();
  WARPCALC_TRY(sheet_.Find(FieldNamed(name + "_curve"), column));
  if (column) curves_.push_back({*column, &curves, &curve});
  if (column || curves.by_name.size() == 1) return absl::OkStatus();
  return sheet_.Error({}, absl::StrFormat("%s has several curves, so a column named curve or "
                                          "%s_curve must say which one each row has",
                                          curves.file, name));
}

// A price or a mark comes first, then the middle of the bid and the ask, and then the last trade.
absl::Status BookReader::StartPrice() {
  const auto has = [&](const char* name) {
    return !sheet_.CandidatesFor(FieldNamed(name)).columns.empty();
  };
  const auto start = [&](const char* name, size_t place) {
    return StartNumber(kBookFields[PlaceOf(name)], /*required=*/true, place);
  };
  const bool given = settings_.values.contains("price") || sheet_.IsMapped("price");
  if (settings_.mid && (given || sheet_.IsMapped("last")))
    return Invalid("--mid leaves no use for another price");
  const bool wants_middle = settings_.mid || (sheet_.IsMapped("bid") && sheet_.IsMapped("ask"));
  if (given || (has("price") && !wants_middle)) return start("price", kPrice);
  if (sheet_.IsMapped("last") || (!wants_middle && !(has("bid") && has("ask"))))
    return start(has("last") ? "last" : "price", kPrice);

  if (!settings_.mid) sheet_.Note("mid", {}, "price is halfway between the bid and the ask");
  takes_middle_ = true;
  for (const char* name : {"bid", "ask"}) {
    if (!has(name)) return sheet_.Require(FieldNamed(name)).status();  // no flag gives them
  }
  WARPCALC_TRY(start("bid", kBid));
  return start("ask", kAsk);
}

absl::Status BookReader::CheckNothingIsOverlooked() const {
  for (size_t column = 0; column < sheet_.header().size(); ++column) {
    if (!SuggestsCarry(sheet_.header()[column]) || sheet_.IsAccountedFor(column)) continue;
    const std::string name = Quote(sheet_.header()[column]);
    return sheet_.Error(
        column,
        absl::StrFormat("this may be a dividend, a yield or a cost of borrowing; give --map "
                        "dividend_yield=%s for a yield, --map borrow=%s for a cost to add "
                        "to the yield, or else --ignore %s, with any cash in --dividends",
                        name, name, name));
  }
  return absl::OkStatus();
}

const BookReader::NumberColumn* BookReader::ColumnOf(std::string_view name) const {
  const auto found = std::ranges::find(numbers_, name, &NumberColumn::name);
  return found == numbers_.end() ? nullptr : &*found;
}

absl::StatusOr<bool> BookReader::Next() {
  const Record& cells = sheet_.row();
  do {
    absl::StatusOr<bool> more = sheet_.Next();
    if (!more.value_or(false)) return more;
  } while (type_ && only_calls_ && IsCall(cells[*type_]) == !*only_calls_);

  row_.fault.clear();
  if (!settings_.HasPositions()) cells_.ForgetCurrency();
  const bool is_holding = settings_.HasPositions() && type_ && IsHolding(cells[*type_]);
  WARPCALC_TRY(is_holding ? ReadHolding() : ReadOption());
  cells_.Normalise();
  return true;
}

// A holding is worth as much as a call with a strike and an expiry of 0. It keeps the last row's
// curves, which cannot matter. --multiplier is for options only.
absl::Status BookReader::ReadHolding() {
  row_.american = false;
  row_.call = true;
  row_.expiry_years = 0;
  row_.dividends.clear();
  row_.numbers = {};
  row_.numbers[kMultiplier] = 1;
  for (const NumberColumn& number : numbers_) {
    const bool multiplies = number.place == kMultiplier && !IsMissing(sheet_.row()[number.column]);
    if (number.place == kSpot || number.place == kQuantity || multiplies)
      WARPCALC_TRY(ReadNumber(number));
    if (multiplies) row_.numbers[kMultiplier] = values_[kMultiplier];
  }
  for (const size_t place : {kSpot, kQuantity}) row_.numbers[place] = values_[place];
  CheckIsNoOption();
  return absl::OkStatus();
}

// Some brokers give an option on a share the type "Equity".
void BookReader::CheckIsNoOption() {
  for (const size_t column : possible_symbols_) {
    if (ParseSymbol(sheet_.row()[column]))
      row_.Fail("the symbol is an option's, but the type is not");
  }
  const NumberColumn* const strike = ColumnOf("strike");
  if (strike == nullptr) return;
  const std::string& cell = sheet_.row()[strike->column];
  if (IsNumber(cell) && cell.find_first_of("123456789") != std::string::npos)
    row_.Fail("the row has a strike, but the type is not an option's");
}

absl::Status BookReader::ReadOption() {
  WARPCALC_TRY(unfit_for_options_);
  if (!std::exchange(units_checked_, true)) WARPCALC_TRY(CheckUnits());
  const Record& cells = sheet_.row();
  row_.american = all_american_;
  if (style_ && !ReadStyle(cells[*style_]))
    row_.Fail(std::string("style must be ") + StylesOf(settings_));
  const std::optional<Contract> contract = symbol_ ? ParseSymbol(cells[*symbol_]) : std::nullopt;
  if (!contract && needs_symbol_) row_.Fail("the symbol names no option");
  if (contract && strike_from_symbol_) values_[kStrike] = contract->strike;
  WARPCALC_TRY(ReadType(contract));
  WARPCALC_TRY(ReadNumbers());
  for (const auto& [column, curves, curve] : curves_) {
    const auto named = curves->by_name.find(Simplified(Trim(cells[column])));
    if (named == curves->by_name.end()) {
      row_.Fail(absl::StrFormat("%s has no curve %s", curves->file, Quote(cells[column])));
    } else {
      *curve = &named->second;
    }
  }
  return times_.Read(contract, row_);
}

// Returns whether the text names a style.
bool BookReader::ReadStyle(std::string_view text) {
  const std::optional<bool> american = IsAmerican(text);
  row_.american = american.value_or(false);
  if (!settings_.HasContracts()) return american.has_value();
  row_.bermudan = IsBermudan(text);
  return american || row_.bermudan || IsMissing(text);
}

absl::Status BookReader::ReadType(const std::optional<Contract>& contract) {
  std::optional<bool> call = type_ ? IsCall(sheet_.row()[*type_]) : only_calls_;
  if (type_ && !call)
    row_.Fail(settings_.HasPositions() ? "type must be call, put or stock"
                                       : "type must be call or put");
  if (contract && call == !contract->call) {
    if (!type_) return sheet_.Error(symbol_, "this is not of the --type given; leave out the flag");
    row_.Fail("the symbol is of the other type");
  }
  if (contract) call = contract->call;
  row_.call = call.value_or(false);
  return absl::OkStatus();
}

absl::Status BookReader::ReadNumbers() {
  for (const NumberColumn& number : numbers_) WARPCALC_TRY(ReadNumber(number));
  BookRow::Numbers& numbers = row_.numbers = values_;
  if (takes_middle_) {
    if (numbers[kBid] < 0 || numbers[kBid] > numbers[kAsk]) row_.Fail("bid must be from 0 to ask");
    numbers[kPrice] = (numbers[kBid] + numbers[kAsk]) / 2;
  }
  if (settings_.premium_in_underlying) numbers[kPrice] *= numbers[kSpot];
  numbers[kDividendYield] += numbers[kBorrow];
  return absl::OkStatus();
}

absl::Status BookReader::ReadNumber(const NumberColumn& number) {
  const std::string& cell = sheet_.row()[number.column];
  row_.lists[number.place].clear();
  // A column that has lists is saved as text, so its lone numbers keep their decimal points too.
  const bool is_text = settings_.HasContracts() && kBookFields[number.place].per_asset &&
                       sheet_.delimiter() != ',' && ParseNumeral(cell, '.') &&
                       !ParseNumeral(cell, ',');
  if (is_text || IsList(settings_, number.place, cell)) {
    ReadList(number);
    return absl::OkStatus();
  }
  const absl::StatusOr<std::string_view> plain = cells_.Number(number.column, number.percent);
  WARPCALC_TRY(plain.status());
  const std::optional<double> value = ParseNumber<double>(*plain);
  if (!value && IsMissing(cell) && settings_.MayLack(kBookFields[number.place])) {
    values_[number.place] = NAN;
    return absl::OkStatus();
  }
  if (!value) row_.Fail(number.name + (IsMissing(cell) ? " is missing" : " is not a number"));
  values_[number.place] = value.value_or(0) * number.scale;
  NoteIfImplausible(number, cell, values_[number.place]);
  return absl::OkStatus();
}

// Spreadsheets leave a list's text alone, so it may have points in a file of decimal commas.
void BookReader::ReadList(const NumberColumn& number) {
  std::vector<double>& list = row_.lists[number.place];
  for (const std::string& item : ListItems(sheet_.row()[number.column])) {
    std::optional<Numeral> numeral = ParseLoneNumeral(item, cells_.decimal_mark());
    std::optional<double> value;
    if (numeral && !(numeral->percent && number.percent == Cells::Percent::kRefused)) {
      numeral->percent |= number.percent == Cells::Percent::kImplied;
      value = numeral->Value();
    }
    if (!value) row_.Fail(number.name + " has " + Quote(item) + ", which is not a number");
    list.push_back(value.value_or(0) * number.scale);
    NoteIfImplausible(number, item, list.back());
  }
  values_[number.place] = list[0];
}

void BookReader::NoteIfImplausible(const NumberColumn& number, std::string_view text,
                                   double value) {
  if (std::fabs(value) > number.plausible && number.percent == Cells::Percent::kAllowed &&
      text.find('%') == text.npos) {
    sheet_.Note(
        number.name, number.column,
        absl::StrFormat("%s is read as %g%%; if the column is in percent, give --percent %s",
                        Quote(text), 100 * value, number.name));
  }
}

absl::Status BookReader::CheckUnits() {
  const NumberColumn* const spot = ColumnOf("spot");
  for (const NumberColumn& number : numbers_) {
    if (number.percent == Cells::Percent::kImplied || settings_.scales.contains(number.quantity))
      continue;
    // Under Bachelier's model only the rates have a usual size.
    if (settings_.model == "bachelier" && number.percent == Cells::Percent::kRefused) continue;
    WARPCALC_TRY(CheckUnit(sheet_, number.quantity, number.column,
                           spot != nullptr ? std::optional(spot->column) : std::nullopt,
                           values_[kSpot]));
  }
  return absl::OkStatus();
}

}  // namespace warpcalc::cli
