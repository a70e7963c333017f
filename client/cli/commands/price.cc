// `price` and `implied-vol`.
#include <ctime>
#include <map>
#include <memory>

#include "client/cli/commands/book_request.h"
#include "client/cli/commands/commands.h"
#include "client/cli/echo.h"
#include "client/cli/input.h"
#include "client/cli/report.h"
#include "client/cli/text/book.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"
#include "warpcalc/client.h"

namespace warpcalc::cli {
namespace {

struct BookFlags {
  std::string file;
  Dialect dialect;
  BookSettings book;
  std::optional<std::string> as_of;
  std::map<std::string, std::string> curve_files;  // by field
  std::optional<v1::PricingMethod> method;
  std::optional<uint32_t> steps;
  bool greeks = false;
  bool exercise_now = false;
};

std::string_view Fault(v1::PriceStatus status) {
  switch (status) {
    case v1::PRICE_STATUS_OK:
      return "";
    case v1::PRICE_STATUS_INVALID_SPOT:
      return "spot must be 0 or from 1e-30 to 1e30";
    case v1::PRICE_STATUS_INVALID_STRIKE:
      return "strike must be 0 or from 1e-30 to 1e30";
    case v1::PRICE_STATUS_INVALID_RATE:
      return "rate must be from -10 to 10 (0.05 is 5%)";
    case v1::PRICE_STATUS_INVALID_DIVIDEND_YIELD:
      return "dividend_yield must be from -10 to 10 (0.05 is 5%)";
    case v1::PRICE_STATUS_INVALID_VOLATILITY:
      return "volatility must be from 0 to 10";
    case v1::PRICE_STATUS_VOLATILITY_TOO_HIGH:
      return "volatility is above 10; is it in percent? (0.2 is 20%)";
    case v1::PRICE_STATUS_INVALID_EXPIRY:
      return "expiry_years must be from 0 to 200";
    case v1::PRICE_STATUS_OUT_OF_RANGE:
      return "rate or dividend_yield is too large for this expiry";
    case v1::PRICE_STATUS_TOO_FEW_STEPS:
      return "the tree's probability leaves 0 to 1; raise --steps";
    case v1::PRICE_STATUS_INVALID_DIVIDENDS:
      return "dividends must have finite times and amounts of 0 or more";
    case v1::PRICE_STATUS_DIVIDENDS_NEED_AUTO:
      return "cash dividends need --method auto";
    case v1::PRICE_STATUS_NOT_CONVERGED:
      return "not converged";
    case v1::PRICE_STATUS_INVALID_PRICE:
      return "price must be 0 or more";
    case v1::PRICE_STATUS_BELOW_LOWER_BOUND:
      return "below the lower bound";
    case v1::PRICE_STATUS_ABOVE_UPPER_BOUND:
      return "above the upper bound";
    case v1::PRICE_STATUS_NOT_IDENTIFIABLE:
      return "not identifiable";
    default:
      return "refused for a reason that this client is too old to know";
  }
}

// Takes rows from the file to requests, and from replies to the output.
struct Book {
  using Numbers = google::protobuf::RepeatedField<double>;

  template <class Request>
  absl::StatusOr<bool> Fill(Request& request) {
    BookRequest rows(request);
    while (!rows.full() && !echo.full()) {
      const absl::StatusOr<bool> more = reader.Next();
      WARPCALC_TRY(more.status());
      if (!*more) break;
      rows.Add(reader.row());
      echo.Keep(reader.row().fault);
    }
    report.Sending(rows.rows(), input.share_read());
    WARPCALC_TRY(echo.Seal());
    return rows.rows() > 0;
  }

  // `flags` are the last of the results, if there are any.
  template <class Response>
  absl::Status Answer(const Response& response, const std::vector<const Numbers*>& columns,
                      const google::protobuf::RepeatedField<bool>* flags = nullptr) {
    report.Add(response.usage(), response.status_size());
    const auto is_short = [&](const auto* column) {
      return column != nullptr && column->size() != response.status_size();
    };
    if (std::ranges::any_of(columns, is_short) || is_short(flags))
      return absl::InternalError("the server's reply lacks results; is the server too old?");
    Record results(columns.size() + (flags != nullptr ? 1 : 0));
    for (int row = 0; row < response.status_size(); ++row) {
      for (size_t i = 0; i < columns.size(); ++i) {
        results[i].clear();
        AppendNumber(columns[i]->Get(row), results[i]);
      }
      if (flags != nullptr) results.back() = flags->Get(row) ? "true" : "false";
      WARPCALC_TRY(echo.Answer(results, Fault(response.status(row))));
    }
    return echo.Flush();
  }

