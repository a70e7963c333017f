#include "client/cli/text/book.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_split.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr double kDaysAYear = 365;
constexpr double kAnySize = std::numeric_limits<double>::infinity();
constexpr double kPlausibleRate = 0.999;
constexpr double kPlausibleVolatility = 3;
constexpr double kPlausibleWholeYears = 10;
constexpr double kFirstSerialDate = 20000;
constexpr const char* kReadAsYears =
    "numbers are read as years; --map expiry_days=COLUMN reads days";

enum FieldIndex : uint8_t {
  kStyle,
  kType,
  kSpot,
  kStrike,
  kRate,
  kYield,
  kDividends,
  kYears,
  kDays,
  kExpiry,
  kVolatilityOrPrice,
  kBid,
  kAsk
};

std::vector<Field> FieldsOf(const BookSettings& settings) {
  std::vector<Field> fields = {
      {"style", "exercisestyle optionstyle exercisetype", "exercise"},
      {"type", "optiontype callput putcall cp pc cpflag callorput", "right kind side"},
      {"spot", "s s0 spotprice underlyingprice underlyinglast underlyinglastprice stockprice",
       "underlying stock"},
      {"strike", "k strikeprice exerciseprice", "x"},
      {"rate", "r rf riskfree riskfreerate interestrate", "interest"},
      {.name = "dividend_yield",
       .aliases = "q divyield divyld dividendrate",
       .weak_aliases = "yield",
       .doubtful_aliases = "div dividend"},
      {.name = "dividends", .aliases = "cashdividends dividendschedule", .lenient = true},
      {"expiry_years",
       "t years yearstoexpiry yearstoexpiration yearstomaturity maturityyears tyears "
       "timetoexpiryyears timetomaturityyears"},
      {"expiry_days",
       "dte daystoexpiry daystoexpiration daystomaturity daystoexp maturitydays tdays "
       "timetoexpirydays timetomaturitydays",
       "days"},
      {"expiry",
       "expiration expirydate expirationdate expdate exp expires maturity maturitydate "
       "timetoexpiry timetoexpiration timetomaturity tte ttm",
       "tenor"}};
  if (settings.quoted) {
    fields.push_back({"price", "optionprice marketprice premium mid midprice mark last lastprice",
                      "close settle settlement"});
    fields.push_back({"bid", "bidprice"});
    fields.push_back({"ask", "askprice offer"});
  } else {
    fields.push_back({"volatility", "vol iv sigma σ impliedvolatility impliedvol implvol ivol"});
  }
  for (const auto& given : settings.curves) fields.push_back({given.first + "_curve", "", "curve"});
  for (Field& field : fields) {
    if (settings.curves.contains(field.name)) field.flag = FlagOf(field.name + "_curve");
    const std::string given = field.name.starts_with("expiry") ? "expiry" : field.name;
    if (settings.values.contains(given)) field.flag = FlagOf(given);
  }
  return fields;
}

std::optional<bool> Choose(std::string_view text, std::string_view yes, std::string_view no) {
  const std::string key = Key(text);
  if (IsAmong(key, yes)) return true;
  return IsAmong(key, no) ? std::optional(false) : std::nullopt;
}

std::optional<bool> IsAmerican(std::string_view text) {
  return Choose(text, "american a am amer", "european e eu eur euro");
}

std::optional<bool> IsCall(std::string_view text) {
  return Choose(text, "call c calls", "put p puts");
}

// Actual/365.
double YearsBetween(Day from, Day to) {
  return static_cast<double>((to - from).count()) / kDaysAYear;
}

std::optional<double> ValueOf(const std::optional<Numeral>& numeral) {
  return numeral ? ParseNumber<double>(numeral->Plain()) : std::nullopt;
}

}  // namespace

std::string FlagOf(std::string field) {
  std::ranges::replace(field, '_', '-');
  return "--" + field;
}

absl::Status BookReader::Start() {
  const std::vector<Field> fields = FieldsOf(settings_);
  WARPCALC_TRY(TakeFlags());
  WARPCALC_TRY(sheet_.StartTable(fields));
  for (const auto& [index, place] :
       {std::pair(kStyle, &style_), {kType, &type_}, {kDividends, &dividends_}}) {
    WARPCALC_TRY(Locate(fields[index], index != kDividends, *place));
  }
  WARPCALC_TRY(StartNumber(fields[kSpot], row_.spot, kAnySize));
  WARPCALC_TRY(StartNumber(fields[kStrike], row_.strike, kAnySize));
  WARPCALC_TRY(StartRate(fields, fields[kRate], row_.rate, row_.rate_curve));
  WARPCALC_TRY(StartRate(fields, fields[kYield], row_.dividend_yield, row_.dividend_yield_curve));
  WARPCALC_TRY(settings_.quoted ? StartPrice(fields)
                                : StartNumber(fields[kVolatilityOrPrice], row_.volatility_or_price,
                                              kPlausibleVolatility));
  WARPCALC_TRY(StartExpiry(fields));
  for (const NumberColumn& number : numbers_) cells_.AddWitness(number.column);
  if (expiry_) cells_.AddWitness(*expiry_);
  return absl::OkStatus();
}

