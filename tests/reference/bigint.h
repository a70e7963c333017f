// Rows of big-integer work as GMP numbers, with GMP's answers.
#pragma once

#include <gmpxx.h>

#include <span>
#include <vector>

#include "gpu/bigint/operation.h"

namespace warpcalc::reference {

struct BigintAnswer {
  bigint::RowStatus status = bigint::RowStatus::kOk;
  mpz_class result, remainder;

  bool operator==(const BigintAnswer&) const = default;
};

struct BigintCase {
  bigint::Operation op = bigint::Operation::kAdd;
  mpz_class a, b, m;
  bool floor = false;

  BigintAnswer Answer() const;
};

// Borrows the cases.
bigint::Rows RowsOf(const std::vector<BigintCase>& cases);

// By halves, which is GMP's quick way.
mpz_class Product(std::span<const mpz_class> factors);

bigint::Integer ViewOf(const mpz_class& number);
mpz_class FromInteger(const bigint::Integer& integer);
BigintAnswer FromAnswer(const bigint::Answer& answer);

}  // namespace warpcalc::reference