  Input& input;
  BookReader& reader;
  Echo echo;
  Report report;
};

absl::StatusOr<BookSettings> SettingsOf(const BookFlags& flags, Console& console) {
  BookSettings settings = flags.book;
  if (flags.as_of) {
    settings.as_of = ParseLoneDate(*flags.as_of, flags.dialect.date_order);
    if (!settings.as_of)
      return Invalid("--as-of: got %s, expected a date such as 2027-03-19", Quote(*flags.as_of));
  }
  // The other flags describe the layout of the book's own file.
  const Dialect dialect{.encoding = flags.dialect.encoding,
                        .decimal_mark = flags.dialect.decimal_mark,
                        .date_order = flags.dialect.date_order};
  for (const auto& [field, file] : flags.curve_files) {
    const auto input = Input::Open(file, dialect, console);
    WARPCALC_TRY(input.status());
    absl::StatusOr<Curves> curves =
        ReadCurves((*input)->sheet(), field, std::ranges::count(settings.in_percent, field) > 0,
                   settings.as_of);
    WARPCALC_TRY(curves.status());
    settings.curves[field] = *std::move(curves);
  }
  return settings;
}

Outcome RunOnBook(const BookFlags& flags, const Context& context, const Record& results,
                  const std::function<absl::Status(Book&)>& call) {
  absl::StatusOr<BookSettings> settings = SettingsOf(flags, context.console);
  WARPCALC_TRY(settings.status());
  const auto input = Input::Open(flags.file, flags.dialect, context.console);
  WARPCALC_TRY(input.status());
  BookReader reader((*input)->sheet(), *std::move(settings));
  WARPCALC_TRY(reader.Start());
  Book book{**input, reader, Echo((*input)->sheet(), {results}, context.output),
            Report(context.console, "option")};
  WARPCALC_TRY(call(book));
  Outcome outcome = book.echo.Finish(context.console);
  if (outcome.ok()) book.report.Print();
  return outcome;
}

Outcome RunPrice(const BookFlags& flags, const Context& context) {
  // A count of steps is a wish for a tree, and must not be dropped in silence.
  const v1::PricingMethod method =
      flags.method.value_or(flags.steps ? v1::PRICING_METHOD_CRR : v1::PRICING_METHOD_UNSPECIFIED);
  Record names = {"price", "delta", "gamma", "theta", "vega", "rho"};
  if (!flags.greeks) names.resize(1);
  const size_t numbers = names.size();
  if (flags.exercise_now) names.emplace_back("exercise_now");
  return RunOnBook(flags, context, names, [&](Book& book) {
    return context.client.PriceStream(
        [&](v1::PriceRequest& request) {
          request.set_method(method);
          request.set_greeks(flags.greeks || flags.exercise_now);
          if (flags.steps) request.set_steps(*flags.steps);
          return book.Fill(request);
        },
        [&](const v1::PriceResponse& r) {
          std::vector columns = {&r.price(), &r.delta(), &r.gamma(),
                                 &r.theta(), &r.vega(),  &r.rho()};
          columns.resize(numbers);
          return book.Answer(r, columns, flags.exercise_now ? &r.exercise_now() : nullptr);
        });
  });
}

Outcome RunImpliedVol(const BookFlags& flags, const Context& context) {
  return RunOnBook(flags, context, {"implied_volatility"}, [&](Book& book) {
    return context.client.ImpliedVolStream(
        [&](v1::ImpliedVolRequest& request) { return book.Fill(request); },
        [&](const v1::ImpliedVolResponse& response) {
          return book.Answer(response, {&response.implied_volatility()});
        });
  });
}

std::string Today() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return absl::StrFormat("%04d-%02d-%02d", 1900 + local.tm_year, 1 + local.tm_mon, local.tm_mday);
}

void AddBookFlags(BookFlags& flags, std::vector<Flag>& all) {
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
  AddGroup("For every row, in place of a column",
           {value("style", "american|european", "The exercise style", {"american", "european"}),
            value("type", "call|put", "The option's type", {"call", "put"}),
            value("spot", "X", "The underlying's price"), value("strike", "X", "The strike"),
            value("rate", "X", "Continuously compounded, as 0.05 or 5%"),
            value("dividend_yield", "X", "Likewise (default: 0)"),
            book.quoted ? value("price", "X", "The option's price")
                        : value("volatility", "X", "As 0.2 or 20%"),
            value("expiry", "WHEN", "Years (0.5), days (30d), or with --as-of a date"),
            value("dividends", "WHEN:AMOUNT;...", "Cash dividends"),
            curve("rate", "Zero rates, as CSV with years or date, rate, and for several, curve"),
            curve("dividend_yield", "Likewise, for the yield or the cost of borrowing")},
           all);

  const auto take_day = [&flags](const std::string& text) {
    flags.as_of = text == "today" ? Today() : text;
    return "";
  };
  const auto take_percent = [&book](const std::string& text) {
    book.in_percent.push_back(text);
    return IsAmong(text, "rate dividend_yield volatility") ? ""
                                                           : "rate, dividend_yield or volatility";
  };
  AddGroup(kFileFlags,
           {{"--as-of", "DATE", "The day from which dates count, Actual/365", take_day, {"today"}},
            Choice<DateOrder>("--date-order", "Settles 03/04/2027; serial is for 46480",
                              flags.dialect.date_order,
                              {{"dmy", DateOrder::kDayFirst},
                               {"mdy", DateOrder::kMonthFirst},
                               {"ymd", DateOrder::kYearFirst},
                               {"serial", DateOrder::kSerial}}),
            {.names = "--percent",
             .value = "FIELD",
             .help = "This field's column has 20 for 20%",
             .take = take_percent,
             .choices = {"rate", "dividend_yield", "volatility"},
             .repeats = true}},
           all);
  AddColumnFlags(flags.dialect, all);
  AddDialectFlags(flags.dialect, all);
}

}  // namespace

