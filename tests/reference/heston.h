// Heston prices that share neither code nor method with the product's.
#pragma once

#include <random>
#include <vector>

#include "gpu/pricing/model/owned_book.h"

namespace warpcalc::reference {

struct HestonOption {
  pricing::Option option;  // a European with no cash dividends
  pricing::Heston heston;
};

pricing::OwnedBook ColumnsOf(const std::vector<HestonOption>& book);

// By Lewis's integral along a straight line, in long doubles. It is good to 1e-11 of the geometric
// mean of the forward and the strike, if the vol of variance is 0 or at least 1e-4.
double HestonPrice(const HestonOption& given);

// An ordinary option, with parameters such as fits to equity and currency markets give.
HestonOption OrdinaryHeston(std::mt19937_64& random);
// From a second to fifty years, strikes of 0.01 to 100 times the spot, and each parameter over many
// orders of magnitude and often at an end of its range.
HestonOption AwkwardHeston(std::mt19937_64& random);

}  // namespace warpcalc::reference
