#include "client/cli/commands/book/flags.h"

#include <cmath>
#include <ctime>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/args/file_flags.h"
#include "client/cli/io/input.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// The local time now, as strftime writes it.
std::string Now(const char* format) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  char text[64];
  return {text, std::strftime(text, sizeof text, format, &local)};
}

Flag ValueFlag(const BookField& field, BookFlags& flags) {
  const std::string name(field.name);
  Flag flag{FlagOf(name), std::string(field.shown), std::string(field.help)};
  if (name == "style" && flags.book.HasContracts()) flag.value = "european|bermudan";
  if (field.default_value) flag.help += " (default: " + FormatNumber(*field.default_value) + ")";
  if (field.holds == Holds::kWord) flag.choices = absl::StrSplit(flag.value, '|');
  if (name == "product") flag.choices = absl::StrSplit(std::string(kProducts), ' ');
  if (field.holds == Holds::kCurveName) {
    flag.take = [&flags, rate = std::string(field.stands_for)](const std::string& file) {
      flags.curve_files[rate] = file;
      return file.empty() ? "a file" : "";
    };
  } else {
    flag.take = [&flags, name](const std::string& text) {
      flags.book.values[name] = text;
      return IsBlank(text) ? "a value" : "";
    };
  }
  return flag;
}

std::vector<Flag> ValueFlags(BookFlags& flags) {
  std::vector<BookField> fields(std::begin(kBookFields), std::end(kBookFields));
  std::ranges::stable_sort(fields, {}, &BookField::holds);
  std::vector<Flag> all;
  for (const BookField& field : fields) {
    if (!field.help.empty() && flags.book.MayRead(field)) all.push_back(ValueFlag(field, flags));
  }
  return all;
}

std::vector<Flag> TimeFlags(BookFlags& flags) {
  const auto take_as_of = [&flags](const std::string& text) {
    flags.as_of = text == "today" ? Now("%F") : text == "now" ? Now("%F %T %z") : text;
    return "";
  };
  const auto take_time = [&flags](const std::string& text) {
    flags.book.expiry_time = ParseTimeOfDay(text);
    return flags.book.expiry_time ? "" : "a time such as 16:00";
  };
  return {{"--as-of",
           "DATE",
           "The day, or day and time, from which dates count, Actual/365",
           take_as_of,
           {"today", "now"}},
          {"--expiry-time", "HH:MM", "The time of day of expiries that have none", take_time},
          Text("--time-zone", "ZONE", "That of times that have none, such as America/New_York",
               flags.book.time_zone),
          Choice<DateOrder>("--date-order", "Settles 03/04/2027; serial is for 46480",
                            flags.dialect.date_order,
                            {{"dmy", DateOrder::kDayFirst},
                             {"mdy", DateOrder::kMonthFirst},
                             {"ymd", DateOrder::kYearFirst},
                             {"serial", DateOrder::kSerial}})};
}

// The names of the numbers whose unit has this quality.
std::vector<std::string> NumbersThatAre(bool Unit::* quality, const BookSettings& book) {
  std::vector<std::string> names;
  for (const BookField& field : kBookFields) {
    if (!field.products.empty() && !book.HasContracts()) continue;
    if (field.holds == Holds::kNumber && field.stands_for.empty() && field.unit.*quality)
      names.emplace_back(field.name);
  }
  return names;
}

// "a, b or c".
std::string AnyOf(const std::vector<std::string>& names) {
  return absl::StrJoin(names.begin(), names.end() - 1, ", ") + " or " + names.back();
}

