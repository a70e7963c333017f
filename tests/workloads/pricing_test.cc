#include "tests/reference/pricing.h"

#include <cmath>
#include <numbers>
#include <random>

#include "absl/strings/str_format.h"
#include "gpu/pricing/band.h"
#include "gpu/pricing/job.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

using pricing::Option;
using pricing::RowStatus;

std::string Describe(const Option& o) {
  return absl::StrFormat("%s %s (%.17g, %.17g, %.17g, %.17g, %.17g, %.17g)",
                         o.american ? "American" : "European", o.call ? "call" : "put", o.spot,
                         o.strike, o.rate, o.dividend_yield, o.volatility, o.expiry_years);
}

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

class PricingTest : public DeviceTest {
 protected:
  struct Quote {
    double price;
    RowStatus status;
  };

  std::vector<Quote> Price(const std::vector<Option>& book, uint32_t steps) {
    pricing::Pricer pricer(
        {static_cast<uint32_t>(book.size()), [&](uint32_t row) { return book[row]; }}, steps);
    Run(pricer.jobs());
    std::vector<Quote> quotes;
    quotes.reserve(book.size());
    for (size_t row = 0; row < book.size(); ++row)
      quotes.push_back({pricer.prices()[row], pricer.statuses()[row]});
    return quotes;
  }

  Quote PriceOne(const Option& option, uint32_t steps) { return Price({option}, steps)[0]; }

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
INSTANTIATE_ON_DEVICES(PricingTest, "cpu", "cuda");

TEST_P(PricingTest, OneStepByHand) {
  // u = 2 and no carry, so p = 1/3.
  const Option call{false, true, 100, 110, 0, 0, std::numbers::ln2, 1};
  EXPECT_NEAR(PriceOne(call, 1).price, 30, 1e-13);
  EXPECT_NEAR(PriceOne({true, false, 100, 110, 0, 0, std::numbers::ln2, 1}, 1).price, 40, 1e-13);
}

TEST_P(PricingTest, MatchesTheFullTreeOnOrdinaryAndHardRows) {
  for (const int steps : {1, 2, 3, 7, 31, 32, 33, 100, 255, 256, 513, 1023, 2048}) {
    ExpectFullTree(reference::OrdinaryBook(40, true, steps), steps);
    ExpectFullTree(HardBook(400, steps), steps);
  }
}

TEST_P(PricingTest, MatchesTheFullTreeWithManySteps) {
  for (const int steps : {4096, 4097, 10'001}) ExpectFullTree(HardBook(30, steps), steps);
  ExpectFullTree(
      {{true, false, 100, 105, 0.03, 0.05, 0.3, 1}, {true, false, 100, 100, 0.02, 0.08, 0.004, 3}},
      pricing::kMaxSteps);
}

TEST_P(PricingTest, FollowsAStrongDrift) {
  for (const double volatility : {0.0014, 0.002, 0.005, 0.01}) {
    ExpectFullTree({{true, false, 100, 100, 0.02, 0.08, volatility, 1},
                    {true, false, 94, 100, -0.01, -0.07, volatility, 1},
                    {true, false, 104, 100, 1e-4, 0.06, volatility, 1},
                    {true, true, 100, 100, 0.08, 0.02, volatility, 1}},
                   2047);
  }
}

TEST(Band, AlwaysFitsItsKernel) {
  for (const int steps : {1, 100, 4096, 4097, 65536}) {
    for (const Option& option : HardBook(20'000, steps)) {
      const pricing::Put put = pricing::AsPut(option);
      if (!pricing::HasValidProbability(put, steps)) continue;
      const pricing::Tree tree = pricing::BuildTree(put, steps);
      const pricing::Band band = pricing::ChooseBand(put, tree, pricing::WeightsOf(put, tree));
      ASSERT_TRUE(band.nodes > 0 && band.nodes <= pricing::BandCapacity(steps)) << Describe(option);
    }
  }
}

TEST_P(PricingTest, EuropeansConvergeToBlackScholes) {
  const std::vector<Option> book = reference::OrdinaryBook(200, false, 1);
  const std::vector<Quote> quotes = Price(book, pricing::kMaxSteps);
  for (size_t row = 0; row < book.size(); ++row)
    EXPECT_NEAR(quotes[row].price, reference::BlackScholes(book[row]), 2e-4);
}

TEST_P(PricingTest, ARemotePutKeepsItsRelativeAccuracy) {
  const Option put{false, false, 100, 10, 0.05, 0, 0.2, 1};
  EXPECT_NEAR(PriceOne(put, 500).price / reference::FullTree(put, 500), 1, 1e-10);
}

TEST_P(PricingTest, PricesCertainOutcomes) {
  EXPECT_EQ(PriceOne({true, false, 90, 100, 0.05, 0, 0, 1}, 100).price, 10);
  EXPECT_EQ(PriceOne({false, true, 120, 100, 0.05, 0, 0.2, 0}, 100).price, 20);
  EXPECT_DOUBLE_EQ(PriceOne({false, false, 0, 100, 0.05, 0, 0.2, 1}, 100).price,
                   100 * std::exp(-0.05));
  EXPECT_DOUBLE_EQ(PriceOne({false, true, 100, 0, 0.05, 0.02, 0.2, 1}, 100).price,
                   100 * std::exp(-0.02));
  // Best exercised at ln(2) / 0.05 years, when it is worth 100 * (1/2 - 1/4).
  EXPECT_NEAR(PriceOne({true, false, 100, 100, 0.05, 0.1, 0, 30}, 10'000).price, 25, 1e-6);
}

TEST_P(PricingTest, StaysWithinBoundsAtTheEdgesOfTheRange) {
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
  for (const int steps : {1, 2, 40, 700}) {
    const std::vector<Quote> quotes = Price(book, steps);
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

TEST_P(PricingTest, ABadRowGetsItsOwnStatus) {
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
TEST_P(PricingTest, AgreesWithPublishedPricesWithinTheTreesOwnError) {
  REQUIRE_REFERENCE_DATA();
  constexpr int kSteps = 16384;
  for (const char* file : {"published.csv", "american_hard.csv", "ordinary_book.csv"}) {
    const auto table = ReferenceTable(std::string("pricing/") + file);
    std::vector<Option> book;
    for (const auto& row : table) {
      const auto number = [&](const char* name) { return std::stod(row.at(name)); };
      book.push_back({row.at("style") == "american", row.at("type") == "call", number("spot"),
                      number("strike"), number("rate"), number("dividend_yield"),
                      number("volatility"), number("expiry_years")});
    }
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
      const double tolerance =
          table[row].contains("tolerance") ? std::stod(table[row].at("tolerance")) : 1e-6;
      EXPECT_NEAR(quotes[row].price, std::stod(table[row].at("reference")), tolerance + tree_error)
          << file << ": " << Describe(o);
    }
  }
}

}  // namespace
}  // namespace warpcalc::testing
