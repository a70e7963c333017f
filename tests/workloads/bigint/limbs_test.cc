// The card's big-integer code without a card: on a simulated warp, or a thread at a time.
#include <gtest/gtest.h>

#include "gpu/bigint/calculator.h"
#include "gpu/bigint/huge/field.h"
#include "gpu/bigint/tree/product_tree.h"
#include "tests/workloads/bigint/simulated_card.h"

namespace warpcalc::testing {
namespace {

using bigint::Operation;
using bigint::Routine;

constexpr bigint::Fields kFields = bigint::MakeFields();

// The rows of powers whose operands need no preparing.
class PowerStore final : public bigint::RowStore {
 public:
  explicit PowerStore(const BigintCases& cases)
      : cases_(cases),
        results_(cases.size(),
                 std::vector<std::byte>(reference::ViewOf(cases[0].m).magnitude().size())) {}

  bigint::Arguments ArgumentsOf(uint32_t row) const override {
    const reference::BigintCase& power = cases_[row];
    return {{reference::ViewOf(power.a), reference::ViewOf(power.m), reference::ViewOf(power.b)}};
  }
  std::array<std::span<std::byte>, 2> ResultsOf(uint32_t row) override { return {results_[row]}; }
  mpz_class Result(uint32_t row) const { return reference::FromInteger({false, results_[row]}); }

