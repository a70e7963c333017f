#pragma once

#include "gpu/bigint/huge/plan.h"
#include "tests/support/rig.h"
#include "tests/workloads/bigint/simulated_card.h"

namespace warpcalc::testing {

// For computations with plans. On the "fake" device they are the card's, a thread at a time.
class PlanSuite : public DeviceTest {
 protected:
  bool is_simulated() const { return GetParam() == "fake"; }

  bigint::PlanOptions Options() const {
    return {GetParam() == "cpu" ? DeviceKind::kCpu : DeviceKind::kCuda};
  }
  // Short numbers then take the ways of the longest: in bunches, and by several transforms.
  bigint::PlanOptions CrampedOptions() const { return {Options().device, 8, 256}; }

  void RunTask(const Jobs& jobs) {
    if (is_simulated()) return SimulateOnEngine(jobs);
    Run(jobs);
  }
};

}  // namespace warpcalc::testing