// All but the plain numbers, which StartNumber takes.
absl::Status BookReader::TakeFlags() {
  for (const auto& given : settings_.values) {
    const std::string& name = given.first;
    const std::string& text = given.second;
    const auto take = [&](const auto& value, auto& target, const char* expected) {
      if (!value) return Invalid("%s: got %s, expected %s", FlagOf(name), Quote(text), expected);
      target = *value;
      return absl::OkStatus();
    };
    if (name == "style")
      WARPCALC_TRY(take(IsAmerican(text), row_.american, "american or european"));
    if (name == "type") WARPCALC_TRY(take(IsCall(text), row_.call, "call or put"));
    if (name == "expiry") {
      WARPCALC_TRY(take(YearsOf(text), row_.expiry_years,
                        "years (0.5), days (30d), or with --as-of a date (2027-03-19)"));
    }
    if (name == "dividends" && !ReadSchedule(text))
      return Invalid("--dividends: got %s, expected time:amount;time:amount", Quote(text));
  }
  return absl::OkStatus();
}

absl::Status BookReader::Locate(const Field& field, bool required, std::optional<size_t>& column) {
  WARPCALC_TRY(sheet_.Find(field, column));
  if (column || !required || !field.flag.empty()) return absl::OkStatus();
  return sheet_.Missing(field, FlagOf(field.name) + " for every row");
}

absl::Status BookReader::StartNumber(const Field& field, double& value, double plausible) {
  const bool is_ratio = plausible != kAnySize;
  const bool required = &value != &row_.dividend_yield;
  std::optional<size_t> column;
  WARPCALC_TRY(Locate(field, required, column));
  if (column) {
    const bool says_percent = SaysPercent(sheet_.header()[*column]);
    if (says_percent && !is_ratio)
      return sheet_.Error(column, field.name + " cannot be in percent; --map names another column");
    Cells::Percent percent = is_ratio ? Cells::Percent::kAllowed : Cells::Percent::kRefused;
    if (says_percent || std::ranges::count(settings_.in_percent, field.name) > 0)
      percent = Cells::Percent::kImplied;
    numbers_.push_back({field.name, *column, &value, percent, plausible});
  } else if (field.flag.empty()) {
    sheet_.Note(field.name, {},
                "there is no dividend_yield column or --dividend-yield, so it is 0");
  } else {
    const std::string& text = settings_.values.at(field.name);
    const std::optional<Numeral> numeral = ParseLoneNumeral(text, '.');
    const std::optional<double> given = ValueOf(numeral);
    if (!numeral || !given || (numeral->percent && !is_ratio)) {
      return Invalid("%s: got %s, expected a number such as %s", field.flag, Quote(text),
                     is_ratio ? "0.05 or 5%" : "1234.5");
    }
    if (!numeral->percent && std::fabs(*given) > plausible) {
      return Invalid("%s: %s is ambiguous; write %g%% or %g%%", field.flag, Quote(text), *given,
                     100 * *given);
    }
    value = *given;
  }
  return absl::OkStatus();
}

absl::Status BookReader::StartRate(std::span<const Field> fields, const Field& field, double& flat,
                                   const Points*& curve) {
  const auto given = settings_.curves.find(field.name);
  if (given == settings_.curves.end()) return StartNumber(field, flat, kPlausibleRate);
  if (settings_.values.contains(field.name))
    return Invalid("give either %s or %s-curve", field.flag, field.flag);
  std::optional<size_t> column;
  WARPCALC_TRY(sheet_.Find(field, column));  // which refuses one beside the flag
  const Curves& curves = given->second;
  curve = &curves.by_name.begin()->second;
  if (!curves.named()) return absl::OkStatus();
  const Field& names = *std::ranges::find(fields, field.name + "_curve", &Field::name);
  WARPCALC_TRY(sheet_.Find(names, column));
  if (column) curves_.push_back({*column, &curves, &curve});
  if (column || curves.by_name.size() == 1) return absl::OkStatus();
  return sheet_.Error({}, absl::StrFormat("%s has several curves, so a column named curve or %s "
                                          "must say which one each row has",
                                          curves.file, names.name));
}

