#include <memory>

#include "absl/strings/ascii.h"
#include "client/cli/commands/book/faults.h"
#include "client/cli/commands/book/run.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/simulate/chunk.h"

namespace warpcalc::cli {
namespace {

using Reply = v1::SimulateResponse;

struct SimulateFlags : BookFlags {
  std::optional<uint64_t> paths;
  double target_error = 0;
  uint64_t seed = 0;
  bool greeks = false;
  bool always_simulate = false;
};

// A column of numbers, in the output and in a reply.
struct Figure {
  const char* name;
  const BookRun::Numbers& (Reply::*column)() const;
};

std::vector<Figure> FiguresOf(const SimulateFlags& flags) {
  std::vector<Figure> figures = {
      {"price", &Reply::price}, {"standard_error", &Reply::standard_error},
      {"delta", &Reply::delta}, {"delta_standard_error", &Reply::delta_standard_error},
      {"gamma", &Reply::gamma}, {"gamma_standard_error", &Reply::gamma_standard_error},
      {"theta", &Reply::theta}, {"theta_standard_error", &Reply::theta_standard_error},
      {"vega", &Reply::vega},   {"vega_standard_error", &Reply::vega_standard_error},
      {"rho", &Reply::rho},     {"rho_standard_error", &Reply::rho_standard_error}};
  if (!flags.greeks) figures.resize(2);
  if (flags.book.model == "heston") figures.push_back({"bias", &Reply::bias});
  return figures;
}

std::string NameOf(v1::PricingMethod method) {
  constexpr std::string_view kPrefix = "pricing_method_";
  const std::string name = absl::AsciiStrToLower(v1::PricingMethod_Name(method));
  return name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : "unknown";
}

absl::Status Answer(const Reply& reply, const std::vector<Figure>& figures, RowRun& rows) {
  const int count = reply.status_size();
  const auto is_short = [&](const Figure& figure) {
    return (reply.*figure.column)().size() != count;
  };
  if (std::ranges::any_of(figures, is_short) || reply.method_size() != count ||
      reply.paths_size() != count)
    return absl::InternalError("the server's reply lacks results");
  return rows.Answer(reply, [&](int row, Record& results) {
    auto result = results.begin();
    for (const Figure& figure : figures) *result++ = FormatNumber((reply.*figure.column)()[row]);
    *result++ = NameOf(reply.method(row));
    *result = FormatNumber(reply.paths(row));
    return FaultOfSimulation(reply.status(row));
  });
}

Outcome Run(const SimulateFlags& flags, const Context& context) {
  if (flags.paths == 0U) return Invalid("--paths: got 0, expected at least 1");
  v1::SimulateRequest settings;
  settings.mutable_options()->set_model(ModelOf(flags.book));
  settings.mutable_options()->set_greeks(flags.greeks);
  settings.set_paths(flags.paths.value_or(0));
  settings.set_target_error(flags.target_error);
  settings.set_seed(flags.seed);
  settings.set_always_simulate(flags.always_simulate);
  client::WorkBudget budget(settings);

  const std::vector<Figure> figures = FiguresOf(flags);
  Echo::Columns columns{.text = figures.size(), .keeping = kTargetNotMet};
  for (const Figure& figure : figures) columns.results.emplace_back(figure.name);
  columns.results.insert(columns.results.end(), {"method", "paths"});
  return RunOnBook<ContractReader>(
      flags, context, columns, [&](ContractReader& reader, RowRun& rows) {
        return context.client.SimulateStream(
            [&](v1::SimulateRequest& request) {
              ContractChunk chunk(reader.settings(), budget, request = settings);
              return rows.Fill(reader, chunk);
            },
            [&](const Reply& reply) { return Answer(reply, figures, rows); },
            [&](double more) { rows.Worked(more); });
      });
}

}  // namespace

Command SimulateCommand() {
  const auto flags = std::make_shared<SimulateFlags>();
  const auto take_target = [flags](const std::string& text) {
    flags->target_error = ParseNumber<double>(text).value_or(0);
    return flags->target_error > 0 && std::isfinite(flags->target_error) ? "" : "a number above 0";
  };
  Command command{
      .name = "simulate",
      .summary = "Price a CSV file of path-dependent, several-asset or Bermudan options",
      .examples = {"warpcalc simulate exotics.csv --target-error 0.001 --greeks",
                   "warpcalc simulate book.csv --product asian_arithmetic --dates 12 --paths 1e6"},
      .flags = {Text("FILE", "FILE",
                     "CSV as for price, with product, dates and each product's own columns",
                     flags->file),
                flags->ModelFlag({"black-scholes", "heston"}),
                Count("--paths", "For each row (default: 262144); with --target-error, the most",
                      UINT64_MAX, [flags](uint64_t paths) { flags->paths = paths; }),
                {"--target-error", "E",
                 "Take paths until each price's standard error is at most this", take_target},
                Count("--seed", "The generator's key (default: 0)", UINT64_MAX,
                      [flags](uint64_t seed) { flags->seed = seed; }),
                Switch("--greeks", "Also give the Greeks of price, each with its standard error",
                       flags->greeks),
                Switch("--always-simulate", "Simulate even the rows that have an exact formula",
                       flags->always_simulate)},
      .run = [flags](const Context& context) { return Run(*flags, context); }};
  flags->AddTo(command);
  return command;
}

}  // namespace warpcalc::cli
