#pragma once

#include <cstdint>

namespace warpcalc::reference {

// The definition of a hit count, word for word, with a Philox of its own.
uint64_t CountHits(uint64_t seed, uint64_t first_sample, uint64_t samples);

// The same for the Sobol method, a digit at a time from the sequence's own recurrence.
uint64_t CountSobolHits(uint64_t seed, uint64_t first_sample, uint64_t samples);

}  // namespace warpcalc::reference
