// Positions revalued under scenarios, and added up by group. The sums have the same bits whatever
// the load, the retries or the number of servers, as long as those have one kind of device.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "warpcalc/arrays.h"
#include "warpcalc/scenarios.h"

namespace warpcalc::client {

// Columns, as in arrays.h. A holding of the underlying is a call with a strike and an expiry of 0.
struct Positions {
  Book book;  // under Black-Scholes
  std::span<const double> volatility;
  std::span<const double> quantity;
  std::span<const double> multiplier;    // 1 if empty
  std::span<const uint32_t> group;       // a place in Risks::groups; 0 if empty
  std::span<const uint32_t> underlying;  // a place in Scenarios::by_underlying; 0 if empty
};

struct RiskSettings {
  bool greeks = false;
  // Told of each reply as it arrives, with how many more positions are done. It runs on other
  // threads, one call at a time.
  std::function<void(const v1::Usage&, uint64_t positions)> progress;
};

// A position that could not be valued.
struct FailedPosition {
  uint64_t row = 0;
  std::optional<size_t> scenario;  // the first in which it failed; none if it has no value today
  v1::PriceStatus status = v1::PRICE_STATUS_UNSPECIFIED;
};

// Sums of quantity times multiplier times each figure, in the units of RiskResponse. A sum that
// lacks a position is NaN, and so are the Greeks unless they are asked for.
struct GroupRisk {
  double value = 0;
  double delta = 0, gamma = 0, theta = 0, vega = 0, rho = 0, cash_delta = 0, cash_gamma = 0;
  std::vector<double> pnl;  // for each scenario, and not weighted
  uint64_t failed = 0;      // positions
  std::optional<FailedPosition> first_failure;

  // In a desk's units: the change in cash delta for 1% of spot, and the changes in value for a
  // point of volatility and for a day.
  double gamma_1pct() const { return cash_gamma / 100; }
  double vega_point() const { return vega / 100; }
  double theta_day() const { return theta / 365; }

  // Adds another group's sums, under the same scenarios.
  void Add(const GroupRisk& more);
};

struct Risks {
  std::vector<GroupRisk> groups;  // up to the highest that a position has
  v1::Usage usage;                // the times are summed over replies that overlap
};

// A call is refused if its groups' sums would take more memory than this.
inline constexpr size_t kMostRiskBytes = size_t{1} << 30;

absl::StatusOr<Risks> Risk(const Client& client, const Positions& positions,
                           const Scenarios& scenarios, const RiskSettings& settings = {});

// For positions that do not fit in memory. About 32,768 in a batch suit best. The last bits of a
// sum depend on where the batches end.
struct PositionBatch {
  v1::RiskRequest columns;  // without scenarios
  // What a FailedPosition calls each row. If this is empty, rows count from 0 over all batches.
  std::vector<uint64_t> row_numbers;
};

absl::StatusOr<Risks> RiskOfBatches(const Client& client, const Source<PositionBatch>& source,
                                    const Scenarios& scenarios, const RiskSettings& settings = {});

// The sink gets each position's own results, in order and whatever its group.
absl::Status RiskOfEachPosition(const Client& client, const Source<PositionBatch>& source,
                                const Scenarios& scenarios, const Sink<GroupRisk>& sink,
                                const RiskSettings& settings = {});

}  // namespace warpcalc::client
