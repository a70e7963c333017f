#include "tests/reference/bigint.h"

namespace warpcalc::reference {

mpz_class BigintCase::Answer() const {
  if (op == bigint::Operation::kAdd) return a + b;
  if (op == bigint::Operation::kSubtract) return a - b;
  if (op == bigint::Operation::kMultiply) return a * b;
  mpz_class power;
  mpz_powm(power.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t(), m.get_mpz_t());
  return power;
}

bigint::Rows RowsOf(const std::vector<BigintCase>& cases) {
  return {static_cast<uint32_t>(cases.size()), [&cases](uint32_t index) {
            const BigintCase& row = cases[index];
            return bigint::Row{row.op, ViewOf(row.a), ViewOf(row.b), ViewOf(row.m)};
          }};
}

bigint::Integer ViewOf(const mpz_class& number) {
  return {number < 0, std::as_bytes(std::span(mpz_limbs_read(number.get_mpz_t()),
                                              mpz_size(number.get_mpz_t())))};
}

mpz_class FromInteger(const bigint::Integer& integer) {
  mpz_class number;
  mpz_import(number.get_mpz_t(), integer.magnitude().size(), -1, 1, 0, 0,
             integer.magnitude().data());
  return integer.negative() ? mpz_class(-number) : number;
}

}  // namespace warpcalc::reference
