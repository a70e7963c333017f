#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/commands/risk/results.h"
#include "client/cli/io/spool.h"

namespace warpcalc::cli {

// A position, and its profit or loss in one scenario.
struct Contributor {
  uint64_t line = 0;
  uint32_t group = 0;
  uint32_t underlying = 0;
  std::string contract;  // such as "100 put, 30 days"
  double quantity = 0;
  double pnl = 0;
};

// Finds the positions that move most in a scenario. Which one that is shows only once all are
// valued, and a pipe cannot be read twice, so the batches wait in a spool.
class Contributors {
 public:
  absl::Status Keep(const client::PositionBatch& batch);
  // Values the batches again, and can be called once. The largest profit or loss comes first.
  absl::StatusOr<std::vector<Contributor>> Find(const RiskResults& results, size_t scenario,
                                                const Context& context);

 private:
  absl::StatusOr<bool> TakeBack(client::PositionBatch& batch);

  Spool batches_;  // two blocks for each: its columns, and its rows' numbers
};

}  // namespace warpcalc::cli
