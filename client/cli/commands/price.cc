// `price` and `implied-vol`.
#include <memory>

#include "client/cli/commands/book/faults.h"
#include "client/cli/commands/book/flags.h"
#include "client/cli/commands/book/request.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/in_flight.h"
#include "client/cli/io/echo.h"
#include "client/cli/io/input.h"
#include "client/cli/io/report.h"
#include "client/cli/text/book/reader.h"
#include "client/cli/text/numbers.h"

namespace warpcalc::cli {
namespace {

struct PriceFlags : BookFlags {
  std::optional<v1::PricingMethod> method;
  std::optional<uint32_t> steps;
  bool greeks = false;
  bool exercise_now = false;
};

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
                      const google::protobuf::RepeatedField<bool>* flags,
                      const std::function<std::string_view(int row)>& fault) {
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
      WARPCALC_TRY(echo.Answer(results, fault(row)));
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
  absl::StatusOr<BookSettings> settings = flags.Settings(context.console);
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

Outcome RunPrice(const PriceFlags& flags, const Context& context) {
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
          return book.Answer(r, columns, flags.exercise_now ? &r.exercise_now() : nullptr,
                             [&](int row) { return Fault(r.status(row)); });
        });
  });
}

Outcome RunImpliedVol(const BookFlags& flags, const Context& context) {
  InFlight<v1::ImpliedVolRequest> requests;
  return RunOnBook(flags, context, {"implied_volatility"}, [&](Book& book) {
    return context.client.ImpliedVolStream(
        [&](v1::ImpliedVolRequest& request) {
          absl::StatusOr<bool> more = book.Fill(request);
          if (more.ok()) requests.Sent(request, request.spot_size());
          return more;
        },
        [&](const v1::ImpliedVolResponse& response) {
          if (requests.oldest() == nullptr) return absl::OkStatus();
          const absl::StatusOr<std::vector<std::string>> faults = Faults(
              context.client, *requests.oldest(), static_cast<int>(requests.answered()), response);
          WARPCALC_TRY(faults.status());
          requests.Answered(response.status_size());
          return book.Answer(response, {&response.implied_volatility()}, nullptr,
                             [&](int row) -> std::string_view { return (*faults)[row]; });
        });
  });
}

}  // namespace

Command PriceCommand() {
  const auto flags = std::make_shared<PriceFlags>();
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
  flags->AddTo(command.flags);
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
  flags->AddTo(command.flags);
  return command;
}

}  // namespace warpcalc::cli
