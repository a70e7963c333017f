#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "warpcalc/risk.h"

namespace warpcalc::client {

// Positions are revalued under Black-Scholes alone.
absl::Status CheckRiskModel(v1::Model model);

// Cuts batches of positions into chunks, each with the shocks of its own underlyings. The cuts
// depend on the positions and the scenarios alone, which is what gives the sums the same bits in
// every run.
class RiskChunks {
 public:
  enum class Grouping : uint8_t {
    kAsGiven,       // a batch's rows are brought together by underlying
    kEachPosition,  // the rows keep their order, and a row's group is its place in the chunk
  };

  // The source and the scenarios must outlive this.
  RiskChunks(const Source<PositionBatch>& source, const Scenarios& scenarios, Grouping grouping);

  // Why the scenarios cannot be used. Next may not be called unless this is OK.
  absl::Status CheckScenarios() const;
  // Fills in the next chunk and the numbers of its rows, or returns false after the last.
  absl::StatusOr<bool> Next(v1::RiskRequest& chunk, std::vector<uint64_t>& row_numbers);

 private:
  absl::Status StartBatch();
  uint32_t UnderlyingOf(int row) const;
  std::span<const OwnShock> OwnShocksOf(int row) const;
  void AddShocks(std::span<const OwnShock> own, v1::Scenarios& to) const;

  const Source<PositionBatch>& source_;
  const Scenarios& scenarios_;
  const Grouping grouping_;
  std::vector<size_t> used_shocks_;  // the kinds that are not 0 throughout

  PositionBatch batch_;
  uint64_t rows_before_ = 0;  // in earlier batches
  std::vector<int> order_;    // the batch's rows, as they are sent
  size_t sent_ = 0;
};

}  // namespace warpcalc::client
