#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "gpu/scan/job.h"
#include "tests/workloads/scan/scan_cases.h"

namespace warpcalc::testing {
namespace {

constexpr long double kInfinity = INFINITY;

std::vector<Settings> EveryOperatorAndType() {
  std::vector<Settings> all;
  for (int op = 0; op <= static_cast<int>(Operator::kLinear); ++op) {
    for (const ItemType type : {kI32, kI64, kU32, kU64, kF32, kF64}) {
      if (Suits(static_cast<Operator>(op), type)) all.push_back({static_cast<Operator>(op), type});
    }
  }
  return all;
}

// Random settings and segments, with items whose results stay in range and keep changing.
class CaseMaker {
 public:
  explicit CaseMaker(uint64_t seed) : random_(seed) {}

  ScanCase Make(Settings s, size_t length) {
    s.exclusive = OneIn(2);
    s.reverse = OneIn(2);
    s.widen = OneIn(3);
    s.wrap = s.op == Operator::kProduct;
    if (OneIn(3))
      std::ranges::copy(reference::Pack({3}, s.result_type()), s.initial.emplace().begin());
    ScanCase test{s};
    const uint64_t gap = 1 + random_() % (uint64_t{2} << random_() % 16);
    if (OneIn(3)) {
      test.settings.row_length = gap;
    } else if (OneIn(2)) {
      for (uint64_t at = random_() % gap; at < length; at += random_() % (2 * gap + 1))
        test.boundaries.push_back(at);
    }
    for (size_t i = 0; i < length; ++i)
      test.items.push_back(Item(s, s.reverse ? length - i : i, length));
    if (s.op == Operator::kLinear) test.coefficients.resize(OneIn(2) ? 1 : length);
    for (long double& a : test.coefficients)
      a = 1 - static_cast<float>(random_() % 1000) * 0x1p-20F;
    return test;
  }

 private:
  bool OneIn(uint64_t n) { return random_() % n == 0; }

  long double Item(const Settings& s, size_t i, size_t length) {
    const bool is_signed = s.type != kU32 && s.type != kU64;
    const auto whole = static_cast<double>(random_() % 16) - (is_signed ? 7 : 0);
    const double noise = std::normal_distribution()(random_);
    const auto exact = [&](double x) { return s.type == kF32 ? static_cast<float>(x) : x; };
    if (s.op == Operator::kMin || s.op == Operator::kMax)
      return static_cast<double>(s.op == Operator::kMax ? i : length - i) + whole;
    if (s.op == Operator::kProduct)
      return IsFloat(s.type) ? exact(1 + noise / 1000) : 2 * whole + 1;
    if (IsFloat(s.type)) return exact(10 + 3 * noise);
    if (s.op == Operator::kSum || s.op == Operator::kXor) return whole;
    const uint32_t bit = OneIn(500) ? 1U << random_() % 31 : 0;
    return s.op == Operator::kAnd ? INT32_MAX ^ bit : bit;
  }

