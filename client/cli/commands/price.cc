// `price` and `implied-vol`.
#include <ctime>
#include <map>
#include <memory>
#include <type_traits>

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

constexpr int kRowsPerMessage = 32768;
constexpr int kDividendsPerMessage = 65536;

struct BookFlags {
  std::string file;
  Dialect dialect;
  BookSettings book;
  std::optional<v1::PricingMethod> method;
  std::optional<uint32_t> steps;
  bool greeks = false;
};

std::string_view Fault(v1::PriceStatus status) {
  switch (status) {
    case v1::PRICE_STATUS_OK:
      return "";
    case v1::PRICE_STATUS_INVALID_SPOT:
      return "spot must be 0 or from 1e-30 to 1e30";
    case v1::PRICE_STATUS_INVALID_STRIKE:
      return "strike must be from 1e-30 to 1e30; or 0 unless a call has dividends";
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

// Where each schedule that a message already has is in it.
using Schedules = std::map<std::string, uint32_t>;

void AddSchedule(const BookRow& row, Schedules& known, v1::Dividends& dividends) {
  if (row.dividends.empty()) return dividends.add_schedule(0);
  const auto [place, is_new] = known.try_emplace(row.schedule, dividends.sizes_size() + 1);
  dividends.add_schedule(place->second);
  if (!is_new) return;
  for (const auto& [years, amount] : row.dividends) {
    dividends.add_years(years);
    dividends.add_amount(amount);
  }
  dividends.add_sizes(row.dividends.size());
}

// A row with a fault is sent too, to keep rows in step, but with an expiry that costs no work.
template <class Request>
void AddRow(const BookRow& row, Request& request) {
  request.add_style(row.american ? v1::OPTION_STYLE_AMERICAN : v1::OPTION_STYLE_EUROPEAN);
  request.add_type(row.call ? v1::OPTION_TYPE_CALL : v1::OPTION_TYPE_PUT);
  request.add_spot(row.spot);
  request.add_strike(row.strike);
  request.add_rate(row.rate);
  request.add_dividend_yield(row.dividend_yield);
  if constexpr (std::is_same_v<Request, v1::PriceRequest>) {
    request.add_volatility(row.volatility_or_price);
  } else {
    request.add_price(row.volatility_or_price);
  }
  request.add_expiry_years(row.fault.empty() ? row.expiry_years : -1);
}

// Takes rows from the file to requests, and from replies to the output.
struct Book {
  using Numbers = google::protobuf::RepeatedField<double>;

  template <class Request>
  absl::StatusOr<bool> Fill(Request& request) {
    Schedules schedules;
    while (request.spot_size() < kRowsPerMessage &&
           request.dividends().years_size() < kDividendsPerMessage && !echo.full()) {
      const absl::StatusOr<bool> more = reader.Next();
      WARPCALC_TRY(more.status());
      if (!*more) break;
      AddRow(reader.row(), request);
      AddSchedule(reader.row(), schedules, *request.mutable_dividends());
      echo.Keep(reader.row().fault);
    }
    report.Sending(request.spot_size(), input.share_read());
    WARPCALC_TRY(echo.Seal());
    return request.spot_size() > 0;
  }

  template <class Response>
  absl::Status Answer(const Response& response, const std::vector<const Numbers*>& columns) {
    report.Add(response.usage(), response.status_size());
    for (const Numbers* column : columns) {
      if (column->size() != response.status_size())
        return absl::InternalError("the server's reply has columns of different lengths");
    }
    Record results(columns.size());
    for (int row = 0; row < response.status_size(); ++row) {
      for (size_t i = 0; i < columns.size(); ++i) {
        results[i].clear();
        AppendNumber(columns[i]->Get(row), results[i]);
      }
      WARPCALC_TRY(echo.Answer(results, Fault(response.status(row))));
    }
    return echo.Flush();
  }

  Input& input;
  BookReader& reader;
  Echo echo;
  Report report;
};

Outcome RunOnBook(const BookFlags& flags, const Context& context, const Record& results,
                  const std::function<absl::Status(Book&)>& call) {
  const auto input = Input::Open(flags.file, flags.dialect, context.console);
  WARPCALC_TRY(input.status());
  BookReader reader((*input)->sheet(), flags.book);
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
  return RunOnBook(flags, context, names, [&](Book& book) {
    return context.client.PriceStream(
        [&](v1::PriceRequest& request) {
          request.set_method(method);
          request.set_greeks(flags.greeks);
          if (flags.steps) request.set_steps(*flags.steps);
          return book.Fill(request);
        },
        [&](const v1::PriceResponse& r) {
          std::vector columns = {&r.price(), &r.delta(), &r.gamma(),
                                 &r.theta(), &r.vega(),  &r.rho()};
          columns.resize(names.size());
          return book.Answer(r, columns);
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
  AddGroup("For every row, in place of a column",
           {value("style", "american|european", "The exercise style", {"american", "european"}),
            value("type", "call|put", "The option's type", {"call", "put"}),
            value("spot", "X", "The underlying's price"), value("strike", "X", "The strike"),
            value("rate", "X", "Continuously compounded, as 0.05 or 5%"),
            value("dividend_yield", "X", "Likewise (default: 0)"),
            book.quoted ? value("price", "X", "The option's price")
                        : value("volatility", "X", "As 0.2 or 20%"),
            value("expiry", "WHEN", "Years (0.5), days (30d), or with --as-of a date"),
            value("dividends", "WHEN:AMOUNT;...", "Cash dividends")},
           all);

  const auto take_day = [&book](const std::string& text) {
    book.as_of = text == "today" ? Today() : text;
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
                       flags->greeks)},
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