Command PriceCommand() {
  const auto flags = std::make_shared<BookFlags>();
  Command command{
      .name = "price",
      .summary = "Price a CSV file of options",
      .examples =
          {"warpcalc price book.csv --greeks -o priced.csv",
           "warpcalc price chain.csv --as-of today --spot 187.4 --rate 5% --style american"},
      .flags = {Text("FILE", "FILE",
                     "CSV with style, type, spot, strike, rate, dividend_yield, volatility and "
                     "expiry_years; - for standard input",
                     flags->file),
                Choice<v1::PricingMethod>(
                    "--method", "auto picks an accurate method for each row; the others are trees",
                    flags->method,
                    {{"auto", v1::PRICING_METHOD_UNSPECIFIED},
                     {"crr", v1::PRICING_METHOD_CRR},
                     {"lr", v1::PRICING_METHOD_LR},
                     {"smooth", v1::PRICING_METHOD_SMOOTH}}),
                Count("--steps",
                      "A tree's steps, 1 to 65536 (default: 2048); without --method it means crr",
                      UINT32_MAX, [flags](uint64_t steps) { flags->steps = steps; }),
                Switch("--greeks",
                       "Also give delta, gamma, theta (a year), vega and rho (for 1.00)",
                       flags->greeks),
                Switch("--exercise-now", "Also say whether the holder should exercise today",
                       flags->exercise_now)},
      .run = [flags](const Context& context) { return RunPrice(*flags, context); }};
  AddBookFlags(*flags, command.flags);
  return command;
}

Command ImpliedVolCommand() {
  const auto flags = std::make_shared<BookFlags>();
  flags->book.quoted = true;
  Command command{
      .name = "implied-vol",
      .summary = "Find the volatilities of a CSV file of quoted options",
      .examples = {"warpcalc implied-vol quotes.csv",
                   "warpcalc implied-vol chain.csv --mid --as-of today --rate 5% --style american"},
      .flags = {Text("FILE", "FILE", "CSV as for price, with price in place of volatility",
                     flags->file),
                Switch("--mid", "Take the price halfway between bid and ask", flags->book.mid)},
      .run = [flags](const Context& context) { return RunImpliedVol(*flags, context); }};
  AddBookFlags(*flags, command.flags);
  return command;
}

}  // namespace warpcalc::cli
