// Rows of big-integer work as GMP numbers, with GMP's answers.
#pragma once

#include <gmpxx.h>

#include <vector>

#include "gpu/bigint/job.h"

namespace warpcalc::reference {

struct BigintCase {
  bigint::Operation op = bigint::Operation::kAdd;
  mpz_class a, b, m;

  mpz_class Answer() const;
};

// Borrows the cases.
bigint::Rows RowsOf(const std::vector<BigintCase>& cases);

bigint::Integer ViewOf(const mpz_class& number);
mpz_class FromInteger(const bigint::Integer& integer);

}  // namespace warpcalc::reference