  std::mt19937_64 random_;
};

INSTANTIATE_ON_DEVICES(ScanTest, "cpu", "cuda");

TEST_P(ScanTest, MatchesAPlainLoopAroundEveryRunGroupAndTile) {
  std::vector<size_t> lengths = {0, 1, 2, 3, 5, 97, 10'007, 50'021};
  for (const size_t edge : {16, 32, 64, 1024, 2048, 4096, 8192, 16384})
    lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
  CaseMaker maker(1);
  for (const Settings& settings : EveryOperatorAndType()) {
    for (const size_t length : lengths) ExpectPlainLoop(maker.Make(settings, length));
  }
}

TEST_P(ScanTest, MatchesAPlainLoopOverManyTiles) {
  CaseMaker maker(2);
  for (const Settings& settings : EveryOperatorAndType()) {
    const ScanCase test = maker.Make(settings, 400'021);
    const Scanned scanned = Scan(test);
    ExpectNear(test, scanned, reference::PlainScan(test), 1e-12);
    if (on_gpu() && settings.op != Operator::kLogSumExp) {
      ASSERT_TRUE(AreSame(scanned.results, ScanOnCpu(test).results)) << Describe(test);
    }
  }
  EXPECT_EQ(tiles_redone(), 0U) << "ordinary items are safe to regroup";
}

TEST_P(ScanTest, GivesTheSameBitsHoweverItIsCutAndOnTheCpu) {
  CaseMaker maker(3);
  for (const Settings& settings : EveryOperatorAndType()) {
    for (const size_t stretch : {1, 61, 2048, 8191, 8192, 20'001}) {
      const ScanCase test = maker.Make(settings, std::min<size_t>(150 * stretch, 45'000));
      const Scanned whole = Scan(test);
      ASSERT_TRUE(AreSame(Scan(test, stretch).results, whole.results))
          << stretch << ", " << Describe(test);
      const Scanned on_cpu = ScanOnCpu(test);
      if (settings.op == Operator::kLogSumExp) {
        ExpectNear(test, whole, on_cpu, 1e-14);
      } else {
        ASSERT_TRUE(AreSame(whole.results, on_cpu.results)) << Describe(test);
      }
    }
  }
}

TEST_P(ScanTest, SinglePrecisionSumsRoundOnlyOnce) {
  const std::vector<float> items(size_t{1} << 22, 0.1F);
  std::vector<float> results(items.size());
  scan::Scanner scanner({.type = kF32});
  for (uint64_t done = 0; done < uint64_t{1} << 28; done += items.size()) {
    scanner.Begin({.items = std::as_bytes(std::span(items)),
                   .results = std::as_writable_bytes(std::span(results))});
    Run({&scanner});
    scanner.End();
    for (size_t i = items.size() - 1; i < items.size(); i -= 1001)
      ASSERT_EQ(results[i], static_cast<float>(double{0.1F} * static_cast<double>(done + i + 1)));
  }
}

TEST_P(ScanTest, NanAndInfinityFillTheirOwnSegmentAndNoOther) {
  for (const Settings& settings : EveryOperatorAndType()) {
    for (const long double poison : {kInfinity, -kInfinity, std::nanl("")}) {
      if (!IsFloat(settings.type)) continue;
      ScanCase test{settings, Numbers(40'000, 1), {}, {70, 71, 8192, 30'000}};
      if (settings.op == Operator::kLinear) test.coefficients = {0.5};
      test.items[69] = test.items[9000] = poison;
      ExpectPlainLoop(test);
    }
  }
}

TEST_P(ScanTest, ZerosKeepTheirSign) {
  EXPECT_TRUE(AreSame(Scan({{Operator::kMax, kF32}, {-0.0, 0.0, -0.0}}).results, {-0.0, 0.0, 0.0}));
  EXPECT_TRUE(AreSame(Scan({{Operator::kMin, kF64}, {0.0, -0.0, 0.0}}).results, {0.0, -0.0, -0.0}));
  const Numbers zeros(30'000, -0.0);
  EXPECT_TRUE(AreSame(Scan({{Operator::kSum, kF32}, zeros}).results, zeros));
  EXPECT_TRUE(AreSame(Scan({{Operator::kSum, kF64, true}, {1}}).results, {0.0}));
}

// Each of these has stretches whose own products are far outside a double's range.
TEST_P(ScanTest, ProductsOverflowOnlyWhereAResultDoes) {
  ScanCase zero{{Operator::kProduct, kF64}, Numbers(20'000, 1e100)};
  zero.items[0] = 0;
  EXPECT_TRUE(AreSame(Scan(zero).results, Numbers(20'000, 0)));
  EXPECT_TRUE(AreSame(Scan({{Operator::kLinear, kF64}, Numbers(20'000, 0), {1e100}}).results,
                      Numbers(20'000, 0)));

  ScanCase dip{{Operator::kProduct, kF64}, Numbers(20'000, 0.5)};
  std::fill(dip.items.begin() + 10'000, dip.items.end(), 2);
  const Numbers results = Scan(dip).results;
  for (int i = 0; i < 20'000; ++i)
    ASSERT_EQ(results[i], std::ldexp(1.0, std::abs(i - 9999) - 10'000)) << i;
}

TEST_P(ScanTest, NamesTheFirstResultThatOverflows) {
  struct Straw {
    Settings settings;
    long double big, last;
  };
  for (const auto& [settings, big, last] : {Straw{{Operator::kSum, kI32}, INT32_MAX, 1},
                                            {{Operator::kSum, kI64}, INT64_MIN, -1},
                                            {{Operator::kSum, kU32}, UINT32_MAX, 1},
                                            {{Operator::kSum, kU64}, UINT64_MAX, 2},
                                            {{Operator::kProduct, kI32}, INT32_MIN, -1},
                                            {{Operator::kProduct, kI64}, 0x1p32, 0x1p31},
                                            {{Operator::kProduct, kU32}, 0x1p16, 0x1p16},
                                            {{Operator::kProduct, kU64}, 0x1p63, 3}}) {
    for (const size_t index : {1, 63, 64, 4095, 4096, 8191, 8192, 20'001}) {
      ScanCase test{settings, Numbers(index + 9, settings.op == Operator::kSum ? 0 : 1)};
      test.items[0] = big;
      test.items[index] = last;
      EXPECT_EQ(Scan(test).overflow, index);
      for (int choice = 0; choice < 16; ++choice) {
        test.settings.exclusive = (choice & 1) != 0;
        test.settings.wrap = choice / 4 == 1;
        test.settings.widen = choice / 4 == 2;
        test.boundaries.assign(choice / 4 == 3 ? 1 : 0, index + 1);
        ExpectPlainLoop(test, index + choice / 2 % 2);
      }
    }
  }
}

TEST_P(ScanTest, APartialSumThatWrapsIsNoOverflowIfEveryResultFits) {
  ScanCase test{{.type = kI32}, Numbers(20'000)};
  test.items[0] = INT32_MIN;
  test.items[10'000] = test.items[10'001] = INT32_MAX;
  const Scanned scanned = Scan(test);
  EXPECT_EQ(scanned.overflow, std::nullopt);
  EXPECT_EQ(scanned.results.back(), INT32_MAX - 1);
}

TEST_P(ScanTest, CountsRowsAndOverflowsPastTwoToThe32) {
  constexpr uint64_t kStart = (uint64_t{1} << 32) - 8192;
  scan::Scanner scanner({.type = kU32, .row_length = kStart + 9000});
  scanner.Resume({.position = kStart});
  const std::vector<uint32_t> items(20'000, 400'000);
  std::vector<uint32_t> results(items.size());
  scanner.Begin({.items = std::as_bytes(std::span(items)),
                 .results = std::as_writable_bytes(std::span(results))});
  Run({&scanner});
  EXPECT_EQ(scanner.End(), kStart + 9000 + UINT32_MAX / 400'000);
  EXPECT_EQ(results[9000], 400'000U);
}

// Rows end to end, or for axis 0 the columns.
Numbers Flatten(const nlohmann::json& array, int axis, std::vector<uint64_t>& boundaries) {
  const nlohmann::json rows = array[0].is_array() ? array : nlohmann::json::array({array});
  Numbers numbers;
  for (size_t i = 0; i < (axis == 0 ? rows[0] : rows).size(); ++i) {
    boundaries.push_back(numbers.size());
    for (size_t j = 0; j < (axis == 0 ? rows : rows[i]).size(); ++j) {
      const nlohmann::json& x = axis == 0 ? rows[j][i] : rows[i][j];
      numbers.push_back(x.is_string() ? std::stod(x.get<std::string>()) : x.get<double>());
    }
  }
  return numbers;
}

TEST_P(ScanTest, PassesTheReferenceCases) {
  REQUIRE_REFERENCE_DATA();
  const std::map<std::string, Operator> ops = {{"sum", Operator::kSum},
                                               {"min", Operator::kMin},
                                               {"max", Operator::kMax},
                                               {"logsumexp", Operator::kLogSumExp}};
  const std::map<std::string, ItemType> types = {{"i32", kI32}, {"i64", kI64}, {"u32", kU32},
                                                 {"u64", kU64}, {"f32", kF32}, {"f64", kF64}};
  int checked = 0;
  for (const std::string& line : ReferenceLines("scan/cases.jsonl")) {
    const auto row = nlohmann::json::parse(line);
    for (const auto& [name, type] : types) {
      if (row["dtype"] != name && row["dtype"] != "any") continue;
      ScanCase test{
          {ops.at(row["op"]), type, row.value("exclusive", false), row.value("reverse", false)}};
      const Numbers expected = Flatten(row["expected"], row.value("axis", 1), test.boundaries);
      test.boundaries.clear();
      test.items = Flatten(row["input"], row.value("axis", 1), test.boundaries);
      if (row.contains("first_overflow_index")) {
        EXPECT_EQ(Scan(test).overflow, row["first_overflow_index"].get<uint64_t>());
        test.settings.widen = true;
      }
      ExpectNear(test, Scan(test), {expected}, row.value("rtol", 0.0));
      ++checked;
    }
  }
  EXPECT_EQ(checked, 30);
}

}  // namespace
}  // namespace warpcalc::testing
