// The scenarios under which warpcalc/risk.h revalues positions, and the measures taken over them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace warpcalc::client {

// The most that a server takes.
inline constexpr size_t kMostScenarios = 100'000;

// What happens to one underlying. The units are those of proto/warpcalc/v1/risk.proto.
struct Shock {
  double spot_return = 0;
  double vol_shift = 0;
  double rate_shift = 0;
  double days = 0;
};

struct Scenario {
  std::string name;
  Shock shock;        // for every underlying that has none of its own in this scenario
  double weight = 1;  // 0 or more; only TailOf applies it
};

// One underlying's shock in one scenario. It replaces the scenario's shock whole.
struct OwnShock {
  uint32_t scenario = 0;  // a place in Scenarios::list
  Shock shock;
};

struct Scenarios {
  std::vector<Scenario> list;
  // By the numbers that the positions give their underlyings. It may end before the last of them.
  std::vector<std::vector<OwnShock>> by_underlying;
};

// A shock as a scenario's name has it, in percent or in points: "-10" for -0.1, and "+0" for 0.
std::string ShockLabel(double shock);

// Each spot return with each volatility shift, or with 0 if there are none. The spot varies
// slowest, and the names are like "spot -10% vol +5". More than kMostScenarios are refused.
absl::StatusOr<Scenarios> Grid(std::span<const double> spot_returns,
                               std::span<const double> vol_shifts = {});

// The presets are the scanning step of a margin method, and not a clearing house's whole margin.

struct SpanRanges {
  double price_range = 0.15;  // a fraction of the spot
  double vol_range = 0.05;
  double days = 0;
  double extreme_multiple = 3;
  double extreme_weight = 0.35;
};

// SPAN's scenarios, named 1 to 16. The price moves by 0, +1/3, -1/3, +2/3, -2/3, +1 and -1 of its
// range, each with the volatility up and then down, and last by the extreme multiple, up and down.
Scenarios Span(const SpanRanges& ranges = {});

struct TimsRanges {
  double down = 0.15;  // fractions of the spot
  double up = 0.15;
};

// TIMS' ten price points: five equal steps each way, from the largest fall to the largest rise.
Scenarios Tims(const TimsRanges& ranges = {});

// The bad end of the weighted profits and losses, with all scenarios equally likely. If one profit
// or loss is NaN, or there are none, the numbers are NaN and there is no worst scenario.
struct Tail {
  double worst_pnl;
  std::optional<size_t> worst_scenario;  // the first, in a tie
  // Both are losses, so positive if money is lost. Of n scenarios at the level p, the value at risk
  // is the k-th largest loss, with k = max(1, ceil(n (1 - p))), and the shortfall is the mean of
  // the k largest.
  double value_at_risk;
  double expected_shortfall;
};

// `pnl` has one value for each scenario, and `level` is above 0 and below 1.
absl::StatusOr<Tail> TailOf(std::span<const double> pnl, const Scenarios& scenarios,
                            double level = 0.99);

}  // namespace warpcalc::client
