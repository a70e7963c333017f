#include <nlohmann/json.hpp>
#include <set>

#include "gpu/bigint/calculator.h"
#include "gpu/bigint/kernels.h"
#include "gpu/bigint/text.h"
#include "gpu/bigint/warp/size_class.h"
#include "tests/support/rig.h"
#include "tests/workloads/bigint/bigint_cases.h"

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
    bigint::AppendNumeral(value, 10, printed);
    EXPECT_EQ(printed, decimal);
    EXPECT_TRUE(numeral.LeastBits() <= value.bits() && value.bits() <= numeral.MostBits()) << text;
  }
}

// Reading the shared operand for each row would take hours.
TEST(Calculator, PlansRowsWithoutReadingTheirOperands) {
  constexpr uint32_t kRows = 200'000;
  const std::vector<std::byte> bytes(8 * kMiB, std::byte{7});
  const bigint::Integer x(false, bytes);
  const auto shape_of = [&](const bigint::Row& row) {
    bigint::Calculator calculator({kRows, [&](uint32_t /*index*/) { return row; }}, true);
    return calculator.NextJobs().at(0)->Shape(DeviceKind::kCpu);
  };
  EXPECT_EQ(shape_of({Operation::kModMultiply, x, x, bigint::Integer::One()}).units, kRows);
  EXPECT_LT(shape_of({Operation::kPow, x}).input.per_unit, kKiB);
}

TEST(Calculator, CountsTheBaseOfAPowerUnlessItIsLeftOut) {
  const auto seconds = [](uint64_t base, uint64_t exponent) {
    return bigint::EstimateSeconds(Operation::kPow, {base, exponent, 1}, DeviceKind::kCpu);
  };
  EXPECT_GT(seconds(kMiB, 1), 1000 * seconds(1, 1));
  EXPECT_EQ(seconds(kMiB, 0), seconds(1, 0));
}

class BigintTest : public DeviceTest {
 protected:
  void ExpectGmp(const BigintCases& cases, bool fast_fp64 = true) {
    bigint::Calculator calculator(reference::RowsOf(cases), fast_fp64);
    RunToEnd(calculator);
    ExpectGmpsAnswers(cases, calculator);
  }

  // Needs no other library to be right.
  void Expect(const BigintCase& row, const reference::BigintAnswer& expected) {
    const BigintCases cases = {row};
    bigint::Calculator calculator(reference::RowsOf(cases), true);
    RunToEnd(calculator);
    EXPECT_TRUE(reference::FromAnswer(calculator.answer(0)) == expected)
        << "op " << int(row.op) << " of " << row.a.get_str(16).substr(0, 40) << " and "
        << row.b.get_str(16).substr(0, 40);
  }

  // The last size of every class, in both kinds of limb, and the first of the next.
  static std::set<int> ClassEdges() {
    constexpr int kMost = bigint::kMaxModularBits;
    std::set<int> edges = {1, kMost};
    for (const bigint::Routine routine : {bigint::Routine::kAdd, bigint::Routine::kFloatPower}) {
      for (int bits = 1; bits < kMost; ++bits) {
        if (ClassFor(routine, bits).bits() != ClassFor(routine, bits + 1).bits())
          edges.insert({bits, bits + 1});
      }
    }
    return edges;
  }
};
INSTANTIATE_ON_DEVICES(BigintTest, "cpu", "cuda");

TEST_P(BigintTest, MatchesGmpEitherSideOfEverySizeClass) {
  HardBigints hard(1);
  for (const bool fast_fp64 : {false, true}) {
    BigintCases cases;
    for (const int bits : ClassEdges()) hard.AddCases(bits, 65, 3, cases);
    ExpectGmp(cases, fast_fp64);
  }
}

TEST_P(BigintTest, MatchesGmpOnAMillionHardCases) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU device is GMP";
  HardBigints hard(5);
  size_t count = 0;
  for (int turn = 0; count < 1'000'000; ++turn) {
    BigintCases cases;
    for (const int bits : ClassEdges()) hard.AddCases(bits, 65, bits <= 4200 ? 200 : 40, cases);
    for (int bits = 16385; bits < 300'000; bits += bits / 7) hard.AddArithmetic(bits, 20, cases);
    for (const int bits : {20, 32, 33, 64, 65, 128, 200}) hard.AddPrimalityTests(bits, 300, cases);
    ExpectGmp(cases, turn % 2 == 0);
    count += cases.size();
  }
}

