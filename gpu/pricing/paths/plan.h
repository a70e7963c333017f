// Checks a contract, and works out how its paths are to be walked.
#pragma once

#include <vector>

#include "gpu/pricing/paths/run.h"

namespace warpcalc::pricing::paths {

// It borrows the contract's lists.
class Plan {
 public:
  explicit Plan(const Contract& given) : contract_(given) {}

  // An upper bound on the bytes that a plan holds besides itself.
  static uint64_t HostBytes(const Contract& given);

  // The first thing wrong with the contract. What follows is for one that is kOk.
  RowStatus Check();
  // With its lists trimmed and its defaults filled in.
  const Contract& contract() const { return contract_; }

  // Why its paths cannot be walked, whatever a formula could do. What follows is for kOk.
  RowStatus PrepareToWalk();
  // A run of this contract, or of a bumped copy, which borrows the plan. Under Heston's model a
  // coarse run has steps twice as long.
  Run RunOf(const Contract& contract, bool coarse = false) const;
  // Of one of its paths, in the unit of the kernels' rates.
  double cost() const;
  // About the size of its payoff.
  double money() const { return money_; }
  double control_scale() const { return control_scale_; }

 private:
  RowStatus CheckAssets();
  RowStatus CheckTerms();
  RowStatus CheckRange() const;
  RowStatus ChooseSteps();

  Contract contract_;
  double money_ = 0;
  double control_scale_ = 0;
  std::vector<double> loadings_;
  uint32_t coarse_substeps_ = 1;
  std::vector<Dividend> breaks_[2];  // of the fine run, and of the coarse one
};

}  // namespace warpcalc::pricing::paths
