// The card's big-integer code without a card: on a simulated warp, or a thread at a time.
#pragma once

#include "tests/workloads/bigint/bigint_cases.h"

namespace warpcalc::testing {

// Computes the rows, pausing after every so many rounds, and expects GMP's answers.
void Simulate(const BigintCases& cases, uint32_t rounds_per_step, bool fast_fp64 = true);

// Runs the jobs as one task, in the shapes that they have on a card.
void SimulateOnEngine(const Jobs& jobs, uint64_t pool_bytes = kGiB,
                      uint64_t most_units_of_last = kTooLarge);

}  // namespace warpcalc::testing