 private:
  const BigintCases& cases_;
  std::vector<std::vector<std::byte>> results_;
};

TEST(SimulatedWarp, ComputesNarrowRowsPausingAnywhere) {
  HardBigints hard(1);
  for (const uint32_t rounds_per_step : {1, 7, 100'000}) {
    BigintCases cases;
    for (const int bits : {1, 2, 32, 33, 64, 65, 102, 103, 129, 193, 257, 321, 385, 512})
      hard.AddCases(bits, 70, 11, cases);
    for (const int exponent_bits : {32, 33, 128, 129, 512, 513, 1024})
      hard.AddCases(64, exponent_bits, 3, cases);
    Simulate(cases, rounds_per_step, rounds_per_step != 7);
  }
}

TEST(SimulatedWarp, CarriesBetweenLanes) {
  HardBigints hard(2);
  for (const bool fast_fp64 : {false, true}) {
    BigintCases cases;
    for (const int bits : {513, 768, 769, 1024, 1038, 1039, 2048}) hard.AddCases(bits, 9, 5, cases);
    for (const int bits : {2049, fast_fp64 ? 16384 : 8192}) hard.AddCases(bits, 2, 1, cases);
    Simulate(cases, 9, fast_fp64);
  }
}

// Limbs of 2^51 and 2^51 - 1 are the ends of the signed range, where a doubled product is largest.
TEST(SimulatedWarp, SquaresTheLargestSignedLimbs) { Simulate(PowersOfExtremeLimbs(), 5); }

TEST(SimulatedWarp, LooksUpPowersOfASharedBase) {
  HardBigints hard(6);
  for (const bool fast_fp64 : {false, true}) {
    for (const int bits : {1, 64, 190, 310, 1100}) {
      const BigintCases cases = hard.PowersOfOneBase(bits, 21, 24);
      const bigint::Arguments first{{reference::ViewOf(cases[0].a), reference::ViewOf(cases[0].m)}};
      PowerStore store(cases);
      bigint::SharedBase table(store, fast_fp64 ? Routine::kFloatPower : Routine::kPower, first);
      // Counting each row many times over makes a table pay, and only the first few are run.
      for (uint32_t row = 0; row < 50'000; ++row)
        ASSERT_TRUE(table.TryAdd(row % cases.size(), store.ArgumentsOf(row % cases.size())));
      const Jobs jobs = table.Plan({DeviceKind::kCuda, 1, 64 * kKiB});
      ASSERT_EQ(jobs.size(), 4U);
      SimulateOnEngine(jobs, 4 * kMiB, /*most_units_of_last=*/cases.size());
      for (uint32_t row = 0; row < cases.size(); ++row)
        EXPECT_TRUE(store.Result(row) == cases[row].Answer().result) << bits << " bits, " << row;
    }
  }
}

TEST(SimulatedWarp, NeverOverestimatesAQuotientInFloatingPoint) {
  BigintCases cases = NearlyWholeQuotients(64, 5000);
  cases.push_back({Operation::kModExp, 2, 3, mpz_class("13415812454236733439")});
  Simulate(cases, 100);
}

TEST(SimulatedWarp, TellsPrimes) {
  HardBigints hard(3);
  BigintCases cases = StrongPseudoprimes();
  for (const int first : {-3, 8000, 1'000'000'000}) {
    for (int n = first; n < first + 1500; ++n) cases.push_back({Operation::kIsPrime, n});
  }
  for (const int bits : {32, 33, 64, 65, 130}) hard.AddPrimalityTests(bits, 20, cases);
  hard.AddPrimalityTests(513, 1, cases);
  cases.push_back({Operation::kIsPrime, (mpz_class(1) << 521) - 1});
  Simulate(cases, 50);
}

TEST(SimulatedCard, ComputesHugeRowsPausingAnywhere) {
  HardBigints hard(4);
  for (const uint32_t rounds_per_step : {1, 5, 64}) {
    BigintCases cases;
    for (const int bits : {16385, 20480, 32768, 32769, 70'000, 140'000})
      hard.AddArithmetic(bits, 12, cases);
    Simulate(cases, rounds_per_step);
  }
}

TEST(SimulatedCard, CarriesThroughThreeLevelsOfFlags) {
  const mpz_class power = mpz_class(1) << (1 << 21);
  Simulate({{Operation::kAdd, power - 1, 1},
            {Operation::kSubtract, power, 1},
            {Operation::kMultiply, power - 1, power - 1},
            {Operation::kDivMod, power - 1, (mpz_class(1) << (1 << 20)) + 1}},
           64);
}

TEST(SimulatedCard, TakesRootsAndPowersOfAnySize) {
  HardBigints hard(7);
  BigintCases cases;
  for (int bits = 1; bits < 3000; bits += 1 + bits / 9) hard.AddRootsAndPowers(bits, 4, cases);
  for (const int bits : {512, 513, 4096, 4097, 65'536}) hard.AddRootsAndPowers(bits, 4, cases);
  Simulate(cases, 100);
}

TEST(SimulatedCard, ReducesHugeProductsAndPowers) {
  HardBigints hard(8);
  BigintCases cases;
  for (const int bits : {16385, 20480}) hard.AddHugeModular(bits, 21, 4, cases);
  cases.push_back({Operation::kGcd, 0, -hard.Exactly(20'000)});
  cases.push_back({Operation::kModExp, -hard.Exactly(30'000), 3, 1000});
  cases.push_back({Operation::kModExp, 3, hard.Exactly(17'000), 1009});
  Simulate(cases, 7);
}

TEST(SimulatedCard, KeepsAProductBetweenItsLevels) {
  for (const Factors& factors : HardBigints(5).LongProducts()) {
    const auto tree = bigint::ProductTree::Plan(ValuesOf(factors), {DeviceKind::kCuda, kMiB});
    ASSERT_NE(tree, nullptr);
    SimulateOnEngine(tree->NextJobs(), 2 * kMiB);
    ExpectGmpsProduct(factors, *tree);
  }
}

// What makes the largest transform exact, which is too slow to simulate.
TEST(SimulatedCard, FieldsHoldTheLargestProduct) {
  const uint64_t words = bigint::MaxOperandBits(DeviceKind::kCuda) / 32;
  EXPECT_EQ(2 * words, uint64_t{1} << bigint::kMostOrder);
  mpz_class range = 1;
  for (const bigint::Field& field : kFields.at) {
    range *= field.modulus.prime;
    uint32_t root = field.Root(words / 2);
    for (int i = 1; i < bigint::kMostOrder; ++i) root = field.modulus.Multiply(root, root);
    EXPECT_EQ(field.modulus.Multiply(1, root), field.modulus.prime - 1);
  }
  EXPECT_TRUE((mpz_class(words) << 64) < range);
}

}  // namespace
}  // namespace warpcalc::testing
