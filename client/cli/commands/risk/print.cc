#include "client/cli/commands/risk/print.h"

#include "client/cli/text/numbers.h"

namespace warpcalc::cli {
namespace {

constexpr std::string_view kWorstScenario = "worst_scenario";

// A number that is missing leaves its cell empty.
std::string CellOf(double number, double scale, Format format) {
  if (format == Format::kTable) return FormatAmount(number, scale);
  return std::isnan(number) ? "" : FormatNumber(number);
}

// The worst scenario's place is kept by a NaN.
std::vector<std::pair<std::string_view, double>> SummaryOf(const client::GroupRisk& sums,
                                                           const client::Tail& tail) {
  return {{"value", sums.value},
          {"delta", sums.delta},
          {"gamma", sums.gamma},
          {"theta", sums.theta},
          {"vega", sums.vega},
          {"rho", sums.rho},
          {"cash_delta", sums.cash_delta},
          {"gamma_1pct", sums.gamma_1pct()},
          {"vega_point", sums.vega_point()},
          {"theta_day", sums.theta_day()},
          {"worst_pnl", tail.worst_pnl},
          {kWorstScenario, NAN},
          {"value_at_risk", tail.value_at_risk},
          {"expected_shortfall", tail.expected_shortfall}};
}

// The column of groups, if there is one.
Record PassedColumns(const RiskResults& results) {
  return results.by ? Record{*results.by} : Record();
}

absl::Status PrintGrid(const Ladder& ladder, const client::GroupRisk& sums, Output& output) {
  Record names = {"spot"};
  for (const double vol : ladder.vols) names.push_back("vol " + client::ShockLabel(vol));
  Printer printer(output, {}, names);
  const double scale = ScaleOf(sums);
  for (size_t spot = 0; spot < ladder.spots.size(); ++spot) {
    std::string row;
    printer.AddText(0, client::ShockLabel(ladder.spots[spot]) + '%', row);
    for (size_t vol = 0; vol < ladder.vols.size(); ++vol)
      printer.AddNumber(1 + vol, FormatAmount(sums.pnl[ladder.ScenarioAt(spot, vol)], scale), row);
    WARPCALC_TRY(printer.Print(row));
  }
  return printer.Finish();
}

// Each row begins with `start`, which has `column` cells.
absl::Status PrintScenarios(const client::Scenarios& scenarios, const client::GroupRisk& sums,
                            const std::string& start, size_t column, Format format,
                            Printer& printer) {
  const double scale = ScaleOf(sums);
  std::string row;
  for (size_t scenario = 0; scenario < sums.pnl.size(); ++scenario) {
    printer.AddText(column, scenarios.list[scenario].name, row = start);
    printer.AddNumber(column + 1, CellOf(sums.pnl[scenario], scale, format), row);
    WARPCALC_TRY(printer.Print(row));
  }
  return absl::OkStatus();
}

}  // namespace

Echo::Columns Figures::Columns() const {
  Echo::Columns columns;
  if (!summary_) {
    columns.results = {"value"};
    for (const client::Scenario& scenario : scenarios_.list)
      columns.results.push_back("pnl " + scenario.name);
    return columns;
  }
  for (const auto& figure : SummaryOf({}, {})) {
    if (figure.first == kWorstScenario) columns.text = columns.results.size();
    columns.results.emplace_back(figure.first);
  }
  return columns;
}

Record Figures::CellsOf(const client::GroupRisk& sums) const {
  Record cells;
  if (!summary_) {
    cells = {CellOf(sums.value, sums.value, format_)};
    for (const double pnl : sums.pnl) cells.push_back(CellOf(pnl, pnl, format_));
    return cells;
  }
  const client::Tail tail = client::TailOf(sums.pnl, scenarios_, level_).value();
  for (const auto& [name, number] : SummaryOf(sums, tail)) {
    cells.push_back(name == kWorstScenario && tail.worst_scenario
                        ? scenarios_.list[*tail.worst_scenario].name
                        : CellOf(number, number, format_));
  }
  return cells;
}

absl::Status PrintPnl(const RiskResults& results, Output& output) {
  const Record passed = PassedColumns(results);
  Printer printer(output, passed, {"scenario", "pnl"});
  for (size_t group = 0; group < results.groups.size(); ++group) {
    std::string start;
    if (results.by) printer.AddText(0, results.NameOf(group), start);
    WARPCALC_TRY(PrintScenarios(results.set.scenarios, results.groups[group], start, passed.size(),
                                output.format(), printer));
  }
  return printer.Finish();
}

absl::Status PrintLadders(const RiskResults& results, bool with_var, Output& output) {
  for (size_t group = 0; group < results.groups.size(); ++group) {
    WARPCALC_TRY(output.Write((group > 0 ? "\n" : "") +
                              Printable(HeadlineOf(results, group, with_var)) + '\n'));
    if (results.set.ladder) {
      WARPCALC_TRY(PrintGrid(*results.set.ladder, results.groups[group], output));
      continue;
    }
    Printer printer(output, {}, {"scenario", "pnl"});
    WARPCALC_TRY(PrintScenarios(results.set.scenarios, results.groups[group], "", 0,
                                output.format(), printer));
    WARPCALC_TRY(printer.Finish());
  }
  return absl::OkStatus();
}

absl::Status PrintSummary(const RiskResults& results, Output& output) {
  const Figures figures(results.set.scenarios, /*summary=*/true, results.level, output.format());
  Echo::Columns columns = figures.Columns();
  columns.results.emplace_back("status");
  const Record passed = PassedColumns(results);
  Printer printer(output, passed, columns.results);
  for (size_t group = 0; group < results.groups.size(); ++group) {
    std::string row;
    size_t column = 0;
    if (results.by) printer.AddText(column++, results.NameOf(group), row);
    for (const std::string& cell : figures.CellsOf(results.groups[group])) {
      const bool is_text = column - passed.size() == columns.text && !cell.empty();
      is_text ? printer.AddText(column++, cell, row) : printer.AddNumber(column++, cell, row);
    }
    printer.AddText(column, results.StatusOf(group), row);
    WARPCALC_TRY(printer.Print(row));
  }
  return printer.Finish();
}

std::string HeadlineOf(const RiskResults& results, size_t group, bool with_var) {
  const client::GroupRisk& sums = results.groups[group];
  const client::Tail tail = results.TailOf(sums);
  std::string line = results.NameOf(group) + ": ";
  if (sums.failed > 0 || !tail.worst_scenario)
    return line + "incomplete; " + results.StatusOf(group);
  line += "value " + FormatAmount(sums.value) + "; " + results.WorstCaseOf(tail);
  if (with_var) {
    absl::StrAppendFormat(&line, "; at %g%%, value at risk %s and expected shortfall %s",
                          100 * results.level, FormatAmount(tail.value_at_risk),
                          FormatAmount(tail.expected_shortfall));
  }
  return line;
}

}  // namespace warpcalc::cli
