#include "client/cli/text/book/times.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_split.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr double kPlausibleWholeYears = 10;
constexpr double kFirstSerialDate = 20000;
constexpr double kMostDays = 1e6;
constexpr int kRowsSearchedForTimes = 100;
constexpr const char* kReadAsYears =
    "numbers are read as years; --map expiry_days=COLUMN reads days";

// Each unit's names, and how many of it a year has.
constexpr std::pair<std::string_view, double> kUnits[] = {
    {"y year years", 1},
    {"d day days", kDaysAYear},
    {"h hr hrs hour hours", kDaysAYear * 24},
    {"min mins minute minutes", kDaysAYear * 24 * 60}};

}  // namespace

BookTimes::BookTimes(Sheet& sheet, Cells& cells, const BookSettings& settings)
    : sheet_(sheet),
      cells_(cells),
      settings_(settings),
      calendar_(settings.expiry_time, settings.time_zone) {}

absl::Status BookTimes::Start(std::optional<size_t> symbol) {
  WARPCALC_TRY(sheet_.Find(FieldNamed("as_of"), quote_date_column_));
  if (quote_date_column_) cells_.AddDateWitness(*quote_date_column_);
  for (const size_t column : sheet_.CandidatesFor(BareDateField()).columns)
    bare_dates_.emplace_back(column, "");
  WARPCALC_TRY(TakeFlags());
  WARPCALC_TRY(sheet_.Find(settings_.FieldOf("dividends"), dividends_column_));
  if (settings_.HasContracts())
    WARPCALC_TRY(sheet_.Find(settings_.FieldOf("dates"), dates_column_));
  WARPCALC_TRY(StartExpiry());
  if (!expiry_column_ && !expiry_) symbol_column_ = symbol;
  return absl::OkStatus();
}

absl::Status BookTimes::CheckHasExpiry() const {
  if (expiry_column_ || expiry_ || symbol_column_) return absl::OkStatus();
  return sheet_.Missing(FieldNamed("expiry_years"),
                        "--map expiry=COLUMN for dates, or --expiry for every row");
}

absl::Status BookTimes::TakeFlags() {
  for (const auto& [name, text] : settings_.values) {
    if (name == "expiry") {
      expiry_ = ParseWhen(text);
      if (expiry_) continue;
      return Invalid("--expiry: got %s, expected years (0.5), days (30d), hours (6.5h) or a date",
                     Quote(text));
    }
    if (name == "dates") {
      dates_ = ParseDates(text);
      if (dates_) continue;
      return Invalid("--dates: got %s, expected a count, or a list such as 0.5;1", Quote(text));
    }
    if (name == "dividends") {
      schedule_ = ParseSchedule(text);
      if (schedule_) continue;
      return Invalid("--dividends: got %s, expected time:amount;time:amount", Quote(text));
    }
  }
  return absl::OkStatus();
}

// A chain often gives its expiries in several ways, of which the most exact that can be used wins.
absl::Status BookTimes::StartExpiry() {
  const bool dates_count =
      (settings_.as_of || quote_date_column_) && !sheet_.CandidatesFor(FieldNamed("expiry")).weak;
  std::vector<std::string> order = {"expiry_years"};
  if (ValuationHasTime()) order.emplace_back("expiry_timestamp");
  if (dates_count) order.emplace_back("expiry");
  order.insert(order.end(), {"expiry_days", "expiry", "expiry_timestamp"});
  std::ranges::stable_partition(order, [&](const auto& name) { return sheet_.IsMapped(name); });
  for (const std::string& name : order) {
    WARPCALC_TRY(sheet_.Find(settings_.FieldOf(name), expiry_column_));
    if (!expiry_column_) continue;
    expiry_field_ = kBookFields[PlaceOf(name)].name;
    cells_.AddWitness(*expiry_column_);
    cells_.AddDateWitness(*expiry_column_);
    break;
  }
  return absl::OkStatus();
}

bool BookTimes::ValuationHasTime() {
  bool timed = settings_.as_of && settings_.as_of->time;
  if (timed || !quote_date_column_) return timed;
  int rows = 0;
  sheet_.LookAhead([&](const Record& row, uint64_t /*line*/) {
    const std::optional<Date> date = ParseInAnyOrder(row[*quote_date_column_]);
    timed = date && date->time && date->time->seconds > 0;
    return !timed && ++rows < kRowsSearchedForTimes;
  });
  return timed;
}

