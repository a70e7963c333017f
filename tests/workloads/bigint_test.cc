#include <nlohmann/json.hpp>

#include "gpu/bigint/text.h"
#include "tests/support/rig.h"
#include "tests/workloads/bigint_cases.h"

namespace warpcalc::testing {
namespace {

using bigint::Operation;
using bigint::RowStatus;
using reference::BigintCase;

TEST(Numeral, AcceptsOnlyWholeNumerals) {
  for (const char* text :
       {"", "-", "+", "1 2", " 1", "12a", "0x", "0xg", "--1", "1.0", "1e5", "0x-1"}) {
    EXPECT_FALSE(bigint::ReadNumeral(text)) << text;
  }
  const std::map<std::string, std::string> values = {
      {"+5", "5"},   {"-007", "-7"},    {"-0", "0"},
      {"010", "10"}, {"-0XfF", "-255"}, {"0x10000000000000000", "18446744073709551616"}};
  for (const auto& [text, decimal] : values) {
    const bigint::Numeral numeral =
        bigint::ReadNumeral(text).value_or(bigint::Numeral{.digits = "99"});
    std::vector<std::byte> magnitude;
    bigint::AppendMagnitude(numeral, magnitude);
    const bigint::Integer value(numeral.negative, magnitude);
    std::string printed;
    bigint::AppendDecimal(value, printed);
    EXPECT_EQ(printed, decimal);
    EXPECT_TRUE(numeral.LeastBits() <= value.bits() && value.bits() <= numeral.MostBits()) << text;
  }
}

class BigintTest : public DeviceTest {
 protected:
  void ExpectGmp(const std::vector<BigintCase>& cases) {
    const bigint::Calculator calculator(reference::RowsOf(cases));
    Run(calculator.jobs());
    ExpectGmpsAnswers(cases, calculator);
  }
};
INSTANTIATE_ON_DEVICES(BigintTest, "cpu", "cuda");

TEST_P(BigintTest, MatchesGmpEitherSideOfEverySizeClass) {
  HardBigints hard(1);
  std::vector<BigintCase> cases;
  hard.AddCases(1, 65, 20, cases);
  for (int bits = 1; bits <= static_cast<int>(bigint::kMaxBits); ++bits) {
    if (bits > 1) hard.AddCases(bits, 65, 20, cases);
    bits = 32 * bigint::ClassFor((bits + 31) / 32).width();
    hard.AddCases(bits, 65, 20, cases);
  }
  ExpectGmp(cases);
}

TEST_P(BigintTest, TakesExponentsOfEveryLength) {
  HardBigints hard(2);
  std::vector<BigintCase> cases;
  for (const int exponent_bits : {128, 129, 512, 513, 2048, 16384})
    hard.AddCases(127, exponent_bits, 20, cases);
  for (const int bits : {1024, 2048, 4096}) hard.AddCases(bits, bits, 10, cases);
  ExpectGmp(cases);
}

TEST_P(BigintTest, TakesTheLargestPower) {
  const mpz_class ones = (mpz_class(1) << bigint::kMaxBits) - 1;
  ExpectGmp({{Operation::kModExp, ones / 7, ones / 3, ones - 2}});
}

// 2^521 - 1 is prime, so this needs no other library to be right.
TEST_P(BigintTest, ObeysFermat) {
  const mpz_class prime = (mpz_class(1) << 521) - 1;
  const std::vector<BigintCase> cases = {{Operation::kModExp, -3, prime - 1, prime},
                                         {Operation::kModExp, -3, prime, prime}};
  const bigint::Calculator calculator(reference::RowsOf(cases));
  Run(calculator.jobs());
  EXPECT_TRUE(reference::FromInteger(calculator.result(0)) == 1);
  EXPECT_TRUE(reference::FromInteger(calculator.result(1)) == prime - 3);
}

TEST_P(BigintTest, ABadRowGetsItsOwnStatus) {
  const std::vector<BigintCase> cases = {{Operation::kModExp, 2, 3, 0},
                                         {Operation::kModExp, 2, 3, -5},
                                         {Operation::kModExp, 2, -1, 4},
                                         {Operation::kModExp, 3, -1, 9},
                                         {Operation::kModExp, 0, 0, 7}};
  const bigint::Calculator calculator(reference::RowsOf(cases));
  Run(calculator.jobs());
  EXPECT_EQ(calculator.status(0), RowStatus::kModulusNotPositive);
  EXPECT_EQ(calculator.status(1), RowStatus::kModulusNotPositive);
  EXPECT_EQ(calculator.status(2), RowStatus::kEvenModulus);
  EXPECT_EQ(calculator.status(3), RowStatus::kNegativeExponent);
  EXPECT_TRUE(reference::FromInteger(calculator.result(4)) == 1);
}

TEST_P(BigintTest, PassesTheReferenceVectorsWithinItsRange) {
  REQUIRE_REFERENCE_DATA();
  const std::map<std::string, Operation> ops = {{"add", Operation::kAdd},
                                                {"sub", Operation::kSubtract},
                                                {"mul", Operation::kMultiply},
                                                {"modexp", Operation::kModExp}};
  std::vector<BigintCase> cases;
  std::vector<mpz_class> expected;
  for (const char* file : {"bigint/boringssl.jsonl", "bigint/reports.jsonl"}) {
    for (const std::string& line : ReferenceLines(file)) {
      const auto test = nlohmann::json::parse(line);
      if (!ops.contains(test["op"])) continue;
      const auto number = [&](const char* key) {
        return mpz_class(test[key].is_null() ? "1" : test[key].get<std::string>(), 16);
      };
      const BigintCase row{ops.at(test["op"]), number("a"), number("b"), number("m")};
      if (row.m % 2 == 0 || reference::ViewOf(row.a).bits() > bigint::kMaxBits) continue;
      cases.push_back(row);
      expected.push_back(number("expect"));
    }
  }
  EXPECT_GT(cases.size(), 1680U);
  const bigint::Calculator calculator(reference::RowsOf(cases));
  Run(calculator.jobs());
  for (uint32_t row = 0; row < cases.size(); ++row) {
    EXPECT_EQ(reference::FromInteger(calculator.result(row)).get_str(16), expected[row].get_str(16))
        << row;
  }
}

}  // namespace
}  // namespace warpcalc::testing
