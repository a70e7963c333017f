// A file of scenarios, as --scenarios reads it.
#pragma once

#include <string>
#include <vector>

#include "client/cli/text/risk/names.h"
#include "client/cli/text/sheet/sheet.h"
#include "warpcalc/scenarios.h"

namespace warpcalc::cli {

struct ScenarioTable {
  client::Scenarios scenarios;
  Names names;              // of the scenarios, if they came from a file
  Names underlyings;        // those that have shocks of their own
  bool shocks_all = false;  // some row names no underlying
};

// Reads `scenario,underlying,spot_return,vol_shift,rate_shift,days,weight`. A missing column means
// no shock, or every underlying, so any other column may be a misspelt one. Unless it holds remarks
// or numbers the rows, or `ignored` names it, it is an error.
absl::StatusOr<ScenarioTable> ReadScenarios(Sheet& sheet, const std::vector<std::string>& ignored);

}  // namespace warpcalc::cli
