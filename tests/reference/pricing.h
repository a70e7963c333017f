// Option prices that share no code with the product, for tests and benchmarks to check against.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/pricing/model/option.h"

namespace warpcalc::reference {

double BlackScholes(const pricing::Option& option);

// The textbook CRR tree, every node of it.
double FullTree(const pricing::Option& option, int steps);

// The same with Black-Scholes for its last step.
double FullSmoothedTree(const pricing::Option& option, int steps);
double FullLeisenReimerTree(const pricing::Option& option, int steps);

// Half calls and half puts at spot 100: strikes 70 to 130, rates 1 to 6%, yields 0.5 to 4%,
// volatility 10 to 60%, and 7 to 730 days.
std::vector<pricing::Option> OrdinaryBook(size_t rows, bool american, uint64_t seed);

}  // namespace warpcalc::reference