absl::Status BookReader::StartPrice(std::span<const Field> fields) {
  const auto has = [&](FieldIndex index) {
    return !FindCandidates(sheet_.header(), fields[index], sheet_.dialect()).columns.empty();
  };
  const Field& price = fields[kVolatilityOrPrice];
  const bool given = !price.flag.empty() || sheet_.dialect().columns.contains(price.name);
  if (settings_.mid && given) return Invalid("--mid leaves no use for another price");
  if (!settings_.mid && (given || has(kVolatilityOrPrice) || !has(kBid) || !has(kAsk)))
    return StartNumber(price, row_.volatility_or_price, kAnySize);

  if (!settings_.mid) sheet_.Note("mid", {}, "price is halfway between the bid and the ask");
  std::array<double, 2>& quotes = bid_and_ask_.emplace();
  for (const FieldIndex index : {kBid, kAsk}) {
    const absl::StatusOr<size_t> column = sheet_.Require(fields[index]);
    WARPCALC_TRY(column.status());
    numbers_.push_back(
        {fields[index].name, *column, &quotes[index - kBid], Cells::Percent::kRefused, kAnySize});
  }
  return absl::OkStatus();
}

// A chain often has both a date and the days left, so the first in this order is taken.
absl::Status BookReader::StartExpiry(std::span<const Field> fields) {
  std::array order = {kYears, as_of_ ? kExpiry : kDays, as_of_ ? kDays : kExpiry};
  std::stable_partition(order.begin(), order.end(), [&](FieldIndex index) {
    return sheet_.dialect().columns.contains(fields[index].name);
  });
  for (const FieldIndex index : order) {
    WARPCALC_TRY(sheet_.Find(fields[index], expiry_));
    expiry_field_ = fields[index].name;
    if (expiry_) return absl::OkStatus();
  }
  if (!fields[kExpiry].flag.empty()) return absl::OkStatus();
  return sheet_.Missing(fields[kYears], "--map expiry=COLUMN for dates, or --expiry for every row");
}

void BookReader::Fault(std::string_view fault) {
  if (row_.fault.empty()) row_.fault = fault;
}

absl::StatusOr<bool> BookReader::Next() {
  absl::StatusOr<bool> more = sheet_.Next();
  if (!more.value_or(false)) return more;
  const Record& cells = sheet_.row();
  row_.fault.clear();
  if (style_) {
    const std::optional<bool> american = IsAmerican(cells[*style_]);
    if (!american) Fault("style must be american or european");
    row_.american = american.value_or(false);
  }
  if (type_) {
    const std::optional<bool> call = IsCall(cells[*type_]);
    if (!call) Fault("type must be call or put");
    row_.call = call.value_or(false);
  }
  for (const NumberColumn& number : numbers_) WARPCALC_TRY(ReadNumber(number));
  for (const auto& [column, curves, curve] : curves_) {
    const auto named = curves->by_name.find(Simplified(Trim(cells[column])));
    if (named == curves->by_name.end()) {
      Fault(absl::StrFormat("%s has no curve %s", curves->file, Quote(cells[column])));
    } else {
      *curve = &named->second;
    }
  }
  if (bid_and_ask_) {
    const auto [bid, ask] = *bid_and_ask_;
    if (bid < 0 || bid > ask) Fault("bid must be from 0 to ask");
    row_.volatility_or_price = (bid + ask) / 2;
  }
  if (expiry_) WARPCALC_TRY(ReadExpiry(*expiry_));
  if (dividends_ && !ReadSchedule(Trim(cells[*dividends_])))
    Fault("dividends must be time:amount;time:amount with at most 256 of them");
  cells_.Normalise();
  return true;
}

absl::Status BookReader::ReadNumber(const NumberColumn& number) {
  const absl::StatusOr<std::string_view> plain = cells_.Number(number.column, number.percent);
  WARPCALC_TRY(plain.status());
  const std::optional<double> value = ParseNumber<double>(*plain);
  const std::string& cell = sheet_.row()[number.column];
  if (!value) Fault(number.name + (IsBlank(cell) ? " is missing" : " is not a number"));
  *number.value = value.value_or(0);
  if (std::fabs(*number.value) > number.plausible && number.percent == Cells::Percent::kAllowed &&
      cell.find('%') == std::string::npos) {
    sheet_.Note(
        number.name, number.column,
        absl::StrFormat("%s is read as %g%%; if the column is in percent, give --percent %s",
                        Quote(cell), 100 * *number.value, number.name));
  }
  return absl::OkStatus();
}

