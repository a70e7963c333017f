#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <random>

#include "gpu/device/cpu_device.h"
#include "gpu/scan/job.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

using scan::ItemType;
using scan::Operator;
using scan::Settings;

template <class T>
struct Scanned {
  std::vector<T> results;
  std::optional<uint64_t> overflow;
};

// Feeds the items in stretches of `stretch`, from and to an odd address.
template <class T, class Runner>
Scanned<T> ScanWith(Runner run, const Settings& settings, const std::vector<T>& items,
                    size_t stretch) {
  std::vector<std::byte> input(items.size() * sizeof(T) + 1);
  std::vector<std::byte> output(input.size());
  std::ranges::copy(std::as_bytes(std::span(items)), input.begin() + 1);
  scan::Scanner scanner(settings);
  Scanned<T> scanned{std::vector<T>(items.size())};
  for (size_t at = 0; at <= items.size() && !scanned.overflow; at += stretch) {
    const size_t bytes = std::min(stretch, items.size() - at) * sizeof(T);
    scanner.Begin(std::span(input).subspan(1 + at * sizeof(T), bytes),
                  std::span(output).subspan(1 + at * sizeof(T), bytes));
    run(Jobs{&scanner});
    scanned.overflow = scanner.End();
  }
  std::copy(output.begin() + 1, output.end(),
            std::as_writable_bytes(std::span(scanned.results)).begin());
  return scanned;
}

template <class T>
std::vector<T> PlainLoop(const Settings& settings, const std::vector<T>& items) {
  using Limits = std::numeric_limits<T>;
  const T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T bottom = Limits::has_infinity ? -top : Limits::lowest();
  T total = settings.op == Operator::kSum ? 0 : settings.op == Operator::kMin ? top : bottom;
  std::vector<T> results;
  for (const T item : items) {
    const T before = total;
    total = settings.op == Operator::kSum   ? total + item
            : settings.op == Operator::kMin ? std::min(total, item)
                                            : std::max(total, item);
    results.push_back(settings.exclusive ? before : total);
  }
  return results;
}

template <class T>
bool SameBits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

class ScanTest : public DeviceTest {
 protected:
  template <class T>
  Scanned<T> Scan(const Settings& settings, const std::vector<T>& items,
                  size_t stretch = size_t{1} << 40) {
    return ScanWith([&](const Jobs& jobs) { Run(jobs); }, settings, items, stretch);
  }

  // Small whole numbers, so that float sums are exact too. They drift, so extremes keep changing.
  template <class T>
  void ExpectPlainLoop(ItemType type, size_t length) {
    for (const Operator op : {Operator::kSum, Operator::kMin, Operator::kMax}) {
      std::minstd_rand random(length);
      std::vector<T> items(length);
      for (size_t i = 0; i < length; ++i) {
        const size_t drift = op == Operator::kSum ? 0 : op == Operator::kMax ? i : length - i;
        items[i] = static_cast<T>(drift + random() % 16) - (std::is_signed_v<T> ? 7 : 0);
      }
      for (const bool exclusive : {false, true}) {
        const Settings settings{op, type, exclusive};
        const Scanned<T> scanned = Scan(settings, items);
        ASSERT_TRUE(!scanned.overflow && scanned.results == PlainLoop(settings, items))
            << "op " << int(op) << ", type " << int(type) << ", exclusive " << exclusive
            << ", length " << length;
      }
    }
  }

