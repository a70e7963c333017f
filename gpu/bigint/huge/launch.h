// What a launch of kHuge or kPlanned is to do.
#pragma once

#include <vector>

#include "gpu/bigint/huge/plan.h"
#include "gpu/bigint/huge/size_class.h"

namespace warpcalc::bigint {

// The card's plan for each row of a class.
Plan PlanOf(const HugeClass& size, const PlanOptions& options = {});

// A job with a plan of its own names this as its `JobShape::launch_data`.
struct OwnPlan {
  Plan plan;
  uint32_t rounds;
};

struct Launches {
  RowFormat format;
  std::vector<Step> steps;  // each for all of the batch's rows
};
Launches LaunchesOf(const Batch& batch);

}  // namespace warpcalc::bigint
