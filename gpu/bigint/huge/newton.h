// Newton's iterations. Each reads its argument as a fraction d, and fills `out` with one word
// before the point and at least two after it. The result is always too small.
#pragma once

#include "gpu/bigint/huge/plan.h"

namespace warpcalc::bigint {

// 1 / d, for d in [1/2, 1), short by less than 9 in the last place.
void Reciprocal(Plan& plan, const Number& d, const Number& out);

// 1 / sqrt(d), for d in [1/4, 1). With three words or more after the point, it is short by less
// than 5 in the last place.
void InverseRoot(Plan& plan, const Number& d, const Number& out);

}  // namespace warpcalc::bigint
