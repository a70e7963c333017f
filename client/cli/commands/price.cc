// `price` and `implied-vol`.
#include <memory>

#include "client/cli/commands/book/faults.h"
#include "client/cli/commands/book/run.h"
#include "client/cli/commands/commands.h"
#include "client/cpp/in_flight.h"

namespace warpcalc::cli {
namespace {

struct PriceFlags : BookFlags {
  std::optional<v1::PricingMethod> method;
  std::optional<uint32_t> steps;
  bool greeks = false;
  bool exercise_now = false;
};

Outcome RunPrice(const PriceFlags& flags, const Context& context) {
  // A count of steps is a wish for a tree, and must not be dropped in silence.
  const v1::PricingMethod method =
      flags.method.value_or(flags.steps ? v1::PRICING_METHOD_CRR : v1::PRICING_METHOD_UNSPECIFIED);
  if (method != v1::PRICING_METHOD_UNSPECIFIED && IsAmong(flags.book.model, "bachelier heston"))
    return Invalid("--model %s has no trees; leave out --method and --steps", flags.book.model);
  Record names = {"price", "delta", "gamma", "theta", "vega", "rho"};
  if (!flags.greeks) names.resize(1);
  const size_t numbers = names.size();
  if (flags.exercise_now) names.emplace_back("exercise_now");
  return BookRun::Run(flags, context, names, [&](BookRun& book) {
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
                             [&](int row) { return Fault(r.status(row), r.model()); });
        });
  });
}

Outcome RunImpliedVol(const BookFlags& flags, const Context& context) {
  client::InFlight<v1::ImpliedVolRequest> chunks;
  return BookRun::Run(flags, context, {"implied_volatility"}, [&](BookRun& book) {
    return context.client.ImpliedVolStream(
        [&](v1::ImpliedVolRequest& request) {
          absl::StatusOr<bool> more = book.Fill(request);
          if (more.ok()) chunks.Sent(request, request.spot_size());
          return more;
        },
        [&](const v1::ImpliedVolResponse& response) {
          if (chunks.oldest() == nullptr) return absl::OkStatus();
          const absl::StatusOr<std::vector<std::string>> faults = Faults(
              context.client, *chunks.oldest(), static_cast<int>(chunks.answered()), response);
          WARPCALC_TRY(faults.status());
          chunks.Answered(response.status_size());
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
      .examples = {"warpcalc price book.csv --greeks -o priced.csv",
                   "warpcalc price chain.csv --as-of today --spot 187.4 --rate 5% --style american",
                   "warpcalc price futures_options.csv --model black76"},
      .flags = {Text("FILE", "FILE",
                     "CSV with style, type, spot, strike, rate, dividend_yield, volatility and "
                     "expiry_years; - for standard input",
                     flags->file),
                flags->ModelFlag({"black-scholes", "black76", "bachelier", "heston"}),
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
  flags->AddTo(command);
  return command;
}

Command ImpliedVolCommand() {
  const auto flags = std::make_shared<BookFlags>();
  Command command{
      .name = "implied-vol",
      .summary = "Find the volatilities of a CSV file of quoted options",
      .examples = {"warpcalc implied-vol quotes.csv",
                   "warpcalc implied-vol chain.csv --mid --as-of today --rate 5% --style american"},
      .flags = {Text("FILE", "FILE", "CSV as for price, with price in place of volatility",
                     flags->file),
                flags->ModelFlag({"black-scholes", "black76", "bachelier"}),
                Switch("--mid", "Take the price halfway between bid and ask", flags->book.mid)},
      .run = [flags](const Context& context) { return RunImpliedVol(*flags, context); }};
  flags->AddTo(command);
  return command;
}

}  // namespace warpcalc::cli
