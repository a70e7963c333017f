// The flags of `risk`, and the scenarios that they ask for.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/commands/book/flags.h"
#include "client/cli/text/risk/scenarios.h"

namespace warpcalc::cli {

// The scenarios of a grid have each spot return with each volatility shift.
struct Ladder {
  std::vector<double> spots;
  std::vector<double> vols;

  size_t ScenarioAt(size_t spot, size_t vol) const { return spot * vols.size() + vol; }
};

struct ScenarioSet : ScenarioTable {
  std::string origin;  // for people: a file's name, or a preset's
  std::optional<Ladder> ladder;
};

struct RiskFlags : BookFlags {
  enum class Preset : uint8_t { kSpan, kTims };

  // With those of a book.
  void AddAllTo(Command& command);
  // Checks the flags against each other, and reads the file of scenarios if there is one.
  absl::StatusOr<ScenarioSet> Scenarios(Console& console) const;
  double level() const { return var_level.value_or(0.99); }

  std::optional<std::string> scenario_file;
  std::optional<std::string> spot_shocks;
  std::optional<std::string> vol_shocks;
  std::optional<Preset> preset;
  std::map<std::string, std::string> preset_values;  // by flag; empty if not given
  std::optional<std::string> by;
  std::optional<double> var_level;
  std::optional<std::string> html;
  bool summary = false;
  bool per_position = false;
};

}  // namespace warpcalc::cli
