#include "tests/workloads/bigint_cases.h"

#include <gtest/gtest.h>

namespace warpcalc::testing {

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

void HardBigints::AddCases(int bits, int most_exponent_bits, int each,
                           std::vector<reference::BigintCase>& cases) {
  using bigint::Operation;
  for (int i = 0; i < each; ++i) {
    for (const Operation op : {Operation::kAdd, Operation::kSubtract, Operation::kMultiply}) {
      reference::BigintCase& row =
          cases.emplace_back(reference::BigintCase{op, Signed(Exactly(bits)), Signed(UpTo(bits))});
      if (choices_() % 2 == 0) swap(row.a, row.b);
    }
    reference::BigintCase power{Operation::kModExp, UpTo(bits), UpTo(most_exponent_bits),
                                Exactly(bits) | 1};
    const uint64_t twist = choices_() % 6;
    if (twist == 0) power.a = power.m - choices_() % 2;
    if (twist == 1) power = {power.op, Exactly(bits), power.b, UpTo(bits) | 1};
    power.a = Signed(power.a);
    cases.push_back(power);
  }
}

void ExpectGmpsAnswers(const std::vector<reference::BigintCase>& cases,
                       const bigint::Calculator& calculator) {
  for (uint32_t row = 0; row < cases.size(); ++row) {
    const reference::BigintCase& c = cases[row];
    ASSERT_EQ(calculator.status(row), bigint::RowStatus::kOk) << row;
    ASSERT_EQ(reference::FromInteger(calculator.result(row)).get_str(16), c.Answer().get_str(16))
        << "op " << int(c.op) << "\na " << c.a.get_str(16) << "\nb " << c.b.get_str(16) << "\nm "
        << c.m.get_str(16);
  }
}

}  // namespace warpcalc::testing