std::vector<Flag> LayoutFlags(BookSettings& book) {
  const std::vector<std::string> ratios = NumbersThatAre(&Unit::is_ratio, book);
  const std::vector<std::string> amounts = NumbersThatAre(&Unit::is_money, book);
  const auto take_percent = [&book, ratios](const std::string& text) {
    book.in_percent.push_back(text);
    return std::ranges::count(ratios, text) > 0 ? "" : AnyOf(ratios);
  };
  const auto take_scale = [&book, amounts](const std::string& text) {
    const std::string field = text.substr(0, text.find('='));
    const bool by_spot = text == "price=spot";
    book.premium_in_underlying |= by_spot;
    const double factor =
        by_spot ? 1 : ParseNumber<double>(text.substr(text.find('=') + 1)).value_or(0);
    book.scales[field] = factor;
    return std::ranges::count(amounts, field) > 0 && factor > 0 && std::isfinite(factor)
               ? ""
               : AnyOf(amounts) + " with a factor, as in strike=0.001, or price=spot";
  };
  return {
      {.names = "--percent",
       .value = "FIELD",
       .help = "This field's column has 20 for 20%",
       .take = take_percent,
       .choices = ratios,
       .repeats = true},
      {.names = "--scale",
       .value = "FIELD=FACTOR",
       .help = "Multiply the column of " + AnyOf(amounts) + ", as in strike=0.001 or price=spot",
       .take = take_scale,
       .repeats = true},
      Choice<bool>("--calls", "Their side, in a chain with calls and puts side by side",
                   book.calls_on_left, {{"left", true}, {"right", false}})};
}

// A flag that the model has no use for must not be dropped in silence.
absl::Status CheckFlagsSuitModel(const BookSettings& book) {
  for (const BookField& field : kBookFields) {
    const std::string name(field.name);
    if (book.values.contains(name) && !book.Reads(field))
      return Invalid("%s has no use under --model %s", FlagOf(name), book.model);
    if (std::ranges::count(book.in_percent, name) > 0 && !book.UnitOf(field).is_ratio)
      return Invalid("--percent: under --model %s, %s is in the spot's currency", book.model, name);
  }
  return absl::OkStatus();
}

}  // namespace

Flag BookFlags::ModelFlag(const std::vector<std::string>& models) {
  std::vector<std::pair<std::string, std::string>> choices;
  choices.reserve(models.size());
  for (const std::string& model : models) choices.emplace_back(model, model);
  return Choice("--model", "How the underlying moves (default: " + book.model + ")", book.model,
                choices);
}

void BookFlags::AddTo(Command& command) {
  book.command = command.name;
  std::vector<Flag>& flags = command.flags;
  AddGroup("For every row, in place of a column", ValueFlags(*this), flags);
  AddGroup("Dates and times", TimeFlags(*this), flags);
  AddGroup(kFileFlags, LayoutFlags(book), flags);
  AddColumnFlags(dialect, flags);
  AddDialectFlags(dialect, flags);
}

Dialect BookFlags::DialectOfOtherFiles() const {
  return {.encoding = dialect.encoding,
          .decimal_mark = dialect.decimal_mark,
          .date_order = dialect.date_order};
}

absl::StatusOr<BookSettings> BookFlags::Settings(Console& console) const {
  WARPCALC_TRY(CheckFlagsSuitModel(book));
  if (book.IsOnFuture() && curve_files.contains("dividend_yield"))
    return Invalid("--dividend-yield-curve has no use under --model %s", book.model);
  BookSettings settings = book;
  std::optional<Day> day;
  if (as_of) {
    settings.as_of = ParseLoneDate(*as_of, dialect.date_order);
    if (!settings.as_of) {
      return Invalid("--as-of: got %s, expected a date such as 2027-03-19 or '2027-03-19 10:00'",
                     Quote(*as_of));
    }
    day = settings.as_of->day;
  }
  for (const auto& [field, path] : curve_files) {
    const auto input = Input::Open(path, DialectOfOtherFiles(), console);
    WARPCALC_TRY(input.status());
    const bool in_percent = std::ranges::count(book.in_percent, field) > 0;
    absl::StatusOr<Curves> curves = ReadCurves((*input)->sheet(), field, in_percent, day);
    WARPCALC_TRY(curves.status());
    settings.curves[field] = *std::move(curves);
  }
  return settings;
}

}  // namespace warpcalc::cli
