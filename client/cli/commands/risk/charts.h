// The page's pictures, as HTML that page.css styles.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/commands/risk/results.h"

namespace warpcalc::cli {

// Text from a file, made safe for an element or an attribute, and cut short if it is long.
std::string Escaped(std::string_view text);

// Draws a group's profits and losses: a ladder as a grid, and other scenarios as tiles.
class HeatMaps {
 public:
  // Of too many scenarios, a ladder's are thinned evenly, and otherwise each map has its worst.
  explicit HeatMaps(const ScenarioSet& set);

  // About how many bytes a map takes.
  size_t bytes() const;
  // Which scenarios are left out, as a sentence, or else nothing.
  std::string Omissions() const;
  std::string Draw(const client::GroupRisk& sums, const client::Tail& tail) const;

 private:
  const ScenarioSet& set_;
  std::vector<size_t> spots_;  // places in the ladder
  std::vector<size_t> vols_;
};

// A histogram of the weighted profits and losses, none of which is NaN, with marks at the value at
// risk and the expected shortfall.
std::string Distribution(const client::GroupRisk& sums, const client::Scenarios& scenarios,
                         const client::Tail& tail);

}  // namespace warpcalc::cli
