#include <cmath>
#include <numbers>
#include <random>

#include "gpu/pricing/tree/band.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Option;
using pricing::RowStatus;
using pricing::TreeKind;

// Far from the money, rates of either sign, and volatility from tiny to large.
std::vector<Option> HardBook(size_t rows, uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const auto scale = [&](double low, double high) {
    return std::exp(between(std::log(low), std::log(high)));
  };
  const auto rate = [&] {
    return random() % 8 == 0 ? 0 : random() % 4 == 0 ? between(-0.1, 0) : scale(1e-4, 0.5);
  };
  std::vector<Option> book(rows);
  for (Option& o : book) {
    o = {random() % 4 != 0,
         random() % 2 == 0,
         random() % 4 == 0 ? scale(1, 10'000) : scale(70, 140),
         100,
         rate(),
         rate(),
         scale(0.002, 2),
         scale(1e-3, 20)};
  }
  return book;
}

class Trees : public PricingTest {
 protected:
  std::vector<Quote> Price(const std::vector<Option>& book, int steps,
                           TreeKind kind = TreeKind::kCrr) {
    return PricingTest::Price(book, {.tree = pricing::TreeSettings{kind, steps}});
  }

  Quote PriceOne(const Option& option, int steps, TreeKind kind = TreeKind::kCrr) {
    return Price({option}, steps, kind)[0];
  }

  void ExpectFullTree(const std::vector<Option>& book, int steps) {
    const std::vector<Quote> quotes = Price(book, steps);
    for (size_t row = 0; row < book.size(); ++row) {
      const Option& o = book[row];
      const bool has_tree =
          std::fabs(o.rate - o.dividend_yield) * std::sqrt(o.expiry_years / steps) <= o.volatility;
      ASSERT_EQ(quotes[row].status, has_tree ? RowStatus::kOk : RowStatus::kTooFewSteps)
          << Describe(o);
      if (!has_tree) continue;
      const double expected = reference::FullTree(o, steps);
      ASSERT_NEAR(quotes[row].price, expected,
                  1e-11 * std::max({o.strike, o.call ? o.spot : 0, expected}))
          << Describe(o) << " at " << steps;
    }
  }
};
INSTANTIATE_ON_DEVICES(Trees, "cpu", "cuda");

TEST_P(Trees, OneStepByHand) {
  // u = 2 and no carry, so p = 1/3.
  const Option call{false, true, 100, 110, 0, 0, std::numbers::ln2, 1};
  EXPECT_NEAR(PriceOne(call, 1).price, 30, 1e-13);
  EXPECT_NEAR(PriceOne({true, false, 100, 110, 0, 0, std::numbers::ln2, 1}, 1).price, 40, 1e-13);
}

TEST_P(Trees, MatchesTheFullTreeOnOrdinaryAndHardRows) {
  for (const int steps : {1, 2, 3, 7, 31, 32, 33, 100, 255, 256, 513, 1023, 2048}) {
    ExpectFullTree(reference::OrdinaryBook(40, true, steps), steps);
    ExpectFullTree(HardBook(400, steps), steps);
  }
}

TEST_P(Trees, MatchesTheFullTreeWithManySteps) {
  for (const int steps : {4096, 4097, 10'001}) ExpectFullTree(HardBook(30, steps), steps);
  ExpectFullTree(
      {{true, false, 100, 105, 0.03, 0.05, 0.3, 1}, {true, false, 100, 100, 0.02, 0.08, 0.004, 3}},
      pricing::kMaxSteps);
}

TEST_P(Trees, LeisenReimerAndSmoothMatchTheirFullTrees) {
  for (const int steps : {1, 3, 49, 103, 1001, 4097}) {
    const std::vector<Option> book =
        reference::OrdinaryBook(steps < 1000 ? 200 : 20, steps != 49, steps);
    const std::vector<Quote> lr = Price(book, steps, TreeKind::kLeisenReimer);
    const std::vector<Quote> smooth = Price(book, steps + 1, TreeKind::kSmooth);
    for (size_t row = 0; row < book.size(); ++row) {
      const Option& o = book[row];
      Option european = o;
      european.american = false;
      const auto extrapolated = [&](const Option& x) {
        return 2 * reference::FullSmoothedTree(x, steps + 1) -
               reference::FullSmoothedTree(x, (steps + 1) / 2);
      };
      const double exercise = o.american ? (o.call ? o.spot - o.strike : o.strike - o.spot) : 0;
      ASSERT_NEAR(lr[row].price, reference::FullLeisenReimerTree(o, steps), 1e-8)
          << Describe(o) << steps;
      ASSERT_NEAR(smooth[row].price,
                  std::max({extrapolated(o), extrapolated(european), exercise, 0.0}), 1e-8)
          << Describe(o) << steps;
    }
  }
  EXPECT_EQ(
      PriceOne({true, false, 3328, 4100, 0.0011, 0, 0.0156, 0.0932}, 11, TreeKind::kLeisenReimer)
          .price,
      772);
}

TEST_P(Trees, RefuseCashDividendsAndGiveTheModelsGreeks) {
  const Option put{true, false, 100, 100, 0.05, 0, 0.2, 1};

  OptionMaker maker;
  EXPECT_EQ(PriceOne(maker.With(put, {{0.5, 1}}), 10).status, RowStatus::kDividendsNeedAuto);
  const Quote both = PricingTest::PriceOne(put, {pricing::TreeSettings{TreeKind::kCrr, 10}, true});
  EXPECT_NEAR(both.price, reference::FullTree(put, 10), 1e-12);
  EXPECT_EQ(both.greeks.vega, PricingTest::PriceOne(put, {.greeks = true}).greeks.vega);
}

TEST_P(Trees, FollowsAStrongDrift) {
  for (const double volatility : {0.0014, 0.002, 0.005, 0.01}) {
    ExpectFullTree({{true, false, 100, 100, 0.02, 0.08, volatility, 1},
                    {true, false, 94, 100, -0.01, -0.07, volatility, 1},
                    {true, false, 104, 100, 1e-4, 0.06, volatility, 1},
                    {true, true, 100, 100, 0.08, 0.02, volatility, 1}},
                   2047);
  }
}

TEST(Band, AlwaysFitsItsKernel) {
  for (const int steps : {1, 100, 4096, 4097, 65537}) {
    for (const Option& option : HardBook(20'000, steps)) {
      const pricing::Put put = pricing::AsPut(option);
      if (!pricing::IsSound(put, {TreeKind::kCrr, steps})) continue;
      const pricing::Tree tree = pricing::BuildTree(put, TreeKind::kCrr, steps);
      const pricing::Band band = pricing::ChooseBand(put, tree, pricing::WeightsOf(put, tree));
      ASSERT_TRUE(band.nodes > 0 && band.nodes <= pricing::BandCapacity(steps)) << Describe(option);
    }
  }
}

TEST_P(Trees, EuropeansConvergeToBlackScholes) {
  const std::vector<Option> book = reference::OrdinaryBook(200, false, 1);
  const std::vector<Quote> quotes = Price(book, pricing::kMaxSteps);
  for (size_t row = 0; row < book.size(); ++row)
    EXPECT_NEAR(quotes[row].price, reference::BlackScholes(book[row]), 2e-4);
}

TEST_P(Trees, ARemotePutKeepsItsRelativeAccuracy) {
  const Option put{false, false, 100, 10, 0.05, 0, 0.2, 1};
  EXPECT_NEAR(PriceOne(put, 500).price / reference::FullTree(put, 500), 1, 1e-10);
}

TEST_P(Trees, PricesCertainOutcomes) {
  EXPECT_EQ(PriceOne({true, false, 90, 100, 0.05, 0, 0, 1}, 100).price, 10);
  EXPECT_EQ(PriceOne({false, true, 120, 100, 0.05, 0, 0.2, 0}, 100).price, 20);
  EXPECT_DOUBLE_EQ(PriceOne({false, false, 0, 100, 0.05, 0, 0.2, 1}, 100).price,
                   100 * std::exp(-0.05));
  EXPECT_DOUBLE_EQ(PriceOne({false, true, 100, 0, 0.05, 0.02, 0.2, 1}, 100).price,
                   100 * std::exp(-0.02));
  // Best exercised at ln(2) / 0.05 years, when it is worth 100 * (1/2 - 1/4).
  EXPECT_NEAR(PriceOne({true, false, 100, 100, 0.05, 0.1, 0, 30}, 10'000).price, 25, 1e-6);
}

TEST_P(Trees, StaysWithinBoundsAtTheEdgesOfTheRange) {
  std::vector<Option> book;
  for (const double spot : {0.0, 1e-30, 99.0, 1e30}) {
    for (const double rate : {-1.0, 0.0, 1e-300, 0.05, 1.0}) {
      for (const double volatility : {0.0, 1e-200, 1e-100, 1e-9, 3.0, 10.0}) {
        for (const double years : {0.0, 1e-300, 1e-9, 10.0, 200.0}) {
          for (const bool call : {false, true}) {
            book.push_back({true, call, spot, 100, rate, rate, volatility, years});
            book.push_back({true, call, spot, 100, rate, 0.01, volatility, years});
          }
        }
      }
    }
  }
  for (const auto [kind, steps] : {pricing::TreeSettings{TreeKind::kCrr, 1},
                                   {TreeKind::kCrr, 2},
                                   {TreeKind::kCrr, 40},
                                   {TreeKind::kCrr, 700},
                                   {TreeKind::kLeisenReimer, 1},
                                   {TreeKind::kLeisenReimer, 101},
                                   {TreeKind::kSmooth, 1}}) {
    const std::vector<Quote> quotes = Price(book, steps, kind);
    for (size_t row = 0; row < book.size(); ++row) {
      if (quotes[row].status == RowStatus::kTooFewSteps) continue;
      const pricing::Put put = pricing::AsPut(book[row]);
      ASSERT_GE(quotes[row].price, std::max(put.strike - put.spot, 0.0) * (1 - 1e-12))
          << Describe(book[row]) << steps;
      ASSERT_LE(quotes[row].price,
                put.strike * std::max(1.0, std::exp(-put.rate * put.years)) * (1 + 1e-11))
          << Describe(book[row]) << steps;
    }
  }
  EXPECT_NEAR(PriceOne({true, true, 100, 100, 0.05, 0, 3, 10}, 8192).price, 99.999837, 1e-5);
}

TEST_P(Trees, ABadRowGetsItsOwnStatus) {
  const double nan = std::nan("");
  const std::vector<std::pair<Option, RowStatus>> cases = {
      {{true, false, nan, 100, 0, 0, 0.2, 1}, RowStatus::kInvalidSpot},
      {{true, false, 100, -1, 0, 0, 0.2, 1}, RowStatus::kInvalidStrike},
      {{true, false, 100, 100, INFINITY, 0, 0.2, 1}, RowStatus::kInvalidRate},
      {{true, false, 100, 100, 0, nan, 0.2, 1}, RowStatus::kInvalidDividendYield},
      {{true, false, 100, 100, 0.05, 0, 0.2, 1}, RowStatus::kOk},
      {{true, false, 100, 100, 0, 0, -0.2, 1}, RowStatus::kInvalidVolatility},
      {{true, false, 100, 100, 0, 0, 20, 1}, RowStatus::kVolatilityTooHigh},
      {{true, false, 100, 100, 0, 0, 0.2, -1}, RowStatus::kInvalidExpiry},
      {{true, false, 100, 100, -9, -9, 0.2, 100}, RowStatus::kOutOfRange},
      {{true, false, 100, 100, 0.05, 0, 0.001, 1}, RowStatus::kTooFewSteps}};
  std::vector<Option> book(cases.size());
  std::ranges::transform(cases, book.begin(), &std::pair<Option, RowStatus>::first);
  const std::vector<Quote> quotes = Price(book, 100);
  for (size_t row = 0; row < book.size(); ++row) {
    EXPECT_EQ(quotes[row].status, cases[row].second) << row;
    EXPECT_EQ(std::isnan(quotes[row].price), cases[row].second != RowStatus::kOk) << row;
  }
}

// A tree errs by one step's worth of curvature, of carry, and of the variance that its drift takes.
TEST_P(Trees, AgreesWithPublishedPricesWithinTheTreesOwnError) {
  REQUIRE_REFERENCE_DATA();
  constexpr int kSteps = 16384;
  for (const char* file : {"published.csv", "american_hard.csv", "ordinary_book.csv"}) {
    OptionMaker maker;
    const std::vector<Published> table = FromReferenceData(file, maker);
    std::vector<Option> book(table.size());
    std::ranges::transform(table, book.begin(), &Published::option);
    const std::vector<Quote> quotes = Price(book, kSteps);
    for (size_t row = 0; row < book.size(); ++row) {
      const Option& o = book[row];
      const double deviation = o.volatility * std::sqrt(o.expiry_years);
      const double carry =
          std::max(std::fabs(o.rate), std::fabs(o.dividend_yield)) * o.expiry_years;
      if (quotes[row].status == RowStatus::kTooFewSteps &&
          deviation * std::sqrt(kSteps) < 2 * carry)
        continue;
      const double tree_error = std::max(o.spot, o.strike) *
                                (deviation / 4 + carry / 2 + carry * carry / deviation / 5) /
                                kSteps;
      EXPECT_NEAR(quotes[row].price, table[row].price(), table[row].tolerance() + tree_error)
          << file << ": " << Describe(o);
    }
  }
}

}  // namespace
}  // namespace warpcalc::testing
