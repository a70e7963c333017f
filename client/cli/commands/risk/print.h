// The printed forms of `risk`. On a terminal they round their numbers.
#pragma once

#include <string>

#include "client/cli/commands/risk/results.h"

namespace warpcalc::cli {

// The columns of results that a group or a position gets, and their cells.
class Figures {
 public:
  // Without `summary`, they are the value and the profit or loss in each scenario.
  Figures(const client::Scenarios& scenarios, bool summary, double level, Format format)
      : scenarios_(scenarios), summary_(summary), level_(level), format_(format) {}

  Echo::Columns Columns() const;
  Record CellsOf(const client::GroupRisk& sums) const;

 private:
  const client::Scenarios& scenarios_;
  const bool summary_;
  const double level_;
  const Format format_;
};

// A row for each group and scenario.
absl::Status PrintPnl(const RiskResults& results, Output& output);
// For a terminal: each group's headline, and below it a grid or a list of scenarios.
absl::Status PrintLadders(const RiskResults& results, bool with_var, Output& output);
// A row for each group.
absl::Status PrintSummary(const RiskResults& results, Output& output);

// One line with a group's value and worst case.
std::string HeadlineOf(const RiskResults& results, size_t group, bool with_var);

}  // namespace warpcalc::cli
