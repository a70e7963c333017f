#include "tests/workloads/bigint/bigint_cases.h"

#include <gtest/gtest.h>

#include <atomic>

#include "tests/reference/every_core.h"

namespace warpcalc::testing {

using bigint::Operation;
using reference::BigintCase;

HardBigints::HardBigints(uint64_t seed) : choices_(seed) {
  gmp_randinit_default(digits_);
  gmp_randseed_ui(digits_, seed);
}

HardBigints::~HardBigints() { gmp_randclear(digits_); }

mpz_class HardBigints::Exactly(int bits) {
  const mpz_class top = mpz_class(1) << (bits - 1);
  mpz_class x;
  switch (choices_() % 5) {
    case 0:
      return 2 * top - 1;
    case 1:
      return top;
    case 2:
      mpz_urandomb(x.get_mpz_t(), digits_, bits);
      break;
    default:
      mpz_rrandomb(x.get_mpz_t(), digits_, bits);
  }
  return x | top;
}

mpz_class HardBigints::UpTo(int bits) {
  const uint64_t choice = choices_() % 8;
  if (choice == 0) return choices_() % 2;
  return Exactly(choice < 5 ? bits : static_cast<int>(1 + choices_() % bits));
}

mpz_class HardBigints::Signed(const mpz_class& magnitude) {
  return choices_() % 2 == 0 ? magnitude : mpz_class(-magnitude);
}

void HardBigints::AddArithmetic(int bits, int each, BigintCases& cases) {
  for (int i = 0; i < each; ++i) {
    for (const Operation op :
         {Operation::kAdd, Operation::kSubtract, Operation::kMultiply, Operation::kDivMod}) {
      BigintCase& row = cases.emplace_back(
          BigintCase{op, Signed(Exactly(bits)), Signed(UpTo(bits)), 0, OneIn(2)});
      if (OneIn(2)) swap(row.a, row.b);
    }
    // A remainder at either end of its range leaves the last digit's estimate in doubt.
    const mpz_class divisor = Exactly(static_cast<int>(1 + choices_() % bits));
    const mpz_class multiple = Exactly(bits) / divisor * divisor;
    cases.push_back(
        {Operation::kDivMod, Signed(multiple - choices_() % 2), Signed(divisor), 0, OneIn(2)});
  }
}

BigintCase HardBigints::Modular(Operation op, int bits) {
  BigintCase row{op, UpTo(bits), UpTo(bits), Exactly(bits)};
  if (OneIn(6)) row = {op, Exactly(bits), row.b, UpTo(bits)};
  if (!OneIn(3)) row.m |= 1;
  if (OneIn(6)) row.a = row.b = row.m - 1;
  if (OneIn(20)) row.a = row.m;
  row.a = Signed(row.a);
  row.b = Signed(row.b);
  return row;
}

void HardBigints::AddCases(int bits, int most_exponent_bits, int each, BigintCases& cases) {
  AddArithmetic(bits, each, cases);
  for (int i = 0; i < each; ++i) {
    for (const Operation op : {Operation::kModMultiply, Operation::kModInverse, Operation::kGcd})
      cases.push_back(Modular(op, bits));
    const mpz_class factor = Exactly((bits + 1) / 2);
    cases.push_back({Operation::kGcd, factor * UpTo(std::max(bits / 2, 1)),
                     Signed(factor * UpTo(std::max(bits / 2, 1)))});
    for (int power = 0; power < 2; ++power) {
      cases.push_back(Modular(Operation::kModExp, bits));
      cases.back().b = UpTo(most_exponent_bits) * (OneIn(5) ? -1 : 1);
    }
  }
}

void HardBigints::AddRootsAndPowers(int bits, int each, BigintCases& cases) {
  for (int i = 0; i < each; ++i) {
    const mpz_class root = Exactly((bits + 1) / 2);
    cases.push_back({Operation::kSquareRoot, Exactly(bits)});
    cases.push_back({Operation::kSquareRoot, root * root});
    cases.push_back({Operation::kSquareRoot, root * root - 1});
    const int base_bits = 1 + static_cast<int>(choices_() % (OneIn(2) ? bits : std::min(bits, 70)));
    cases.push_back({Operation::kPow, Signed(Exactly(base_bits)), bits / base_bits});
    cases.push_back(
        {Operation::kPow, Signed(UpTo(base_bits)), choices_() % (bits / base_bits + 1)});
  }
  cases.push_back({Operation::kPow, 2, bits - 1});
  cases.push_back({Operation::kPow, -2, bits});
}

void HardBigints::AddHugeModular(int bits, int most_exponent_bits, int each, BigintCases& cases) {
  for (int i = 0; i < each; ++i) {
    cases.push_back(Modular(Operation::kModMultiply, bits));
    cases.push_back({Operation::kModMultiply, Signed(UpTo(99)), UpTo(99), Exactly(bits)});
    cases.push_back(Modular(Operation::kModExp, bits));
    cases.back().b = UpTo(most_exponent_bits);
    const mpz_class factor = Exactly(1 + static_cast<int>(choices_() % 300));
    BigintCase& row = cases.emplace_back(
        BigintCase{Operation::kGcd, Signed(factor * Exactly(bits)), Signed(factor * UpTo(200))});
    if (OneIn(2)) swap(row.a, row.b);
  }
}

void HardBigints::AddPrimalityTests(int bits, int each, BigintCases& cases) {
  const auto prime = [&](int length) {
    mpz_class n = Exactly(length - 1) + (mpz_class(1) << (length - 2)) * (1 + choices_() % 2);
    mpz_nextprime(n.get_mpz_t(), n.get_mpz_t());
    return n;
  };
  for (int i = 0; i < each; ++i) {
    const mpz_class whole = prime(bits);
    const mpz_class half = prime(bits / 2);
    for (const mpz_class& n : std::initializer_list<mpz_class>{
             whole, -whole, whole + 2, half * half, half * prime(bits / 2), Exactly(bits) | 1}) {
      cases.push_back({Operation::kIsPrime, n});
    }
  }
}

std::vector<Factors> HardBigints::LongProducts() {
  std::vector<Factors> lists;
  for (const int count : {3, 4, 5, 33, 257}) {
    const int bits = 32 * (2200 / count + 1);
    lists.emplace_back(count, (mpz_class(1) << bits) - 1);  // every product reaches its bound
    Factors& unlike = lists.emplace_back(count);
    for (mpz_class& factor : unlike) factor = Signed(UpTo(bits) | 1);
    unlike[choices_() % count] = Exactly(70'000);
  }
  Factors& ones = lists.emplace_back(21, -1);
  ones.back() = Exactly(66'000);
  Factors& twos = lists.emplace_back(300, 2);  // products fall far short of their bounds
  twos.front() = Exactly(66'000);
  return lists;
}

BigintCases HardBigints::PowersOfOneBase(int bits, int most_exponent_bits, int count) {
  const mpz_class modulus = Exactly(bits) | 1;
  BigintCases cases(count, {Operation::kModExp, Exactly(bits) ^ modulus / 3, 0, modulus});
  for (BigintCase& row : std::span(cases).subspan(1)) row.b = UpTo(most_exponent_bits);
  cases.back().b = (mpz_class(1) << most_exponent_bits) - 1;
  return cases;
}

BigintCases StrongPseudoprimes() {
  BigintCases cases;
  // The first two are squares of Wieferich primes. The last three pass for 9, 12 and 13 prime
  // bases.
  for (const char* n :
       {"1194649", "12327121", "1373653", "25326001", "2007193456621", "3825123056546413051",
        "318665857834031151167461", "3317044064679887385961981"}) {
    cases.push_back({Operation::kIsPrime, mpz_class(n)});
  }
  // So is every composite Mersenne or Fermat number.
  for (const int p : {67, 101, 257, 523})
    cases.push_back({Operation::kIsPrime, (mpz_class(1) << p) - 1});
  for (const int p : {64, 128, 512})
    cases.push_back({Operation::kIsPrime, (mpz_class(1) << p) + 1});
  return cases;
}

BigintCases NearlyWholeQuotients(int bits, int count) {
  BigintCases cases;
  for (int i = 0; i < count; ++i) {
    const mpz_class top = (mpz_class(1) << 78) / (11 * (1 << 25) + 1 + i) + 1;
    cases.push_back({Operation::kModExp, 2, 3, (top << (bits - 50)) - 1});
  }
  return cases;
}

BigintCases PowersOfExtremeLimbs() {
  BigintCases cases;
  for (const int limbs : {2, 6, 20, 40}) {
    const mpz_class range = mpz_class(1) << 52 * limbs;
    const mpz_class modulus = range / 4 - 1;
    const mpz_class each_limb = range / ((mpz_class(1) << 52) - 1);
    for (const int64_t limb : {-(int64_t{1} << 51), (int64_t{1} << 51) - 1, int64_t{-1}}) {
      // The range is 4 modulo the modulus, so a quarter of this has it as its form.
      const mpz_class form = (each_limb * limb % (range / 8) + range / 8) % (range / 8);
      // Its first digit is 1, so the base itself is squared.
      cases.push_back({Operation::kModExp, form * (range / 16) % modulus, 4, modulus});
    }
  }
  return cases;
}

bigint::Values ValuesOf(const Factors& factors) {
  return {static_cast<uint32_t>(factors.size()),
          [&](uint32_t i) { return reference::ViewOf(factors[i]); }};
}

void ExpectGmpsProduct(const Factors& factors, const bigint::Computation& computation) {
  EXPECT_TRUE(reference::FromInteger(computation.answer(0).result) == reference::Product(factors))
      << factors.size() << " factors";
}

void ExpectGmpsAnswers(const BigintCases& cases, const bigint::Computation& computation) {
  const auto brief = [](const mpz_class& x) { return x.get_str(16).substr(0, 600); };
  std::atomic<int> wrong = 0;
  reference::OnEveryCore(cases.size(), [&](uint32_t row) {
    if (wrong >= 3) return;
    const BigintCase& c = cases[row];
    const reference::BigintAnswer got = reference::FromAnswer(computation.answer(row));
    const reference::BigintAnswer expected = c.Answer();
    if (got == expected) return;
    ++wrong;
    ADD_FAILURE() << "op " << int(c.op) << ", floor " << c.floor << ", row " << row << ", status "
                  << int(got.status) << "\na " << brief(c.a) << "\nb " << brief(c.b) << "\nm "
                  << brief(c.m) << "\ngot " << brief(got.result) << ' ' << brief(got.remainder)
                  << "\nnot " << brief(expected.result) << ' ' << brief(expected.remainder);
  });
}

}  // namespace warpcalc::testing
