// `risk`.
#include <filesystem>
#include <memory>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/risk/page.h"
#include "client/cli/commands/risk/print.h"

namespace warpcalc::cli {
namespace {

// Of the groups that get a line on standard error.
constexpr size_t kMostGroupsNamed = 20;

Outcome RunEachPosition(const RiskFlags& flags, const ScenarioSet& set, Sheet& sheet,
                        PositionFeed& feed, const Context& context) {
  const Figures figures(set.scenarios, flags.summary, flags.level(), context.output.format());
  Echo echo(sheet, figures.Columns(), context.output);
  WARPCALC_TRY(client::RiskOfEachPosition(
      context.client, [&](client::PositionBatch& batch) { return feed.Fill(batch, &echo); },
      set.scenarios,
      [&](const client::GroupRisk& position) {
        const std::optional<client::FailedPosition>& failure = position.first_failure;
        return echo.Answer(figures.CellsOf(position),
                           failure ? CauseOf(*failure, set.scenarios) : "");
      },
      feed.Settings(/*greeks=*/flags.summary)));
  return echo.Finish(context.console);
}

absl::Status WritePage(const RiskResults& results, Contributors& contributors,
                       const Context& context) {
  client::GroupRisk total{.pnl = std::vector<double>(results.set.scenarios.list.size())};
  for (const client::GroupRisk& group : results.groups) total.Add(group);
  absl::StatusOr<std::vector<Contributor>> largest = std::vector<Contributor>();
  if (const std::optional<size_t> worst = results.TailOf(total).worst_scenario)
    largest = contributors.Find(results, *worst, context);
  WARPCALC_TRY(largest.status());
  return context.second_output.Write(RiskPage(results, total, *largest));
}

// Returns how many positions failed, and names the first in each group.
uint64_t SayFailures(const RiskResults& results, Console& console) {
  uint64_t failed = 0;
  for (size_t group = 0, named = 0; group < results.groups.size(); ++group) {
    failed += results.groups[group].failed;
    if (results.groups[group].failed == 0 || named++ >= kMostGroupsNamed) continue;
    console.Say(
        absl::StrFormat("warpcalc: %s, %s; %s is incomplete", results.file, results.StatusOf(group),
                        results.by ? "group " + Quote(results.NameOf(group)) : "the total"));
  }
  return failed;
}

absl::Status Print(const RiskFlags& flags, const RiskResults& results, const Context& context) {
  const bool with_var = flags.var_level.has_value();
  if (flags.summary) return PrintSummary(results, context.output);
  if (context.output.format() == Format::kTable)
    return PrintLadders(results, with_var, context.output);
  WARPCALC_TRY(PrintPnl(results, context.output));
  if (!with_var) return absl::OkStatus();
  // The columns are the same with --var as without.
  for (size_t group = 0; group < std::min(results.groups.size(), kMostGroupsNamed); ++group)
    context.console.Say(HeadlineOf(results, group, with_var));
  context.console.Note("--summary prints every group's value at risk as a result");
  return absl::OkStatus();
}

Outcome RunGroups(const RiskFlags& flags, const ScenarioSet& set, const std::string& file,
                  const PositionReader& reader, PositionFeed& feed, const Context& context) {
  Contributors contributors;
  const auto source = [&](client::PositionBatch& batch) -> absl::StatusOr<bool> {
    absl::StatusOr<bool> more = feed.Fill(batch, nullptr);
    if (flags.html && more.value_or(false)) WARPCALC_TRY(contributors.Keep(batch));
    return more;
  };
  const absl::StatusOr<client::Risks> risks = client::RiskOfBatches(
      context.client, source, set.scenarios, feed.Settings(/*greeks=*/flags.summary || flags.html));
  WARPCALC_TRY(risks.status());
  const RiskResults results{file, reader.by(), set, feed, risks->groups, flags.level()};
  if (flags.html) WARPCALC_TRY(WritePage(results, contributors, context));
  WARPCALC_TRY(Print(flags, results, context));
  return SayFailures(results, context.console);
}

absl::Status OpenPage(const std::string& path, const RiskFlags& flags, const Context& context) {
  const auto is_same = [&](const std::string& other) {
    std::error_code error;
    const auto whole = [&](const std::string& name) {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(name, error), error);
    };
    return !other.empty() && whole(other) == whole(path);
  };
  if (path == "-" || is_same(context.output.name()) || is_same(flags.file) ||
      is_same(flags.scenario_file.value_or("")))
    return Invalid("--html: got %s, expected a file of its own", Quote(path));
  return context.second_output.Open(path, std::nullopt);
}

Outcome Run(const RiskFlags& flags, const Context& context) {
  const absl::StatusOr<ScenarioSet> set = flags.Scenarios(context.console);
  WARPCALC_TRY(set.status());
  absl::StatusOr<BookSettings> settings = flags.Settings(context.console);
  WARPCALC_TRY(settings.status());
  if (flags.html) WARPCALC_TRY(OpenPage(*flags.html, flags, context));
  const auto input = Input::Open(flags.file, flags.dialect, context.console);
  WARPCALC_TRY(input.status());
  Sheet& sheet = (*input)->sheet();
  PositionReader reader(sheet, *std::move(settings), flags.by, set->underlyings.size() > 0);
  WARPCALC_TRY(reader.Start());
  PositionFeed feed(**input, reader, *set, context.console);
  Outcome failed = flags.per_position ? RunEachPosition(flags, *set, sheet, feed, context)
                                      : RunGroups(flags, *set, sheet.name(), reader, feed, context);
  if (failed.ok()) feed.PrintReport();
  return failed;
}

}  // namespace

Command RiskCommand() {
  const auto flags = std::make_shared<RiskFlags>();
  Command command{
      .name = "risk",
      .summary = "Revalue a CSV file of positions under scenarios",
      .examples =
          {"warpcalc risk positions.csv --spot-shocks -10%,0,10% --vol-shocks -5%,0,5% --by desk",
           "warpcalc risk positions.csv --scenarios history.csv --var 99% --summary",
           "warpcalc risk positions.csv --preset span --price-range 12% --html risk.html"},
      .run = [flags](const Context& context) { return Run(*flags, context); },
      .if_rows_fail = "every result that lacks one is left blank"};
  flags->AddAllTo(command);
  return command;
}

}  // namespace warpcalc::cli