TEST_P(BigintTest, TakesExponentsOfEveryLength) {
  HardBigints hard(2);
  BigintCases cases;
  for (const int exponent_bits : {32, 33, 128, 129, 512, 513, 2048, 16384})
    hard.AddCases(127, exponent_bits, 20, cases);
  for (const int bits : {1024, 2048, 4096}) hard.AddCases(bits, bits, 5, cases);
  for (int i = 0; i < 50; ++i)
    cases.push_back({Operation::kModExp, hard.UpTo(3000), 65537, hard.Exactly(3000) | 1});
  ExpectGmp(cases);
  if (on_gpu()) ExpectGmp(cases, /*fast_fp64=*/false);
}

TEST_P(BigintTest, TakesModuliWithNearlyWholeQuotients) {
  for (const int bits : {64, 2048}) ExpectGmp(NearlyWholeQuotients(bits, 20'000));
}

TEST_P(BigintTest, SquaresTheLargestSignedLimbs) { ExpectGmp(PowersOfExtremeLimbs()); }

TEST_P(BigintTest, UsesATableForEachBaseThatEnoughRowsShare) {
  HardBigints hard(11);
  const int rows = on_gpu() ? 6000 : 100;
  // Expects GMP's answers, and counts the tables.
  const auto tables_for = [&](const BigintCases& cases, bool fast_fp64, uint64_t bytes) {
    bigint::Calculator calculator(reference::RowsOf(cases), fast_fp64,
                                  {on_gpu() ? DeviceKind::kCuda : DeviceKind::kCpu, 1, bytes});
    int tables = 0;
    for (Jobs jobs; !(jobs = calculator.NextJobs()).empty(); Run(jobs))
      tables += jobs[0]->Shape(DeviceKind::kCpu).kernel == &bigint::kSquares ? 1 : 0;
    ExpectGmpsAnswers(cases, calculator);
    return tables;
  };
  for (const int bits : ClassEdges()) {
    if (bits < 512 || bits > (on_gpu() ? 8400 : 1100)) continue;
    for (const bool fast_fp64 : {false, true})
      EXPECT_EQ(tables_for(hard.PowersOfOneBase(bits, 70, rows), fast_fp64, 64 * kMiB), 1) << bits;
  }

  // A negative exponent makes the inverse a second base. The even modulus and the strays get none.
  BigintCases mixed;
  const mpz_class prime = (mpz_class(1) << 1279) - 1;
  for (int row = 0; row < 2 * rows; ++row) {
    mixed.push_back({Operation::kModExp, prime * prime / 7, hard.Signed(hard.UpTo(200)), prime});
    if (row % 10 == 0) mixed.push_back({Operation::kModExp, 3, hard.UpTo(200), prime + 1});
    if (row % rows == 5) mixed.push_back({Operation::kModExp, row, hard.UpTo(200), prime});
  }
  EXPECT_EQ(tables_for(mixed, true, 64 * kMiB), 2);
  EXPECT_EQ(tables_for(mixed, true, kKiB), 0);
  EXPECT_EQ(tables_for(hard.PowersOfOneBase(1024, 1024, 2), true, 64 * kMiB), 0);
}

TEST_P(BigintTest, TakesTheLargestPowers) {
  const mpz_class ones = (mpz_class(1) << bigint::kMaxModularBits) - 1;
  ExpectGmp({{Operation::kModExp, ones / 7, ones / 3, ones - 2},
             {Operation::kModExp, ones / 7, ones / 3, ones - 1}});
}

TEST_P(BigintTest, TellsPrimes) {
  HardBigints hard(3);
  BigintCases cases = StrongPseudoprimes();
  for (int n = -5; n < 100'000; ++n) cases.push_back({Operation::kIsPrime, n});
  for (const int bits : {64, 192, 256, 320, 384, 448, 512, 513, 1024})
    hard.AddPrimalityTests(bits, 3, cases);
  // Its Lucas parameter lies beyond 200, since it is a square modulo every smaller prime.
  mpz_class step;
  mpz_primorial_ui(step.get_mpz_t(), 200);
  mpz_class n = 1;
  while (mpz_probab_prime_p((n += step << 600).get_mpz_t(), 25) == 0) {
  }
  cases.push_back({Operation::kIsPrime, n});
  ExpectGmp(cases);
  Expect({Operation::kIsPrime, 2007193456621}, {RowStatus::kOk, 0});
}

// Each exponent is prime, so every one of these passes the strong test.
TEST_P(BigintTest, TellsTheLargestMersennePrimes) {
  for (const auto& [exponent, prime] :
       {std::pair(2203, 1), {4421, 0}, {4423, 1}, {11213, 1}, {16381, 0}}) {
    if (on_gpu() || exponent < 10'000)
      Expect({Operation::kIsPrime, (mpz_class(1) << exponent) - 1}, {RowStatus::kOk, prime});
  }
}

TEST_P(BigintTest, KeepsItsConventions) {
  constexpr RowStatus kOk = RowStatus::kOk;
  const mpz_class prime = (mpz_class(1) << 521) - 1;
  Expect({Operation::kModExp, -3, prime - 1, prime}, {kOk, 1});
  Expect({Operation::kModExp, -3, prime, prime}, {kOk, prime - 3});
  Expect({Operation::kModExp, 0, 0, 7}, {kOk, 1});
  Expect({Operation::kModExp, 0, 0, 8}, {kOk, 1});
  Expect({Operation::kModExp, 0, 0, 1}, {kOk, 0});
  Expect({Operation::kModExp, 0, -1, 1}, {kOk, 0});
  Expect({Operation::kModExp, 3, -2, 10}, {kOk, 9});
  Expect({Operation::kModInverse, -1, 0, 8}, {kOk, 7});
  Expect({Operation::kModMultiply, -2, 3, 7}, {kOk, 1});
  Expect({Operation::kDivMod, -7, 2}, {kOk, -3, -1});
  Expect({Operation::kDivMod, -7, 2, 0, true}, {kOk, -4, 1});
  Expect({Operation::kDivMod, 7, -2, 0, true}, {kOk, -4, -1});
  Expect({Operation::kGcd, 0, 0}, {kOk, 0});
  Expect({Operation::kGcd, 0, -12}, {kOk, 12});
  Expect({Operation::kModExp, 2, 3, 0}, {RowStatus::kModulusNotPositive});
  Expect({Operation::kModMultiply, 2, 3, -5}, {RowStatus::kModulusNotPositive});
  Expect({Operation::kModExp, 2, -1, 4}, {RowStatus::kNoInverse});
  Expect({Operation::kModExp, 3, -1, 9}, {RowStatus::kNoInverse});
  Expect({Operation::kModInverse, 0, 0, 5}, {RowStatus::kNoInverse});
  Expect({Operation::kDivMod, 1, 0}, {RowStatus::kDivisionByZero});
}

TEST_P(BigintTest, MatchesGmpOnHugeRows) {
  HardBigints hard(6);
  BigintCases cases;
  for (int bits = 1 << 14; bits <= 1 << (on_gpu() ? 24 : 18); bits *= 2) {
    for (const int size : {bits, bits + 1, bits / 4 * 5, bits / 4 * 7 + 1})
      hard.AddArithmetic(size, 2, cases);
  }
  ExpectGmp(cases);
}

TEST_P(BigintTest, TakesRootsAndPowers) {
  HardBigints hard(13);
  BigintCases cases;
  for (int bits = 1; bits < 1 << (on_gpu() ? 24 : 18); bits += 1 + bits / 5)
    hard.AddRootsAndPowers(bits, on_gpu() && bits < 100'000 ? 50 : 2, cases);
  ExpectGmp(cases);
  constexpr RowStatus kOk = RowStatus::kOk;
  const mpz_class vast = mpz_class(1) << 5000;
  Expect({Operation::kPow, 0, 0}, {kOk, 1});
  Expect({Operation::kPow, 0, vast}, {kOk, 0});
  Expect({Operation::kPow, -1, vast}, {kOk, 1});
  Expect({Operation::kPow, -1, vast + 1}, {kOk, -1});
  Expect({Operation::kPow, -vast, 0}, {kOk, 1});
  Expect({Operation::kPow, -3, 5}, {kOk, -243});
  Expect({Operation::kPow, 1, -1}, {RowStatus::kNegativeOperand});
  Expect({Operation::kSquareRoot, 0}, {kOk, 0});
  Expect({Operation::kSquareRoot, 99}, {kOk, 9});
  Expect({Operation::kSquareRoot, -1}, {RowStatus::kNegativeOperand});
}

TEST_P(BigintTest, TakesTheLargestRootsAndPowers) {
  const uint64_t bits = on_gpu() ? bigint::MaxOperandBits(DeviceKind::kCuda) : 1 << 20;
  const mpz_class root = (mpz_class(1) << bits / 2) - 1;
  const mpz_class square = ((root - 1) << bits / 2) + 1;
  Expect({Operation::kSquareRoot, square}, {RowStatus::kOk, root});
  Expect({Operation::kSquareRoot, square - 1}, {RowStatus::kOk, root - 1});
  Expect({Operation::kPow, -2, bits - 1}, {RowStatus::kOk, -(mpz_class(1) << (bits - 1))});
}

// About 17,000 launches on a card, which is few enough for compute-sanitizer.
TEST_P(BigintTest, TakesHugeModuli) {
  HardBigints hard(15);
  BigintCases cases;
  for (const int bits : {16385, 100'000}) hard.AddHugeModular(bits, 70, 2, cases);
  cases.push_back({Operation::kGcd, hard.Exactly(1 << 20), hard.Exactly(16384)});
  const mpz_class multiple = 255 * hard.Exactly(1 << 16);
  for (const int small : {0, 1, -255}) {
    cases.push_back({Operation::kGcd, multiple, small});
    cases.push_back({Operation::kGcd, small, multiple + 254});
  }
  ExpectGmp(cases);
}

// About 300,000 launches on a card.
TEST_P(BigintTest, TakesLongModuliOfEveryWidthAndALongExponent) {
  HardBigints hard(14);
  BigintCases cases;
  for (int bits = 16385; bits < (on_gpu() ? 1 << 20 : 1 << 15); bits += bits / 4)
    hard.AddHugeModular(bits, 70, on_gpu() ? 8 : 2, cases);
  cases.push_back({Operation::kModExp, 3, hard.Exactly(30'000), hard.Exactly(2048) | 1});
  ExpectGmp(cases);
}

// About 850,000 launches.
TEST_P(BigintTest, PassesAMersennePrimeInFermatsTest) {
  if (!on_gpu()) GTEST_SKIP() << "a server's test has the CPU device do this";
  const mpz_class prime = (mpz_class(1) << 19937) - 1;
  Expect({Operation::kModExp, 3, prime - 1, prime}, {RowStatus::kOk, 1});
}

TEST_P(BigintTest, CopiesARowInPartsAndCanBeCancelledBetweenThem) {
  Rig rig(NewDevice(), {.workers = 1, .device_bytes = 16 * kMiB, .staging_bytes = kKiB});
  HardBigints hard(8);
  BigintCases cases;
  hard.AddArithmetic(100'000, 1, cases);
  bigint::Calculator cancelled(reference::RowsOf(cases), true);
  TaskId id = 0;
  rig.Hold();
  std::future<Outcome> outcome = rig.Submit(cancelled.NextJobs(), &id);
  rig.WaitUntilHeld();
  rig.engine().Cancel(id);
  rig.Release();
  EXPECT_TRUE(absl::IsCancelled(outcome.get().status));
  EXPECT_EQ(rig.engine().stats().device_bytes_in_use, 0U);

  bigint::Calculator calculator(reference::RowsOf(cases), true);
  rig.Run(calculator.NextJobs());
  ExpectGmpsAnswers(cases, calculator);
  for (const StepReport& step : rig.steps())
    EXPECT_LE(std::max(step.uploaded_bytes, step.downloaded_bytes), kKiB);
}

// All ones put the largest columns through the transform, and carries through every limb.
TEST_P(BigintTest, TakesTheLargestOperands) {
  const uint64_t bits = bigint::MaxOperandBits(on_gpu() ? DeviceKind::kCuda : DeviceKind::kCpu);
  const mpz_class power = mpz_class(1) << bits;
  const mpz_class ones = power - 1;
  const mpz_class root = mpz_class(1) << bits / 2;
  Expect({Operation::kMultiply, ones, -ones}, {RowStatus::kOk, -(((power - 2) << bits) + 1)});
  Expect({Operation::kAdd, ones, 1}, {RowStatus::kOk, power});
  Expect({Operation::kSubtract, 1, power / 2}, {RowStatus::kOk, 1 - power / 2});
  Expect({Operation::kDivMod, ones - 1, root + 1}, {RowStatus::kOk, root - 2, root});
  Expect({Operation::kDivMod, -ones, 7, 0, true},
         BigintCase{Operation::kDivMod, -ones, 7, 0, true}.Answer());
}

// GMP would take minutes, so the answers are checked modulo a prime.
TEST_P(BigintTest, TakesTheLargestRandomOperands) {
  const uint64_t bits = bigint::MaxOperandBits(on_gpu() ? DeviceKind::kCuda : DeviceKind::kCpu);
  gmp_randclass random(gmp_randinit_default);
  const mpz_class a = random.get_z_bits(bits);
  const BigintCases cases = {{Operation::kMultiply, a, random.get_z_bits(bits)},
                             {Operation::kDivMod, a, random.get_z_bits(bits / 3)}};
  bigint::Calculator calculator(reference::RowsOf(cases), true);
  RunToEnd(calculator);
  const mpz_class p = (mpz_class(1) << 64) - 59;
  const reference::BigintAnswer division = reference::FromAnswer(calculator.answer(1));
  EXPECT_TRUE(reference::FromInteger(calculator.answer(0).result) % p ==
              a % p * (cases[0].b % p) % p);
  EXPECT_TRUE((division.result % p * (cases[1].b % p) + division.remainder) % p == a % p);
  EXPECT_TRUE(division.remainder >= 0 && division.remainder < cases[1].b);
}

TEST_P(BigintTest, PassesTheReferenceVectors) {
  REQUIRE_REFERENCE_DATA();
  const std::vector<std::string> names = {"add",    "sub",    "mul",    "divmod",
                                          "modmul", "modexp", "modinv", "gcd"};
  BigintCases cases;
  std::vector<reference::BigintAnswer> expected;
  for (const char* file : {"bigint/boringssl.jsonl", "bigint/reports.jsonl"}) {
    for (const std::string& line : ReferenceLines(file)) {
      const auto test = nlohmann::json::parse(line);
      const auto number = [&](const nlohmann::json& value) {
        return mpz_class(value.is_null() ? "0" : value.get<std::string>(), 16);
      };
      const auto op = static_cast<Operation>(
          std::ranges::find(names, test["op"].get<std::string>()) - names.begin());
      cases.push_back({op, number(test["a"]), number(test["b"]), number(test["m"])});
      const nlohmann::json& answer = test["expect"];
      expected.push_back(
          answer.is_null() ? reference::BigintAnswer{RowStatus::kNoInverse}
          : answer.is_array()
              ? reference::BigintAnswer{RowStatus::kOk, number(answer[0]), number(answer[1])}
              : reference::BigintAnswer{RowStatus::kOk, number(answer)});
    }
  }
  EXPECT_EQ(cases.size(), 2593U);
  for (const bool fast_fp64 : {false, true}) {
    bigint::Calculator calculator(reference::RowsOf(cases), fast_fp64);
    RunToEnd(calculator);
    for (uint32_t row = 0; row < cases.size(); ++row)
      EXPECT_TRUE(reference::FromAnswer(calculator.answer(row)) == expected[row]) << row;
  }
}

}  // namespace
}  // namespace warpcalc::testing