// For a date of which only the time of day matters, or whether it equals another.
std::optional<Date> BookTimes::ParseInAnyOrder(std::string_view text) const {
  for (const DateOrder order : {cells_.date_order().value_or(DateOrder::kDayFirst),
                                DateOrder::kDayFirst, DateOrder::kMonthFirst, DateOrder::kSerial}) {
    if (std::optional<Date> date = ParseDate(text, order)) return date;
  }
  return std::nullopt;
}

absl::Status BookTimes::Read(const std::optional<Contract>& contract, BookRow& row) {
  if (expiry_column_) WARPCALC_TRY(ReadExpiry(*expiry_column_, row));
  if (symbol_column_ && contract) expiry_ = Date{contract->expiry};
  if (!expiry_) return absl::OkStatus();
  const bool dated = std::holds_alternative<Date>(*expiry_);
  const absl::StatusOr<double> years = YearsTo(
      *expiry_, &Calendar::YearsToExpiry, expiry_column_ ? expiry_column_ : symbol_column_, row);
  WARPCALC_TRY(years.status());
  row.expiry_years = *years;
  if (*years < 0 && dated)
    row.Fail(quote_date_column_ ? "it expired before its quote date" : "it expired before --as-of");
  if (settings_.HasContracts()) WARPCALC_TRY(ReadDates(row));
  return ReadDividends(row);
}

absl::Status BookTimes::ReadExpiry(size_t column, BookRow& row) {
  const std::string& cell = sheet_.row()[column];
  if (!expiry_text_.empty() && cell == expiry_text_) return absl::OkStatus();
  expiry_text_.clear();
  const bool has_unit = expiry_field_ == "expiry_years" || expiry_field_ == "expiry_days";
  // Eight digits are a date, and no number of years or days.
  if (has_unit || !ParseDate(cell, cells_.date_order().value_or(DateOrder::kDayFirst))) {
    const absl::StatusOr<std::string_view> plain = cells_.Number(column, Cells::Percent::kRefused);
    WARPCALC_TRY(plain.status());
    if (const std::optional<double> number = ParseNumber<double>(*plain)) {
      if (expiry_field_ == "expiry_days") return TakeDays(column, *number);
      expiry_ = *number;
      if (*number > kPlausibleWholeYears && has_unit && Key(sheet_.header()[column]) == "t")
        sheet_.Note("years", column, kReadAsYears);
      return has_unit ? absl::OkStatus() : CheckYears(column, *number);
    }
  }
  const absl::StatusOr<std::optional<Date>> read =
      ReadDate(column, settings_.as_of ? settings_.as_of->day : kEarliestLikelyDay);
  WARPCALC_TRY(read.status());
  const std::optional<Date>& date = *read;
  if (date) expiry_text_ = cell;
  expiry_ = date ? *date : ParseWhen(cell);
  if (!expiry_)
    row.Fail(std::string(expiry_field_) +
             (IsBlank(cell) ? " is missing" : " is not a number or a date"));
  return absl::OkStatus();
}

// Whole days name a date, so 0 days may still have hours left.
absl::Status BookTimes::TakeDays(size_t column, double days) {
  expiry_ = days / kDaysAYear;
  const bool whole = days >= 0 && days <= kMostDays && days == std::floor(days);
  const bool has_start = settings_.as_of || quote_date_column_;
  if (!whole || !(settings_.expiry_time || (has_start && days == 0))) return absl::OkStatus();
  WARPCALC_TRY(FindAsOf(column));
  if (as_of_) expiry_ = Date{as_of_->day + std::chrono::days(static_cast<int>(days))};
  return absl::OkStatus();
}

// For a number under a name such as "Expiry", which gives no unit.
absl::Status BookTimes::CheckYears(size_t column, double years) {
  if (years <= kPlausibleWholeYears || !std::isfinite(years)) {
    sheet_.Note("years", column, kReadAsYears);
    return absl::OkStatus();
  }
  const std::string cell = Quote(sheet_.row()[column]);
  if (ParseDate(sheet_.row()[column], DateOrder::kSerial) && years >= kFirstSerialDate)
    return sheet_.Error(column, cell + " may be a spreadsheet's date; give --date-order serial");
  if (years >= kFirstSerialDate)
    return sheet_.Error(column, cell + " is no date, Unix time or likely number of days");
  const std::string name = Quote(sheet_.header()[column]);
  return sheet_.Error(column, absl::StrFormat("%s may be days or years; give --map expiry_days=%s "
                                              "or --map expiry_years=%s",
                                              cell, name, name));
}

