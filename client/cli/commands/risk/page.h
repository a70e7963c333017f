#pragma once

#include <span>
#include <string>

#include "client/cli/commands/risk/contributors.h"

namespace warpcalc::cli {

// The page that --html writes. It has no script, loads nothing, and stays under about 3 MB: with
// too many groups or scenarios it shows the worst, and says so. `largest` are of the total's worst
// scenario.
std::string RiskPage(const RiskResults& results, const client::GroupRisk& total,
                     std::span<const Contributor> largest);

}  // namespace warpcalc::cli
