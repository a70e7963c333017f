// Chudnovsky's series, by binary splitting.
#pragma once

#include "gpu/bigint/huge/plan.h"

namespace warpcalc::pi_digits {

// Fills the two factors whose product is pi, each with one word before the point. Both are right
// to about their last word.
void FactorsOfPi(bigint::Plan& plan, const bigint::Number& quotient, const bigint::Number& root);

}  // namespace warpcalc::pi_digits