absl::Status BookTimes::ReadDividends(BookRow& row) {
  if (dividends_column_ && sheet_.row()[*dividends_column_] != schedule_text_) {
    schedule_text_ = sheet_.row()[*dividends_column_];
    schedule_ = ParseSchedule(Trim(schedule_text_));
  }
  row.dividends.clear();
  if (!schedule_) {
    row.Fail("dividends must be time:amount;time:amount with at most 256 of them");
    return absl::OkStatus();
  }
  for (const auto& [when, amount] : *schedule_) {
    const absl::StatusOr<double> years =
        YearsTo(when, &Calendar::YearsToExDate, dividends_column_, row);
    WARPCALC_TRY(years.status());
    row.dividends.emplace_back(*years, amount);
  }
  return absl::OkStatus();
}

// A date counts as an expiry does, so that the last one can be the expiry.
absl::Status BookTimes::ReadDates(BookRow& row) {
  if (dates_column_ && sheet_.row()[*dates_column_] != dates_text_) {
    dates_text_ = sheet_.row()[*dates_column_];
    dates_ = ParseDates(dates_text_);
  }
  row.date_list.clear();
  if (!dates_) {
    row.Fail("dates must be a count, or years or dates such as 2027-03-19 with ; between them");
    return absl::OkStatus();
  }
  row.date_count = dates_->count;
  for (const When& when : dates_->list) {
    const absl::StatusOr<double> years =
        YearsTo(when, &Calendar::YearsToExpiry, dates_column_, row);
    WARPCALC_TRY(years.status());
    row.date_list.push_back(*years);
  }
  return absl::OkStatus();
}

absl::StatusOr<double> BookTimes::YearsTo(const When& when, Count count,
                                          std::optional<size_t> column, BookRow& row) {
  if (const double* const years = std::get_if<double>(&when)) return *years;
  WARPCALC_TRY(FindAsOf(column));
  if (!as_of_) {
    row.Fail("as_of is missing or is not a date");
    return 0;
  }
  const absl::StatusOr<double> years = (calendar_.*count)(*as_of_, std::get<Date>(when));
  if (!years.ok()) return sheet_.Error(column, std::string(years.status().message()));
  return *years;
}

absl::Status BookTimes::FindAsOf(std::optional<size_t> column) {
  const uint64_t last_line = std::exchange(as_of_line_, sheet_.line());
  if (last_line == as_of_line_) return absl::OkStatus();
  if (quote_date_column_) return ReadQuoteDate(*quote_date_column_, /*first=*/last_line == 0);
  as_of_ = settings_.as_of;
  if (as_of_) return CheckBareDates();
  return sheet_.Error(column,
                      "a date needs the day of the valuation, as in --as-of 2027-01-15 or --as-of "
                      "today, or --map as_of=COLUMN if each row has its own");
}

absl::Status BookTimes::ReadQuoteDate(size_t column, bool first) {
  const absl::StatusOr<std::optional<Date>> date = ReadDate(column, kEarliestLikelyDay);
  WARPCALC_TRY(date.status());
  as_of_ = *date;
  const std::string& cell = sheet_.row()[column];
  if (!as_of_ && ParseDate(cell, DateOrder::kSerial))
    return sheet_.Error(column,
                        Quote(cell) + " may be a spreadsheet's date; give --date-order serial");
  if (!as_of_ || !settings_.as_of) return absl::OkStatus();
  if (as_of_->day == settings_.as_of->day) {
    if (!as_of_->time) as_of_ = settings_.as_of;
    return absl::OkStatus();
  }
  if (std::ranges::any_of(settings_.curves, [](const auto& each) { return each.second.dated; }))
    return sheet_.Error(column, "a curve's dates count from --as-of, which is another day");
  if (!first || sheet_.IsMapped("as_of")) return absl::OkStatus();
  const std::string name = Quote(sheet_.header()[column]);
  return sheet_.Error(column,
                      absl::StrFormat("%s is not the day of --as-of; leave out the flag, or "
                                      "add --ignore %s",
                                      Quote(cell), name));
}

