// The forms of `bigint` that take a whole column.
#pragma once

#include "client/cli/commands/bigint/run.h"

namespace warpcalc::cli {

// For a sum or a product.
Outcome RunFold(v1::BigintFold fold, const BigintFlags& flags, const Context& context);

Outcome RunBatchGcd(const BigintFlags& flags, const Context& context);

}  // namespace warpcalc::cli
