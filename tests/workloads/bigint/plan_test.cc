// Computations of many launches: the parts of plans, decimal text, and batch gcd.
#include <deque>

#include "gpu/bigint/decimal_jobs.h"
#include "gpu/bigint/huge/newton.h"
#include "gpu/bigint/text.h"
#include "gpu/bigint/tree/batch_gcd.h"
#include "tests/workloads/bigint/plan_suite.h"

namespace warpcalc::testing {
namespace {

using bigint::Number;
using bigint::Plan;

class PlanTest : public PlanSuite {
 protected:
  // Gives `compute` the values as the items of one number, and returns those of its result.
  Factors Map(const Factors& values, uint32_t words, uint32_t result_words,
              const std::function<void(Plan&, const Number&, const Number&)>& compute) {
    const auto count = static_cast<uint32_t>(values.size());
    Plan plan({{count * words}, {count * result_words}}, CrampedOptions());
    compute(plan, Packed(plan.Operand(0), words, count),
            Packed(plan.Result(0), result_words, count));
    std::vector<std::byte> operand(size_t{4} * count * words);
    for (size_t i = 0; i < count; ++i)
      std::ranges::copy(reference::ViewOf(values[i]).magnitude(), &operand[4 * i * words]);
    bigint::PlanJob job(std::move(plan), std::move(operand));
    RunTask({&job});
    Factors results;
    for (size_t i = 0; i < count; ++i) {
      results.push_back(reference::FromInteger(
          {false, job.Result(0).subspan(4 * i * result_words, size_t{4} * result_words)}));
    }
    return results;
  }