// A column such as DATE that changes from row to row is probably a history of quotes.
absl::Status BookTimes::CheckBareDates() {
  const auto parse = [&](std::string_view text) {
    std::optional<Date> date = ParseInAnyOrder(text);
    if (date && as_of_ && !as_of_->time) date->time.reset();
    return date;
  };
  for (auto& [column, first] : bare_dates_) {
    const std::string& cell = sheet_.row()[column];
    if (cell == first || !parse(cell)) continue;
    if (first.empty()) first = cell;
    if (parse(cell) == parse(first)) continue;
    const std::string name = Quote(sheet_.header()[column]);
    return sheet_.Error(
        column, absl::StrFormat("the date has changed from %s to %s; give --map as_of=%s to value "
                                "each row on its own date, or --ignore %s to value all on --as-of",
                                Quote(first), Quote(cell), name, name));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Date>> BookTimes::ReadDate(size_t column, Day earliest) {
  absl::StatusOr<std::optional<Date>> read = cells_.ReadDate(column);
  const std::optional<Date> date = read.value_or(std::nullopt);
  const std::string& cell = sheet_.row()[column];
  if (!date || sheet_.dialect().date_order || !MayHaveYearFirst(cell, date->day, earliest))
    return read;
  return sheet_.Error(column,
                      Quote(cell) + " may have the year first; give --date-order ymd or dmy");
}

// Reads a date, "30d", "6.5 hours", "2y" or a number of years.
std::optional<BookTimes::When> BookTimes::ParseWhen(std::string_view text) const {
  if (const std::optional<Date> date = ParseLoneDate(text, cells_.date_order())) return *date;
  text = Trim(text);
  const size_t digits =
      std::ranges::find_if_not(text.rbegin(), text.rend(), IsLetter).base() - text.begin();
  const std::optional<double> number = ParseAmount(text.substr(0, digits));
  const std::string unit = digits == text.size() ? "y" : Key(text.substr(digits));
  for (const auto& [names, in_a_year] : kUnits) {
    if (number && IsAmong(unit, names)) return *number / in_a_year;
  }
  return std::nullopt;
}

// Spreadsheets leave a schedule's text alone, so it may have points in a file of decimal commas.
std::optional<double> BookTimes::ParseAmount(std::string_view text) const {
  const std::optional<Numeral> numeral = ParseLoneNumeral(text, cells_.decimal_mark());
  return numeral && !numeral->percent ? numeral->Value() : std::nullopt;
}

std::optional<BookTimes::Schedule> BookTimes::ParseSchedule(std::string_view text) const {
  const Record entries = absl::StrSplit(std::string(text), ';', absl::SkipWhitespace());
  if (entries.size() > kMostPoints) return std::nullopt;
  Schedule schedule;
  for (const std::string_view entry : entries) {
    const size_t colon = entry.rfind(':');  // a time of day has others
    if (colon == std::string_view::npos) return std::nullopt;
    const std::optional<When> when = ParseWhen(entry.substr(0, colon));
    const std::optional<double> amount = ParseAmount(entry.substr(colon + 1));
    if (!when || !amount) return std::nullopt;
    schedule.emplace_back(*when, *amount);
  }
  return schedule;
}

// A lone whole number is a count, even as 12.0, which is how a column with gaps is often saved.
std::optional<BookTimes::Dates> BookTimes::ParseDates(std::string_view text) const {
  if (IsMissing(text)) return Dates{};
  const std::optional<double> number = ParseAmount(Trim(text));
  if (number && *number == std::floor(*number) && !ParseLoneDate(text, cells_.date_order())) {
    if (*number < 0 || *number > UINT32_MAX) return std::nullopt;
    return Dates{.count = static_cast<uint32_t>(*number)};
  }
  Dates dates{.count = 0};
  for (const std::string& item : ListItems(text)) {
    const std::optional<When> when = ParseWhen(item);
    if (!when) return std::nullopt;
    dates.list.push_back(*when);
  }
  return dates;
}

}  // namespace warpcalc::cli
