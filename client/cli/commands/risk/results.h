// What `risk` has found, as its printed forms and its page read it.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/commands/risk/feed.h"
#include "client/cli/text/numbers.h"

namespace warpcalc::cli {

struct RiskResults {
  std::string file;               // of positions
  std::optional<std::string> by;  // the column of groups
  const ScenarioSet& set;
  const PositionFeed& feed;
  const std::vector<client::GroupRisk>& groups;
  double level = 0;  // of the value at risk

  const std::string& NameOf(size_t group) const { return feed.groups()[group]; }
  std::string StatusOf(size_t group) const { return feed.StatusOf(group, groups[group]); }
  // The flags and the reader of scenarios have refused all that the library would.
  client::Tail TailOf(const client::GroupRisk& sums) const {
    return client::TailOf(sums.pnl, set.scenarios, level).value();
  }

  // In words. The tail has a worst scenario.
  std::string WorstCaseOf(const client::Tail& tail) const {
    const client::Scenario& worst = set.scenarios.list[tail.worst_scenario.value_or(0)];
    return "worst case " + FormatAmount(tail.worst_pnl) + " in scenario " + Quote(worst.name) +
           (worst.weight == 1 ? "" : ", at its weight of " + FormatNumber(worst.weight));
  }
};

// The largest size among a group's profits and losses, without any NaN.
inline double ScaleOf(const client::GroupRisk& sums) {
  double scale = 0;
  for (const double pnl : sums.pnl) scale = std::fmax(scale, std::fabs(pnl));
  return scale;
}

}  // namespace warpcalc::cli
