#pragma once

#include <random>
#include <vector>

#include "tests/reference/bigint.h"

namespace warpcalc::testing {

// Seeded operands shaped to break carries: all ones, single bits, long runs, and plain noise.
class HardBigints {
 public:
  explicit HardBigints(uint64_t seed);
  HardBigints(const HardBigints&) = delete;
  HardBigints& operator=(const HardBigints&) = delete;
  ~HardBigints();

  // Rows whose longest operand has `bits` bits, `each` of them for every operation.
  void AddCases(int bits, int most_exponent_bits, int each,
                std::vector<reference::BigintCase>& cases);

 private:
  mpz_class Exactly(int bits);
  mpz_class UpTo(int bits);
  mpz_class Signed(const mpz_class& magnitude);

  std::mt19937_64 choices_;
  gmp_randstate_t digits_;
};

void ExpectGmpsAnswers(const std::vector<reference::BigintCase>& cases,
                       const bigint::Calculator& calculator);

}  // namespace warpcalc::testing