absl::Status BookReader::ReadExpiry(size_t column) {
  const std::string& cell = sheet_.row()[column];
  const bool has_unit = expiry_field_ != "expiry";
  // Eight digits are a date, and no number of years or days.
  std::optional<double> number;
  if (has_unit || !ParseDate(cell, cells_.date_order().value_or(DateOrder::kDayFirst))) {
    const absl::StatusOr<std::string_view> plain = cells_.Number(column, Cells::Percent::kRefused);
    WARPCALC_TRY(plain.status());
    number = ParseNumber<double>(*plain);
  }
  if (number) {
    row_.expiry_years = expiry_field_ == "expiry_days" ? *number / kDaysAYear : *number;
    if (row_.expiry_years > kPlausibleWholeYears && has_unit && Key(sheet_.header()[column]) == "t")
      sheet_.Note("years", column, kReadAsYears);
    return has_unit ? absl::OkStatus() : CheckYears(column);
  }

  const absl::StatusOr<std::optional<Day>> date = cells_.Date(column);
  WARPCALC_TRY(date.status());
  std::optional<double> years;
  if (const std::optional<Day>& day = *date) {
    if (!as_of_) {
      return sheet_.Error(column, Quote(cell) +
                                      " is a date; give the day of the valuation, as in --as-of "
                                      "2027-01-15 or --as-of today");
    }
    if (!sheet_.dialect().date_order && MayHaveYearFirst(cell, *day, *as_of_))
      return sheet_.Error(column,
                          Quote(cell) + " may have the year first; give --date-order ymd or dmy");
    years = YearsBetween(*as_of_, *day);
    if (years < 0) Fault("it expired before --as-of");
  } else {
    years = YearsOf(cell);
  }
  if (!years) Fault(expiry_field_ + (IsBlank(cell) ? " is missing" : " is not a number or a date"));
  row_.expiry_years = years.value_or(0);
  return absl::OkStatus();
}

// For a number under a name such as "Expiry", which gives no unit.
absl::Status BookReader::CheckYears(size_t column) {
  const double number = row_.expiry_years;
  if (number <= kPlausibleWholeYears || !std::isfinite(number)) {
    sheet_.Note("years", column, kReadAsYears);
    return absl::OkStatus();
  }
  const std::string cell = Quote(sheet_.row()[column]);
  if (number >= kFirstSerialDate)
    return sheet_.Error(column, cell + " may be a spreadsheet's date; give --date-order serial");
  const std::string name = Quote(sheet_.header()[column]);
  return sheet_.Error(column, absl::StrFormat("%s may be days or years; give --map expiry_days=%s "
                                              "or --map expiry_years=%s",
                                              cell, name, name));
}

// Reads a date, "30d", "30 days", "2y" or a number of years.
std::optional<double> BookReader::YearsOf(std::string_view text) const {
  constexpr std::string_view kDayUnits[] = {"days", "day", "d", "Days", "D"};
  constexpr std::string_view kYearUnits[] = {"years", "year", "y", "Years", "Y"};
  if (const std::optional<Day> day = ParseLoneDate(text, cells_.date_order()))
    return as_of_ ? std::optional(YearsBetween(*as_of_, *day)) : std::nullopt;
  text = Trim(text);
  const bool in_days = !TakeSuffix(text, kDayUnits).empty();
  if (!in_days) TakeSuffix(text, kYearUnits);
  const std::optional<double> number = AmountOf(text);
  return number && in_days ? *number / kDaysAYear : number;
}

// Spreadsheets leave a schedule's text alone, so it may have points in a file of decimal commas.
std::optional<double> BookReader::AmountOf(std::string_view text) const {
  if (text.find('%') != std::string_view::npos) return std::nullopt;
  return ValueOf(ParseLoneNumeral(text, cells_.decimal_mark()));
}

bool BookReader::ReadSchedule(std::string_view text) {
  if (text == row_.schedule) return true;
  row_.schedule.clear();
  row_.dividends.clear();
  Points dividends;
  const Record entries = absl::StrSplit(std::string(text), ';', absl::SkipWhitespace());
  for (const std::string_view entry : entries) {
    const size_t colon = entry.find(':');
    if (colon == std::string_view::npos || entries.size() > kMostPoints) return false;
    const std::optional<double> years = YearsOf(entry.substr(0, colon));
    const std::optional<double> amount = AmountOf(entry.substr(colon + 1));
    if (!years || !amount) return false;
    dividends.emplace_back(*years, *amount);
  }
  row_.schedule = text;
  row_.dividends = std::move(dividends);
  return true;
}

}  // namespace warpcalc::cli
