#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "client/cli/commands/risk/flags.h"
#include "client/cli/io/echo.h"
#include "client/cli/io/input.h"
#include "client/cli/io/report.h"
#include "client/cli/text/risk/positions.h"
#include "warpcalc/risk.h"

namespace warpcalc::cli {

// Turns a file of positions into batches for the library. It gives groups and underlyings their
// numbers, and a row's number is its line.
class PositionFeed {
 public:
  // The reader has been started.
  PositionFeed(Input& input, PositionReader& reader, const ScenarioSet& set, Console& console);

  // The sending thread. Reads the next batch, or returns false if no row is left. The rows also go
  // to `echo`, unless that is null.
  absl::StatusOr<bool> Fill(client::PositionBatch& batch, Echo* echo);
  // Its progress goes to the console.
  client::RiskSettings Settings(bool greeks);

  // The rest are for after the last batch has been answered.
  void PrintReport() const { report_.Print(); }
  uint64_t positions() const { return positions_; }
  const Names& groups() const { return groups_; }
  const Names& underlyings() const { return underlyings_; }
  // "ok", or the first line that the group's sums lack, and why.
  std::string StatusOf(size_t group, const client::GroupRisk& sums) const;

 private:
  struct LineFault {
    uint64_t line;
    std::string why;
  };

  absl::StatusOr<uint32_t> Hold(std::string_view underlying);
  absl::Status CheckSpelling(std::string_view unnamed) const;
  absl::Status CompareUnderlyings() const;
  void NoteLookAlikeGroups() const;

  Input& input_;
  PositionReader& reader_;
  const ScenarioSet& set_;
  Console& console_;
  Report report_;
  bool ended_ = false;
  uint64_t positions_ = 0;
  Names groups_;
  Names underlyings_;                                   // those of the scenarios come first
  std::vector<bool> held_;                              // whether a position has each of them
  absl::flat_hash_map<std::string, uint32_t> shocked_;  // the scenarios', by their Folded names
  std::map<uint32_t, LineFault> faults_;  // the first that the reader found in each group
};

// Why the server could not value a position, with the scenario if it failed in one.
std::string CauseOf(const client::FailedPosition& failure, const client::Scenarios& scenarios);

}  // namespace warpcalc::cli
