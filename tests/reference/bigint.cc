#include "tests/reference/bigint.h"

namespace warpcalc::reference {

BigintAnswer BigintCase::Answer() const {
  using enum bigint::Operation;
  using enum bigint::RowStatus;
  if (op == kAdd) return {kOk, a + b};
  if (op == kSubtract) return {kOk, a - b};
  if (op == kMultiply) return {kOk, a * b};
  if (op == kGcd) return {kOk, gcd(a, b)};
  if (op == kIsPrime) return {kOk, a > 0 && mpz_probab_prime_p(a.get_mpz_t(), 25) != 0 ? 1 : 0};
  if ((op == kSquareRoot && a < 0) || (op == kPow && b < 0)) return {kNegativeOperand};
  if (op == kSquareRoot) return {kOk, sqrt(a)};
  BigintAnswer answer;
  mpz_ptr result = answer.result.get_mpz_t();
  if (op == kPow) {
    // An exponent past a word keeps its parity, which is all that 0, 1 and -1 can tell.
    mpz_pow_ui(result, a.get_mpz_t(), b.fits_uint_p() ? b.get_ui() : 2 + b.get_ui() % 2);
    return answer;
  }
  if (op == kDivMod) {
    if (b == 0) return {kDivisionByZero};
    (floor ? mpz_fdiv_qr : mpz_tdiv_qr)(result, answer.remainder.get_mpz_t(), a.get_mpz_t(),
                                        b.get_mpz_t());
    return answer;
  }
  if (m <= 0) return {kModulusNotPositive};
  if (m == 1) return {};
  if (op == kModMultiply) return {kOk, (a * b % m + m) % m};
  const mpz_class exponent = op == kModInverse ? mpz_class(-1) : b;
  if (exponent < 0 && gcd(a, m) != 1) return {kNoInverse};
  mpz_powm(result, a.get_mpz_t(), exponent.get_mpz_t(), m.get_mpz_t());
  return answer;
}

bigint::Rows RowsOf(const std::vector<BigintCase>& cases) {
  return {static_cast<uint32_t>(cases.size()), [&cases](uint32_t index) {
            const BigintCase& row = cases[index];
            return bigint::Row{row.op, ViewOf(row.a), ViewOf(row.b), ViewOf(row.m), row.floor};
          }};
}

mpz_class Product(std::span<const mpz_class> factors) {
  if (factors.size() < 2) return factors.empty() ? mpz_class(1) : factors[0];
  const size_t half = factors.size() / 2;
  return Product(factors.first(half)) * Product(factors.subspan(half));
}

bigint::Integer ViewOf(const mpz_class& number) {
  return {number < 0, std::as_bytes(std::span(mpz_limbs_read(number.get_mpz_t()),
                                              mpz_size(number.get_mpz_t())))};
}

mpz_class FromInteger(const bigint::Integer& integer) {
  mpz_class number;
  const std::span<const std::byte> bytes = integer.magnitude();
  std::vector<uint64_t> limbs(bytes.size() / sizeof(uint64_t) + 1);
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(limbs)).begin());
  mpz_import(number.get_mpz_t(), limbs.size(), -1, sizeof(uint64_t), 0, 0, limbs.data());
  return integer.negative() ? mpz_class(-number) : number;
}

BigintAnswer FromAnswer(const bigint::Answer& answer) {
  return {answer.status, FromInteger(answer.result), FromInteger(answer.remainder)};
}

}  // namespace warpcalc::reference
