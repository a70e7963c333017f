#pragma once

#include <random>
#include <span>
#include <vector>

#include "tests/reference/bigint.h"

namespace warpcalc::testing {

using BigintCases = std::vector<reference::BigintCase>;
using Factors = std::vector<mpz_class>;

// Seeded operands shaped to break carries and quotient digits: all ones, single bits, long runs,
// near multiples, and plain noise.
class HardBigints {
 public:
  explicit HardBigints(uint64_t seed);
  HardBigints(const HardBigints&) = delete;
  HardBigints& operator=(const HardBigints&) = delete;
  ~HardBigints();

  // `each` rows whose longest operand has about `bits` bits, for every operation that takes any
  // size.
  void AddArithmetic(int bits, int each, BigintCases& cases);
  // The same for those and all the others, but for primality.
  void AddCases(int bits, int most_exponent_bits, int each, BigintCases& cases);
  // Square roots of about `bits` bits, next to squares, and powers with results of up to that.
  void AddRootsAndPowers(int bits, int each, BigintCases& cases);
  // Modular products and powers whose longest operand has `bits` bits, and gcds of such a number
  // with a shorter one.
  void AddHugeModular(int bits, int most_exponent_bits, int each, BigintCases& cases);
  // Primes, products of two, squares and neighbours.
  void AddPrimalityTests(int bits, int each, BigintCases& cases);

  // Lists whose products are long enough for a ProductTree: of like, unlike and trivial factors.
  std::vector<Factors> LongProducts();

  // Powers with one odd modulus of `bits`, and one base that is no longer.
  BigintCases PowersOfOneBase(int bits, int most_exponent_bits, int count);

  mpz_class Exactly(int bits);
  mpz_class UpTo(int bits);
  mpz_class Signed(const mpz_class& magnitude);

 private:
  bool OneIn(uint64_t n) { return choices_() % n == 0; }
  reference::BigintCase Modular(bigint::Operation op, int bits);

  std::mt19937_64 choices_;
  gmp_randstate_t digits_;
};

// Composites that pass the strong test to base 2 and have no small factor.
BigintCases StrongPseudoprimes();

// Powers whose modulus goes into a power of two just under a whole number of times.
BigintCases NearlyWholeQuotients(int bits, int count);

// Powers in which the numbers that are squared, in Montgomery's form, repeat one 52-bit limb.
BigintCases PowersOfExtremeLimbs();

// Borrows the factors.
bigint::Values ValuesOf(const Factors& factors);
void ExpectGmpsProduct(const Factors& factors, const bigint::Computation& computation);

void ExpectGmpsAnswers(const BigintCases& cases, const bigint::Computation& computation);

}  // namespace warpcalc::testing