  Factors BatchGcd(const Factors& values, const bigint::PlanOptions& options) {
    bigint::BatchGcd batch(ValuesOf(values), options);
    for (Jobs jobs; !(jobs = batch.NextJobs()).empty();) RunTask(jobs);
    Factors divisors;
    for (uint32_t row = 0; row < values.size(); ++row) {
      EXPECT_EQ(batch.answer(row).status == bigint::RowStatus::kOk, values[row] > 0);
      divisors.push_back(reference::FromInteger(batch.answer(row).result));
    }
    return divisors;
  }
};
INSTANTIATE_ON_DEVICES(PlanTest, "cpu", "fake", "cuda");

TEST_P(PlanTest, PutsALongProductTogetherFromSeveralTransforms) {
  HardBigints hard(1);
  for (const auto& [low, high] : {std::pair(128U, 130U), {33, 900}, {129, 129}, {500, 401}}) {
    Factors pairs(5);
    for (mpz_class& pair : pairs) pair = hard.Exactly(static_cast<int>(32 * (low + high)));
    pairs[0] = (mpz_class(1) << 32 * (low + high)) - 1;
    for (const uint32_t words : {low + high + 1, high + 1}) {
      const Factors products = Map(pairs, low + high, words, [&](Plan& plan, auto x, auto out) {
        plan.Multiply(Portion(x, 0, low), Portion(x, low), out);
      });
      const mpz_class cut = mpz_class(1) << 32 * low;
      for (size_t i = 0; i < pairs.size(); ++i)
        EXPECT_TRUE(products[i] ==
                    pairs[i] % cut * (pairs[i] / cut) % (mpz_class(1) << 32 * words));
    }
  }
}

// Divisions and roots rest on these bounds.
TEST_P(PlanTest, NewtonsIterationsFallJustShort) {
  HardBigints hard(2);
  for (const uint32_t words : {1, 2, 3, 40}) {
    for (const uint32_t precision : {3, 4, 5, 9, 33}) {
      Factors fractions(60);
      for (mpz_class& d : fractions) d = hard.Exactly(static_cast<int>(32 * words));
      const mpz_class one = mpz_class(1) << 32 * (words + precision);
      const Factors reciprocals = Map(fractions, words, precision + 1, bigint::Reciprocal);
      for (size_t i = 0; i < fractions.size(); ++i) {
        const mpz_class& x = reciprocals[i];
        EXPECT_TRUE(x * fractions[i] < one && (x + 9) * fractions[i] > one) << fractions[i];
        fractions[i] >>= i % 2;
      }
      const Factors roots = Map(fractions, words, precision + 1, bigint::InverseRoot);
      for (size_t i = 0; i < fractions.size(); ++i) {
        const mpz_class& x = roots[i];
        EXPECT_TRUE(x * x * fractions[i] < one << 32 * precision &&
                    (x + 5) * (x + 5) * fractions[i] > one << 32 * precision)
            << fractions[i];
      }
    }
  }
}

TEST_P(PlanTest, ConvertsDecimalsBothWays) {
  HardBigints hard(3);
  std::deque<mpz_class> values;
  const size_t most = on_gpu() ? 12'000'000 : 40'000;
  for (size_t digits = 1; digits < most; digits = digits < 150 ? digits + 11 : digits * 9 / 4) {
    mpz_class power;
    mpz_ui_pow_ui(power.get_mpz_t(), 10, digits);
    values.insert(values.end(), {power, power - 1, 9 * power + 7,
                                 hard.Exactly(static_cast<int>(digits * 10 / 3))});
  }
  std::deque<std::string> texts;
  bigint::DecimalJobs jobs;
  for (const mpz_class& value : values) {
    jobs.Print(reference::ViewOf(value));
    jobs.Read(texts.emplace_back(value.get_str()));
  }
  RunTask(jobs.jobs());
  for (uint32_t i = 0; i < values.size(); ++i) {
    EXPECT_TRUE(jobs.digits(2 * i) == texts[i]) << texts[i].size() << " digits";
    EXPECT_TRUE(reference::FromInteger({false, jobs.magnitude(2 * i + 1)}) == values[i])
        << texts[i].size() << " digits";
  }
}

// GMP would take minutes, so the value is checked modulo a prime.
TEST_P(PlanTest, ConvertsTheLongestOperand) {
  if (!on_gpu()) GTEST_SKIP() << "only a card takes this many digits";
  std::mt19937 random(1);
  std::string text(323'000'000, '7');
  constexpr uint64_t kPrime = 1'000'000'007;
  uint64_t residue = 7;
  for (char& digit : std::span(text).subspan(1)) {
    digit = static_cast<char>('0' + random() % 10);
    residue = (10 * residue + digit - '0') % kPrime;
  }
  bigint::DecimalJobs reading;
  reading.Read(text);
  Run(reading.jobs());
  const bigint::Integer value(false, reading.magnitude(0));
  EXPECT_TRUE(reference::FromInteger(value) % kPrime == residue);
  bigint::DecimalJobs printing;
  printing.Print(value);
  Run(printing.jobs());
  EXPECT_TRUE(printing.digits(0) == text);
}

TEST_P(PlanTest, BatchGcdDefinesDuplicatesZerosAndOnes) {
  EXPECT_EQ(BatchGcd({15, 77, 0, 1, 221, 221, -7, 3 * 19, 23, 5 * 11 * 29}, Options()),
            (Factors{15, 11, 0, 1, 221, 221, 0, 3, 1, 55}));
  EXPECT_EQ(BatchGcd({35}, Options()), Factors{1});
  EXPECT_EQ(BatchGcd({1, 1, 1}, Options()), (Factors{1, 1, 1}));
  EXPECT_EQ(BatchGcd({}, Options()), Factors{});
}

TEST_P(PlanTest, BatchGcdMatchesGmpForEveryShapeOfTree) {
  HardBigints hard(4);
  for (const uint32_t count : {2, 3, 4, 5, 7, 8, 9, 33, 100}) {
    for (const int bits : {1, 31, 32, 33, 200, on_gpu() ? 16384 : 320}) {
      Factors values(count);
      for (mpz_class& value : values) {
        value = count % 2 == 0 ? hard.Exactly(bits) : hard.UpTo(bits);
        if (value == 0) value = 1;
      }
      const mpz_class product = reference::Product(values);
      const Factors divisors =
          BatchGcd(values, bits % 2 == 0 && bits < 1000 ? CrampedOptions() : Options());
      for (uint32_t row = 0; row < count; ++row) {
        EXPECT_TRUE(divisors[row] == gcd(values[row], product / values[row]))
            << row << " of " << count << " with " << bits << " bits";
      }
    }
  }
}

TEST_P(PlanTest, BatchGcdFindsOnlyThePlantedPrimes) {
  const size_t count = on_gpu() ? 100'000 : is_simulated() ? 300 : 3000;
  Factors primes(2 * count, mpz_class(1) << 63);
  for (size_t i = 1; i < primes.size(); ++i)
    mpz_nextprime(primes[i].get_mpz_t(), primes[i - 1].get_mpz_t());
  primes[0] = primes.back();
  Factors moduli(count);
  for (size_t i = 0; i < count; ++i) moduli[i] = primes[2 * i] * primes[2 * i + 1];
  Factors expected(count, 1);
  expected.front() = expected.back() = primes[0];
  EXPECT_TRUE(BatchGcd(moduli, Options()) == expected);
}

// A plan's offsets have 32 bits.
TEST(Plans, TheLargestFitTheirOffsets) {
  using enum bigint::Routine;
  constexpr uint32_t kBits = bigint::MaxOperandBits(DeviceKind::kCuda);
  constexpr uint32_t kPowerBits = bigint::MaxPowerBits(DeviceKind::kCuda);
  constexpr uint32_t kTextBits = 8 * bigint::MaxDecimalDigits(DeviceKind::kCuda);
  for (const auto& [routine, header] : {std::pair(kHugeDivide, bigint::Header{1, {kBits, 1}}),
                                        {kHugeModMultiply, {1, {kBits, kBits, 1}}},
                                        {kHugeModMultiply, {1, {kBits, kBits, kBits}}},
                                        {kHugeModPower, {0, {kPowerBits, kPowerBits, kPowerBits}}},
                                        {kSquareRoot, {0, {kBits}}},
                                        {kExactPower, {0, {kBits, 1, kBits + 1}}},
                                        {kToDecimal, {0, {kTextBits / 2}}},
                                        {kFromDecimal, {0, {kTextBits}}}}) {
    EXPECT_LE(PlanOf(bigint::HugeClass::For(routine, header)).scratch_words(), UINT32_MAX);
  }
}

}  // namespace
}  // namespace warpcalc::testing
