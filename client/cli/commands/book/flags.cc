#include "client/cli/commands/book/flags.h"

#include <cmath>
#include <ctime>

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

std::vector<Flag> ValueFlags(BookFlags& flags) {
  BookSettings& book = flags.book;
  const auto value = [&book](const std::string& field, const char* shown, const char* help,
                             const std::vector<std::string>& choices = {}) {
    const auto take = [&book, field](const std::string& text) {
      book.values[field] = text;
      return IsBlank(text) ? "a value" : "";
    };
    return Flag{FlagOf(field), shown, help, take, choices};
  };
  const auto curve = [&flags](const std::string& field, const char* help) {
    const auto take = [&flags, field](const std::string& file) {
      flags.curve_files[field] = file;
      return file.empty() ? "a file" : "";
    };
    return Flag{FlagOf(field + "_curve"), "FILE", help, take};
  };
  return {value("style", "american|european", "The exercise style", {"american", "european"}),
          value("type", "call|put", "The option's type, or one side of a chain", {"call", "put"}),
          value("spot", "X", "The underlying's price"),
          value("strike", "X", "The strike"),
          value("rate", "X", "Continuously compounded, as 0.05 or 5%"),
          value("dividend_yield", "X", "Likewise (default: 0)"),
          book.quoted ? value("price", "X", "The option's price")
                      : value("volatility", "X", "As 0.2 or 20%"),
          value("expiry", "WHEN", "Years (0.5), days (30d), hours (6.5h), or with --as-of a date"),
          value("dividends", "WHEN:AMOUNT;...", "Cash dividends"),
          curve("rate", "Zero rates, as CSV with years or date, rate, and for several, curve"),
          curve("dividend_yield", "Likewise, for the yield or the cost of borrowing")};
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

std::vector<Flag> LayoutFlags(BookSettings& book) {
  const auto take_percent = [&book](const std::string& text) {
    book.in_percent.push_back(text);
    return IsAmong(text, "rate dividend_yield borrow volatility")
               ? ""
               : "rate, dividend_yield, borrow or volatility";
  };
  const auto take_scale = [&book](const std::string& text) {
    const std::string field = text.substr(0, text.find('='));
    const bool by_spot = text == "price=spot";
    book.premium_in_underlying |= by_spot && book.quoted;
    const double factor =
        by_spot ? 1 : ParseNumber<double>(text.substr(text.find('=') + 1)).value_or(0);
    book.scales[field] = factor;
    return IsAmong(field, "spot strike price") && factor > 0 && std::isfinite(factor)
               ? ""
               : "spot, strike or price with a factor, as in strike=0.001, or price=spot";
  };
  return {{.names = "--percent",
           .value = "FIELD",
           .help = "This field's column has 20 for 20%",
           .take = take_percent,
           .choices = {"rate", "dividend_yield", "borrow", "volatility"},
           .repeats = true},
          {.names = "--scale",
           .value = "FIELD=FACTOR",
           .help = "Multiply the column of spot, strike or price, as in strike=0.001 or price=spot",
           .take = take_scale,
           .repeats = true},
          Choice<bool>("--calls", "Their side, in a chain with calls and puts side by side",
                       book.calls_on_left, {{"left", true}, {"right", false}})};
}

}  // namespace

void BookFlags::AddTo(std::vector<Flag>& flags) {
  AddGroup("For every row, in place of a column", ValueFlags(*this), flags);
  AddGroup("Dates and times", TimeFlags(*this), flags);
  AddGroup(kFileFlags, LayoutFlags(book), flags);
  AddColumnFlags(dialect, flags);
  AddDialectFlags(dialect, flags);
}

absl::StatusOr<BookSettings> BookFlags::Settings(Console& console) const {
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
  // The other flags describe the layout of the book's own file.
  const Dialect shared{.encoding = dialect.encoding,
                       .decimal_mark = dialect.decimal_mark,
                       .date_order = dialect.date_order};
  for (const auto& [field, path] : curve_files) {
    const auto input = Input::Open(path, shared, console);
    WARPCALC_TRY(input.status());
    const bool in_percent = std::ranges::count(book.in_percent, field) > 0;
    absl::StatusOr<Curves> curves = ReadCurves((*input)->sheet(), field, in_percent, day);
    WARPCALC_TRY(curves.status());
    settings.curves[field] = *std::move(curves);
  }
  return settings;
}

}  // namespace warpcalc::cli