  template <class T>
  void ExpectOverflow(ItemType type, T big, T last_straw) {
    for (const size_t index : {1, 63, 64, 4095, 4096, 8191, 8192, 50'001}) {
      for (const size_t stretch : {size_t{1} << 40, index, index + 1}) {
        std::vector<T> items(index + 1);
        items[0] = big;
        items[index] = last_straw;
        EXPECT_EQ(Scan<T>({.type = type}, items, stretch).overflow, index);
        EXPECT_EQ(Scan<T>({.type = type, .exclusive = true}, items, stretch).overflow,
                  std::nullopt);
        items.resize(index + 9, big);
        EXPECT_EQ(Scan<T>({.type = type}, items, stretch).overflow, index);
        EXPECT_EQ(Scan<T>({.type = type, .exclusive = true}, items, stretch).overflow, index + 1);
        const Scanned<T> wrapped = Scan<T>({.type = type, .wrap = true}, items, stretch);
        EXPECT_EQ(wrapped.overflow, std::nullopt);
        EXPECT_EQ(wrapped.results[index],
                  static_cast<T>(static_cast<uint64_t>(big) + static_cast<uint64_t>(last_straw)));
      }
    }
  }

  template <class T>
  void ExpectCase(const nlohmann::json& test, const Settings& settings) {
    const auto read = [](const nlohmann::json& list) {
      std::vector<T> items;
      for (const auto& x : list)
        items.push_back(
            static_cast<T>(x.is_string() ? std::stod(x.get<std::string>()) : x.get<double>()));
      return items;
    };
    if (test.contains("first_overflow_index")) {
      EXPECT_EQ(Scan(settings, read(test["input"])).overflow,
                test["first_overflow_index"].get<uint64_t>());
    } else {
      EXPECT_TRUE(SameBits(Scan(settings, read(test["input"])).results, read(test["expected"])))
          << test;
    }
  }
};
INSTANTIATE_ON_DEVICES(ScanTest, "cpu", "cuda");

TEST_P(ScanTest, MatchesAPlainLoopAroundEveryRunGroupAndTile) {
  std::vector<size_t> lengths = {0, 1, 2, 3, 5, 97, 10'007, 1'300'021};
  for (const size_t edge : {32, 64, 1024, 2048, 4096, 8192, 16384})
    lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
  for (const size_t length : lengths) {
    for (const ItemType type : {ItemType::kI32, ItemType::kI64, ItemType::kU32, ItemType::kU64,
                                ItemType::kF32, ItemType::kF64}) {
      scan::VisitItemType(type, [&]<class T>(T) { ExpectPlainLoop<T>(type, length); });
    }
  }
}

TEST_P(ScanTest, FloatSumsAreTheSameBitsHoweverTheyAreCutAndOnTheCpu) {
  std::mt19937_64 random(1);
  std::vector<double> items(700'001);
  for (double& item : items)
    item = std::normal_distribution()(random) * std::exp2(static_cast<double>(random() % 40));
  const Settings settings{.type = ItemType::kF64};
  Rig cpu(std::make_unique<CpuDevice>());
  const std::vector<double> expected =
      ScanWith([&](const Jobs& jobs) { cpu.Run(jobs); }, settings, items, items.size()).results;
  for (const size_t stretch : {3001, 4096, 4097, 100'003, 800'000}) {
    EXPECT_TRUE(SameBits(Scan(settings, items, stretch).results, expected)) << stretch;
  }
  long double sum = 0;
  long double size = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    size += std::fabs(items[i]);
    ASSERT_LE(std::fabs(expected[i] - (sum += items[i])), 1e-15 * size) << i;
  }
}

TEST_P(ScanTest, SinglePrecisionSumsRoundOnlyOnce) {
  const std::vector<float> results =
      Scan({.type = ItemType::kF32}, std::vector(size_t{1} << 24, 0.1F)).results;
  for (size_t i = 0; i < results.size(); ++i)
    ASSERT_EQ(results[i], static_cast<float>(double{0.1F} * static_cast<double>(i + 1))) << i;
}

TEST_P(ScanTest, NanPropagatesAndZerosKeepTheirSign) {
  for (const Operator op : {Operator::kSum, Operator::kMin, Operator::kMax}) {
    std::vector<float> items(30'000, -0.0F);
    items[9000] = NAN;
    std::vector<float> expected = items;
    std::fill(expected.begin() + 9000, expected.end(), NAN);
    EXPECT_TRUE(SameBits(Scan({op, ItemType::kF32}, items).results, expected)) << int(op);
  }
}

TEST_P(ScanTest, MinusZeroIsBelowZero) {
  const std::vector<float> zeros = {-0.0F, 0.0F, -0.0F};
  EXPECT_TRUE(SameBits(Scan({Operator::kMax, ItemType::kF32}, zeros).results, {-0.0F, 0.0F, 0.0F}));
  EXPECT_TRUE(SameBits(Scan({Operator::kMin, ItemType::kF64}, std::vector{0.0, -0.0, 0.0}).results,
                       {0.0, -0.0, -0.0}));
}

TEST_P(ScanTest, NamesTheFirstResultThatOverflows) {
  ExpectOverflow<int32_t>(ItemType::kI32, INT32_MAX, 1);
  ExpectOverflow<int64_t>(ItemType::kI64, INT64_MIN, -1);
  ExpectOverflow<uint32_t>(ItemType::kU32, UINT32_MAX, 1);
  ExpectOverflow<uint64_t>(ItemType::kU64, UINT64_MAX, 2);
}

TEST_P(ScanTest, APartialSumThatWrapsIsNoOverflowIfEveryResultFits) {
  std::vector<int32_t> items(20'000);
  items[0] = INT32_MIN;
  items[10'000] = items[10'001] = INT32_MAX;
  const Scanned<int32_t> scanned = Scan({.type = ItemType::kI32}, items);
  EXPECT_EQ(scanned.overflow, std::nullopt);
  EXPECT_EQ(scanned.results.back(), INT32_MAX - 1);
}

TEST_P(ScanTest, PassesTheFlatForwardReferenceCases) {
  REQUIRE_REFERENCE_DATA();
  const std::map<std::string, Operator> ops = {
      {"sum", Operator::kSum}, {"min", Operator::kMin}, {"max", Operator::kMax}};
  const std::map<std::string, ItemType> types = {{"any", ItemType::kI64},
                                                 {"i32", ItemType::kI32},
                                                 {"u32", ItemType::kU32},
                                                 {"f32", ItemType::kF32}};
  int checked = 0;
  for (const std::string& line : ReferenceLines("scan/cases.jsonl")) {
    const auto test = nlohmann::json::parse(line);
    if (!ops.contains(test["op"]) || test.contains("axis") || test.contains("reverse")) continue;
    const Settings settings{ops.at(test["op"]), types.at(test["dtype"]),
                            test.value("exclusive", false)};
    scan::VisitItemType(settings.type, [&]<class T>(T) { ExpectCase<T>(test, settings); });
    ++checked;
  }
  EXPECT_EQ(checked, 6);
}

}  // namespace
}  // namespace warpcalc::testing
