// Sums and `linear` beside exact arithmetic, and beside a plain loop in the results' own type.
#include <gmpxx.h>

#include <cmath>
#include <random>

#include "tests/workloads/scan/scan_cases.h"

namespace warpcalc::testing {
namespace {

const std::array<Settings, 3> kSums = {
    {{.type = kF64}, {.type = kF32}, {.type = kF32, .widen = true}}};

// Places that lie just before the end of a run, a group or a tile for some operator and type.
constexpr std::array<size_t, 9> kBeforeEdges = {15, 31, 63, 511, 1023, 2047, 4095, 8191, 16'383};

long double RoundTo(ItemType type, long double x) {
  return type == kF32 ? static_cast<float>(x) : static_cast<double>(x);
}

Numbers Join(std::initializer_list<Numbers> parts) {
  Numbers all;
  for (const Numbers& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

double CoefficientAt(const ScanCase& test, size_t i) {
  const Numbers& all = test.coefficients;
  return all.empty() ? 1 : static_cast<double>(all[i % all.size()]);
}

Numbers LoopInType(const ScanCase& test) {
  Numbers results;
  double x = 0;
  for (const long double item : test.items) {
    const volatile double product = CoefficientAt(test, results.size()) * x;  // never fused
    x = static_cast<double>(
        RoundTo(test.settings.result_type(), product + static_cast<double>(item)));
    results.push_back(x);
  }
  return results;
}

// How far each result is from the true one.
std::vector<double> Errors(const ScanCase& test, const Numbers& results) {
  constexpr int kBits = 2200;  // more than the whole range of doubles
  std::vector<double> errors;
  mpf_class x(0, kBits);
  for (size_t i = 0; i < results.size(); ++i) {
    x = x * CoefficientAt(test, i) + static_cast<double>(test.items[i]);
    const auto result = static_cast<double>(results[i]);
    errors.push_back(std::isfinite(result) ? std::fabs(mpf_class(x - result, kBits).get_d())
                                           : INFINITY);
  }
  return errors;
}

class ScanAccuracyTest : public ScanTest {
 protected:
  // Also checks that the bits are the same in stretches, and on the CPU.
  Numbers Results(const ScanCase& test) {
    const Numbers whole = Scan(test).results;
    EXPECT_TRUE(AreSame(Scan(test, 1 + test.items.size() / 3).results, whole)) << Describe(test);
    EXPECT_TRUE(!on_gpu() || AreSame(ScanOnCpu(test).results, whole)) << Describe(test);
    return whole;
  }

  void ExpectTheLoopsResults(const ScanCase& test) {
    EXPECT_TRUE(Results(test) == LoopInType(test)) << Describe(test);
  }

  void ExpectCorrectlyRounded(const ScanCase& test) {
    const Numbers results = Results(test);
    const std::vector<double> errors = Errors(test, results);
    const int digits = test.settings.result_type() == kF32 ? 24 : 53;
    for (size_t i = 0; i < results.size(); ++i) {
      ASSERT_LE(errors[i], std::ldexp(1.001, std::ilogb(results[i]) - digits))
          << i << " of " << Describe(test);
    }
  }

  // A number of the type, from 2^least up to 2^(most + 1).
  long double Positive(ItemType type, int least, int most) {
    return RoundTo(type, std::ldexp(std::uniform_real_distribution(1.0, 1.99)(random),
                                    std::uniform_int_distribution(least, most)(random)));
  }
  long double Signed(ItemType type, int least, int most) {
    return Positive(type, least, most) * (random() % 2 == 0 ? 1 : -1);
  }

  std::mt19937_64 random{1};
};
INSTANTIATE_ON_DEVICES(ScanAccuracyTest, "cpu", "cuda");

TEST_P(ScanAccuracyTest, ASmallItemSurvivesACancellation) {
  for (const Settings& settings : kSums) {
    const long double big = RoundTo(settings.type, 1e16);
    for (const size_t zeros : kBeforeEdges) {
      const Numbers items = Join({{big}, Numbers(zeros, 0), {-big, 1}, Numbers(zeros + 99, 0)});
      EXPECT_EQ(Results({settings, items}).back(), 1) << zeros;
    }
  }
  // A loop loses this one.
  const Numbers items = Join({{1e16, 1}, Numbers(9000, 0), {-1e16}});
  EXPECT_EQ(Results({{.type = kF64}, items}).back(), 1);
}

TEST_P(ScanAccuracyTest, OnlyAResultOverflowsAndNeverAStretchOfItems) {
  for (const size_t zeros : kBeforeEdges) {
    const Numbers items = Join({{-1e308}, Numbers(zeros, 0), {1e308, 1e308}, Numbers(9000, 0)});
    EXPECT_EQ(Results({{.type = kF64}, items}).back(), 1e308) << zeros;
    ExpectTheLoopsResults({{Operator::kLinear, kF64}, items, {1}});
    ExpectTheLoopsResults(
        {{.type = kF64}, Join({{1e308}, Numbers(zeros, 0), {1e308, -1e308}, items})});
  }
}

// Each item is a leap to zero, a leap from there to anywhere, a small exact step, or nothing.
TEST_P(ScanAccuracyTest, SumsAreExactWhereverALoopIs) {
  for (const Settings& settings : kSums) {
    for (const int range : {40, 120, settings.type == kF32 ? 125 : 1021}) {
      for (const uint64_t rest : {1, 10, 300}) {
        ScanCase test{settings};
        for (long double sum = 0; test.items.size() < 20'000; sum += test.items.back()) {
          test.items.push_back(random() % rest != 0 ? 0
                               : sum == 0           ? Signed(settings.type, -range, range)
                               : random() % 4 != 0  ? -sum
                                                    : RoundTo(settings.type, sum * 0.7) - sum);
        }
        ExpectTheLoopsResults(test);
      }
    }
  }
  EXPECT_GT(tiles_redone(), 0U);
}

TEST_P(ScanAccuracyTest, OrdinarySumsAreCorrectlyRoundedWithoutAWalk) {
  for (const Settings& settings : kSums) {
    ScanCase test{settings, Numbers(50'000)};
    for (long double& item : test.items) item = Signed(settings.type, -20, 0);
    ExpectCorrectlyRounded(test);
    for (long double& item : test.items) item = Positive(settings.type, -100, 0);
    ExpectCorrectlyRounded(test);
    ExpectCorrectlyRounded({settings, Numbers(50'000, RoundTo(settings.type, 0.1))});
  }
  EXPECT_EQ(tiles_redone(), 0U);
}

// Huge items cancel later, among small ones.
TEST_P(ScanAccuracyTest, IllConditionedSumsErrNoMoreThanALoop) {
  for (const Settings& settings : kSums) {
    for (const int range : {30, 60, 110}) {
      ScanCase test{settings, Numbers(20'000)};
      for (long double& item : test.items) item = Signed(settings.type, -3, 0);
      for (size_t i = 0; i + 300 < test.items.size(); i += 301) {
        test.items[i] = Signed(settings.type, 0, range);
        test.items[i + 1 + random() % 300] = -test.items[i];
      }
      const std::vector<double> ours = Errors(test, Results(test));
      const std::vector<double> loops = Errors(test, LoopInType(test));
      double worst = 0;
      for (size_t i = 0; i < ours.size(); ++i)
        ASSERT_LE(ours[i], worst = std::max(worst, loops[i])) << i << " of " << Describe(test);
    }
  }
}

TEST_P(ScanAccuracyTest, SumsOfNonNegativeItemsNeverStepBackAndZerosChangeNothing) {
  const auto check = [&](const ScanCase& test) {
    const Numbers results = Results(test);
    for (size_t i = 1; i < results.size(); ++i) {
      ASSERT_TRUE(test.items[i] == 0 ? results[i] == results[i - 1] : results[i] >= results[i - 1])
          << i << " of " << Describe(test);
    }
  };
  for (const Settings& settings : kSums) {
    check({settings, Join({Numbers(36, RoundTo(settings.type, 0.1)), Numbers(9000, 0)})});

    // The sum starts just short of halfway between two results, and creeps past that point by
    // items so small that their order decides when.
    const bool narrow = settings.result_type() == kF32;
    const long double half = narrow ? 0x1p-24 : 0x1p-53;
    const int tiny = narrow ? -53 : -107;
    for (const size_t zeros : kBeforeEdges) {
      ScanCase test{settings, {1, half - half * 0x1p-24, half * 0x1p-24 - std::ldexp(1, tiny + 7)}};
      if (!narrow) {
        test.items[2] = half * 0x1p-24 - half * 0x1p-48;
        test.items.push_back(half * 0x1p-48 - std::ldexp(1, tiny + 5));
      }
      test.items.resize(zeros);
      for (int i = 0; i < 600; ++i)
        test.items.push_back(random() % 2 == 0 ? 0 : Positive(settings.type, tiny - 1, tiny));
      check(test);
    }
  }
  EXPECT_GT(tiles_redone(), 0U);
}

TEST_P(ScanAccuracyTest, AnInterestOnlyLoanKeepsItsBalance) {
  for (const auto& [a, b] :
       {std::pair(1.25, -250.0), {1.05, -50}, {-3, 4000}, {1e10, 1e3 - 1e13}}) {
    for (const size_t count : {200, 9000}) {
      const ScanCase test{{.op = Operator::kLinear, .type = kF64, .initial = Initial(1000.0)},
                          Numbers(count, b),
                          {a}};
      EXPECT_TRUE(Results(test) == Numbers(count, 1000)) << a;
    }
  }
  const ScanCase rows{
      {.op = Operator::kLinear, .type = kF32, .row_length = 360, .initial = Initial(1000.0F)},
      Numbers(9000, -250),
      {1.25}};
  EXPECT_TRUE(Results(rows) == Numbers(9000, 1000));
}

// Each item takes the result to a new whole number. An error made while the coefficients are small
// would blow up once they are large.
TEST_P(ScanAccuracyTest, LinearIsExactWhereverALoopIs) {
  for (const size_t calm : {0, 100, 5000}) {
    ScanCase test{{Operator::kLinear, kF64}};
    for (long double x = 0; test.items.size() < 7000;) {
      const long double a = static_cast<long double>(random() % 64 + 1) / 64;
      test.coefficients.push_back(test.items.size() < calm ? a : 1 + a);
      const auto next = static_cast<long double>(random() % 1000);
      test.items.push_back(next - test.coefficients.back() * std::exchange(x, next));
    }
    ExpectTheLoopsResults(test);
  }
}

TEST_P(ScanAccuracyTest, LinearFollowsALoopThroughExtremeCoefficients) {
  const Settings settings{Operator::kLinear, kF64};
  ExpectTheLoopsResults(
      {settings, Numbers(5000, 1), Join({Numbers(70, 1), Numbers(4930, INFINITY)})});
  // The coefficients' product leaves a double's range, though no result does.
  ExpectTheLoopsResults({settings, Join({{0x1p1000}, Numbers(200, 0)}),
                         Join({{1}, Numbers(100, 0x1p-20), Numbers(100, 0x1p20)})});
}

TEST_P(ScanAccuracyTest, OrdinaryRecurrencesAreCorrectlyRoundedWithoutAWalk) {
  for (const ItemType type : {kF32, kF64}) {
    ScanCase test{{Operator::kLinear, type}, Numbers(20'000)};
    for (long double& item : test.items) item = Signed(type, -3, 0);
    for (const double a : {0.0, 0.3, -0.9, 0.99999, 1.0, 1.001}) {
      test.coefficients = {a};
      ExpectCorrectlyRounded(test);
    }
    test.coefficients.resize(test.items.size());
    for (long double& a : test.coefficients) a = std::normal_distribution(1.0, 0.01)(random);
    ExpectCorrectlyRounded(test);
  }
  EXPECT_EQ(tiles_redone(), 0U);
}

TEST_P(ScanAccuracyTest, AWalkLeavesTheBitsOfOtherSegmentsAlone) {
  ScanCase test{{.type = kF64}, Numbers(20'000), {}, {5000}};
  for (long double& item : test.items) item = Signed(kF64, -60, 60);
  const Numbers before = Results(test);
  test.items[31] = -1e308;
  test.items[32] = test.items[33] = 1e308;
  const Numbers after = Results(test);
  EXPECT_EQ(after[4999], 1e308);
  EXPECT_TRUE(std::equal(before.begin() + 5000, before.end(), after.begin() + 5000));
}

}  // namespace
}  // namespace warpcalc::testing
