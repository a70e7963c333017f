// A contract's figures and their errors, from a formula or from the sums over its paths.
#pragma once

#include <optional>

#include "gpu/pricing/method.h"
#include "gpu/pricing/paths/bumps.h"
#include "gpu/pricing/paths/draws.h"
#include "gpu/pricing/paths/plan.h"

namespace warpcalc::pricing::paths {

struct Value {
  double mean = NAN;
  double error = NAN;  // the standard error
};

struct Estimate {
  RowStatus status = RowStatus::kOpen;
  Method method = Method::kNone;
  uint64_t paths = 0;
  double bias = NAN;  // the most that the length of the steps is likely to add to the price's error
  std::array<Value, kFigures> figures;
};

// Nothing if the contract has no formula.
std::optional<Estimate> EstimateByFormula(const Contract& c, bool greeks);

// Of one run's discounted payoffs, in each replicate.
using Sums = std::array<double, kReplicates>;

// The runs of a simulation, in order: the contract, its bumped copies if the Greeks are wanted, and
// a coarse run if the model's steps are not exact.
class Estimator {
 public:
  Estimator(const Plan& plan, bool greeks);

  static int CountRuns(Model model, bool greeks) {
    return (greeks ? Bumps::kCopies : 1) + (model == Model::kHeston ? 1 : 0);
  }
  Run RunAt(int index) const;

  // What rounding adds to the price's error, however many paths there are.
  double rounding() const;

  // From the sums of each run over so many points.
  Estimate From(std::span<const Sums> sums, uint64_t points) const;

 private:
  double Size() const;  // of the payoff
  double Unseen(const Sums& replicates, double paths) const;

  const Plan& plan_;
  int copies_;
  Bumps bumps_;
};

}  // namespace warpcalc::pricing::paths
