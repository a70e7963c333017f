// Prices when the server chooses the method.
#include <cmath>

#include "gpu/pricing/model/fast_math.h"
#include "tests/reference/pde.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Method;
using pricing::Option;
using pricing::RowStatus;

TEST(FastMath, CentredNormalIsWithinItsStatedError) {
  for (int i = -20'000; i <= 20'000; ++i)
    ASSERT_NEAR(pricing::CentredNormal(i * 1e-3), std::erf(i * 1e-3 / std::sqrt(2)) / 2, 5e-11)
        << i;
  EXPECT_EQ(pricing::CentredNormal(-1e20), -0.5);
}

using AutoPricing = PricingTest;
INSTANTIATE_ON_DEVICES(AutoPricing, "cpu", "cuda");

TEST_P(AutoPricing, MeetsItsBoundsOnTheReferenceData) {
  REQUIRE_REFERENCE_DATA();
  for (const auto& [file, bound] : std::map<std::string, double>{{"ordinary_book.csv", 1e-5},
                                                                 {"american_hard.csv", 2e-4},
                                                                 {"published.csv", 2e-4},
                                                                 {"discrete_dividends.csv", 5e-4},
                                                                 {"published_dividends.csv", 5e-4},
                                                                 {"market_dividends.csv", 5e-4},
                                                                 {"curves.csv", 5e-4}}) {
    OptionMaker maker;
    const std::vector<Published> rows = FromReferenceData(file, maker);
    std::vector<Option> book(rows.size());
    std::ranges::transform(rows, book.begin(), &Published::option);
    const std::vector<Quote> quotes = Price(book);
    for (size_t i = 0; i < rows.size(); ++i) {
      EXPECT_NEAR(quotes[i].price, rows[i].price(),
                  rows[i].tolerance() + bound * book[i].strike / 100)
          << file << ": " << Describe(book[i]);
    }
  }
}

TEST_P(AutoPricing, SweepOfOrdinaryOptions) {
  uint64_t seed = 0;
  Sweep(
      [&] {
        ++seed;
        return reference::OrdinaryBook(2, true, seed)[seed % 2];
      },
      1e-5);
}

TEST_P(AutoPricing, SweepOfHardOptions) {
  OptionMaker maker(1);
  Sweep([&] { return maker.Hard(false); }, 2e-4);
}

TEST_P(AutoPricing, SweepOfListedOptionsWithDividends) {
  OptionMaker maker(2);
  Sweep([&] { return maker.Listed(); }, 5e-4);
}

TEST_P(AutoPricing, SweepOfHardOptionsWithDividends) {
  OptionMaker maker(3);
  Sweep([&] { return maker.Hard(true); }, 5e-4);
}

TEST_P(AutoPricing, SweepOfTheMarket) {
  OptionMaker maker(4);
  Sweep([&] { return maker.OfTheMarket(); }, 5e-4);
}

TEST_P(AutoPricing, SweepAroundTheEdgesOfTheFastGrid) {
  OptionMaker maker(5);
  Sweep([&] { return maker.Stretched(); }, 5e-4);
}

TEST_P(AutoPricing, SweepOfPutsOnTheVergeOfExercise) {
  OptionMaker maker(8);
  Sweep([&] { return maker.OnTheVerge(); }, 5e-4);
}

TEST_P(AutoPricing, HoldsItsBoundWhereDividendsNearlyCancelTheInterest) {
  OptionMaker maker;
  const auto check = [&](const Option& put, double first, double gap, double amount) {
    std::vector<pricing::Dividend> dividends;
    for (int i = 0; first + i * gap < put.expiry_years; ++i)
      dividends.push_back({first + i * gap, amount});
    const Option o = maker.With(put, dividends);
    EXPECT_NEAR(PriceOne(o).price, reference::SolvePde(o, 1600).value, 4e-4) << Describe(o);
  };
  check({true, false, 62.554, 100, 0.037504, 0.0025, 0.19619, 912.0 / 365}, 66.0 / 365, 91.0 / 365,
        0.90968);
  check({true, false, 79.2, 100, 0.0727, 0.0185, 0.116, 2.279}, 0.023, 1.0 / 12, 0.492);
  check({true, false, 84.1, 100, 0.0921, 0, 0.201, 2.233}, 0.614, 1, 7.731);
}

TEST_P(AutoPricing, SweepOnCurves) {
  OptionMaker maker(6);
  int count = 0;
  Sweep(
      [&] {
        ++count;
        return maker.WithCurves(count % 3 == 0   ? maker.Hard(count % 2 == 0)
                                : count % 3 == 1 ? maker.Stretched()
                                                 : maker.Chain()[count % 300]);
      },
      5e-4);
}

TEST_P(AutoPricing, AnAmericanSeesTheForwardRates) {
  OptionMaker maker;
  Option put{true, false, 100, 120, 0, 0, 0.25, 2};
  put.rate_curve = maker.ReadCurve("0.25:0.055;0.5:0.052;1:0.045;2:0.035");
  EXPECT_NEAR(PriceOne(put).price, 23.166132, 2e-4);
  Option flat{true, false, 100, 120, 0.035, 0, 0.25, 2};
  EXPECT_NEAR(PriceOne(flat).price, 23.674901, 1e-5);
  put.american = flat.american = false;
  EXPECT_NEAR(PriceOne(put).price, reference::BlackScholes(flat), 1e-12);
}

TEST_P(AutoPricing, ACallWithNoStrikeIsWorthTheShareLessItsDividends) {
  OptionMaker maker;
  for (const double volatility : {0.0, 0.25}) {
    Option call = maker.With({false, true, 100, 0, 0.04, 0, volatility, 1}, {{0.5, 2}});
    const Quote european = PriceOne(call, kWithGreeks);
    EXPECT_NEAR(european.price, 100 - 2 * std::exp(-0.02), 5e-6);
    EXPECT_NEAR(european.greeks.delta, 1, 1e-5);
    EXPECT_NEAR(european.greeks.rho, std::exp(-0.02), 1e-3);
    call.american = true;
    EXPECT_NEAR(PriceOne(call).price, 100, 1e-9);
  }
}

TEST_P(AutoPricing, ADividendAtExpiryComesOffAEuropeanCallButNotAnAmerican) {
  OptionMaker maker;
  for (const double years : {3.0 / 365, 0.5, 2.5}) {
    Option call = maker.With({true, true, 20, 19, 0.045, 0, 0.3, years}, {{years, 0.3}});
    EXPECT_NEAR(PriceOne(call).price,
                reference::BlackScholes({false, true, 20, 19, 0.045, 0, 0.3, years}), 2e-5);
    call.american = false;
    EXPECT_NEAR(PriceOne(call).price,
                reference::BlackScholes({false, true, 20, 19.3, 0.045, 0, 0.3, years}), 2e-5);
  }
}

TEST_P(AutoPricing, AnAmericanIsNeverBelowTheEuropeanNorItsExerciseValue) {
  OptionMaker maker(7);
  std::vector<Option> book;
  for (int i = 0; i < 300; ++i) {
    const Option o = i % 10 == 0 ? maker.Stretched() : maker.OfTheMarket();
    book.insert(book.end(), 2, i % 3 == 0 ? maker.WithCurves(o) : o);
    book.back().american = !o.american;
  }
  const std::vector<Quote> quotes = Price(book);
  for (size_t row = 0; row < book.size(); ++row) {
    if (!book[row].american) continue;
    EXPECT_GE(quotes[row].price, std::max(quotes[row ^ 1].price, book[row].exercise_value()))
        << Describe(book[row]);
  }
}

// Tables too large to travel with every slice are cut up by row.
TEST_P(AutoPricing, ARowIsTheSameAloneAndAmongManySchedulesAndCurves) {
  OptionMaker maker(8);
  std::vector<Option> book(600);
  std::ranges::generate(book, [&] { return maker.WithCurves(maker.OfTheMarket()); });
  const std::vector<Quote> together = Price(book, kWithGreeks);
  for (size_t row = 0; row < book.size(); row += 23) {
    EXPECT_EQ(together[row].price, PriceOne(book[row]).price) << Describe(book[row]);
    EXPECT_EQ(together[row].greeks.vega, PriceOne(book[row], kWithGreeks).greeks.vega)
        << Describe(book[row]);
  }
}

TEST_P(AutoPricing, PricesWhatBrokeOtherPricers) {
  OptionMaker maker;
  EXPECT_NEAR(PriceOne({true, false, 100, 100, 0.05, 0.02, 0.001, 180.0 / 365}).price, 0.000613,
              1e-6);
  const Quote deep = PriceOne({true, false, 3328, 4100, 0.0011, 0, 0.0156, 0.0932}, kWithGreeks);
  EXPECT_EQ(deep.price, 772);
  EXPECT_EQ(deep.greeks.delta, -1);
  EXPECT_EQ(PriceOne({true, false, 90, 100, 0.05, 0, 0, 1}).price, 10);
  EXPECT_NEAR(PriceOne({true, true, 100, 100, 0.05, 0, 3, 10}).price, 99.999837, 1e-6);
  EXPECT_NEAR(PriceOne({false, true, 111.205, 111, 0, 0, 1e-5, 0.5 / 365}).price, 0.205, 1e-12);
  EXPECT_NEAR(
      PriceOne(maker.With({true, true, 2900, 2800, 0, 0, 0.2, 28.0 / 365}, {{27.0 / 365, 40}}))
          .price,
      124.3031, 1e-3);
  EXPECT_NEAR(
      PriceOne({false, false, 430, 405, 0.07, 0.05, 0.2, 1.0 / 12}, kWithGreeks).greeks.theta,
      -31.1924, 1e-4);
}

TEST_P(AutoPricing, PicksAMethodForEachRow) {
  EXPECT_EQ(PriceOne({true, true, 100, 100, 0.05, 0, 0.2, 1}).method, Method::kFormula);
  EXPECT_EQ(PriceOne({true, false, 100, 100, 0.05, 0, 0.2, 1}).method, Method::kBoundary);
  EXPECT_EQ(PriceOne({true, false, 100, 100, -0.01, -0.03, 0.12, 3}).method, Method::kGrid);
}

TEST_P(AutoPricing, ExDatesCountAfterTodayAndThroughExpiry) {
  OptionMaker maker;
  const Option call{false, true, 100, 95, 0.05, 0, 0.3, 1};
  const double plain = reference::BlackScholes(call);
  EXPECT_NEAR(PriceOne(maker.With(call, {{0, 5}, {-1, 5}, {1.0001, 5}})).price, plain, 1e-12);
  EXPECT_NEAR(PriceOne(maker.With(call, {{1, 2}, {1, 3}})).price,
              reference::BlackScholes({false, true, 100, 100, 0.05, 0, 0.3, 1}), 1e-4);
  EXPECT_NEAR(PriceOne(maker.With(call, {{1e-12, 5}})).price,
              reference::BlackScholes({false, true, 95, 95, 0.05, 0, 0.3, 1}), 1e-4);
  // An American call is exercised just before a dividend at expiry, so it loses nothing.
  EXPECT_NEAR(PriceOne(maker.With({true, true, 100, 95, 0.05, 0, 0.3, 1}, {{1, 5}})).price, plain,
              1e-4);
  // The spot stops at zero, and the put is then exercised.
  EXPECT_NEAR(PriceOne(maker.With({true, false, 100, 95, 0.05, 0, 0.3, 1}, {{0.5, 1e4}})).price,
              95 * std::exp(-0.025), 1e-4);
  EXPECT_NEAR(PriceOne(maker.With({true, false, 100, 100, 0.04, 0, 0, 1}, {{0.5, 10}})).price,
              110 * std::exp(-0.02) - 100, 1e-6);
}

TEST_P(AutoPricing, FollowsTheForwardWhenVolatilityIsNegligible) {
  OptionMaker maker;
  EXPECT_NEAR(PriceOne(maker.With({false, true, 100, 98, 0, 0, 0, 1}, {{0.5, 2}})).price, 0, 1e-13);
  for (const double volatility : {0.0, 1e-9, 1e-6}) {
    SCOPED_TRACE(volatility);
    // Exercised just after the dividend.
    const Quote put = PriceOne(
        maker.With({true, false, 5, 100, 0.01, 0, volatility, 1}, {{0.5, 2}}), kWithGreeks);
    EXPECT_EQ(put.method, Method::kFormula);
    EXPECT_NEAR(put.price, 102 * std::exp(-0.005) - 5, 1e-12);
    EXPECT_TRUE(put.greeks.delta == -1 && put.greeks.gamma == 0 && put.greeks.vega == 0);
    EXPECT_NEAR(put.greeks.rho, -51 * std::exp(-0.005), 1e-6);

    // Exercised just before the second.
    const Quote call =
        PriceOne(maker.With({true, true, 100, 80, 0.1, 0.01, volatility, 1}, {{0.2, 1}, {0.9, 9}}),
                 kWithGreeks);
    EXPECT_NEAR(call.price, 100 * std::exp(-0.009) - std::exp(-0.027) - 80 * std::exp(-0.09),
                1e-12);
    EXPECT_NEAR(call.greeks.delta, std::exp(-0.009), 1e-12);
    EXPECT_EQ(call.greeks.gamma, 0);

    // Exercised when interest overtakes the yield, a time that moves with the spot.
    const double turn = std::log(2) / 0.06;
    const Quote turning = PriceOne({true, false, 50, 100, 0.02, 0.08, volatility, 30}, kWithGreeks);
    EXPECT_NEAR(turning.greeks.gamma, 0.08 / 0.06 / 50 * std::exp(-0.08 * turn), 1e-12);
  }
}

// At the money even a tiny volatility has value, which a normal spot gives to many digits.
TEST_P(AutoPricing, KeepsTheTimeValueOfATinyVolatility) {
  OptionMaker maker;
  const double deviation = 1e-5 * std::sqrt((100 * 100 + 98 * 98) / 2.0);
  const Quote call =
      PriceOne(maker.With({false, true, 100, 98, 0, 0, 1e-5, 1}, {{0.5, 2}}), kWithGreeks);
  EXPECT_NEAR(call.price, deviation * pricing::NormalDensity(0), 1e-7);
  EXPECT_NEAR(call.greeks.gamma * deviation, pricing::NormalDensity(0), 1e-3);
}

TEST_P(AutoPricing, TakesTheLongestSchedule) {
  std::vector<pricing::Dividend> dividends(pricing::kMaxDividends);
  for (size_t i = 0; i < dividends.size(); ++i)
    dividends[i] = {static_cast<double>(i + 1) / 52, 0.05};
  OptionMaker maker;
  const Option put = maker.With({true, false, 100, 100, 0.04, 0, 0.25, 5}, dividends);
  EXPECT_NEAR(PriceOne(put).price, reference::SolvePde(put, 1600).value, 5e-4);
}

TEST_P(AutoPricing, KeepsItsRulesAtTheEdgesOfTheRange) {
  OptionMaker maker;
  std::vector<Option> book;
  for (const double spot : {0.0, 1e-30, 99.0, 1e30}) {
    for (const auto& [rate, yield] :
         {std::pair(-1.0, -0.5), {0.0, 0.01}, {1e-300, 0.0}, {0.05, 0.05}, {1.0, -0.1}}) {
      for (const double volatility : {0.0, 1e-100, 1e-9, 10.0}) {
        for (const double years : {0.0, 1e-300, 1e-7, 30.0}) {
          const bool call = book.size() / 2 % 3 == 0;
          const Option american =
              maker.With({true, call, spot, 100, rate, yield, volatility, years},
                         {{years / 2, book.size() % 14 == 0 ? 1.0 : 0}});
          book.insert(book.end(), {american, american});
          book.back().american = false;
        }
      }
    }
  }
  const std::vector<Quote> quotes = Price(book);
  for (size_t row = 0; row < book.size(); row += 2) {
    ASSERT_EQ(quotes[row + 1].status, RowStatus::kOk) << Describe(book[row + 1]);
    // Only this American may be refused, for which all four numbers are at their worst.
    if (const Option& o = book[row]; o.spot == 1e30 && o.rate == -1 && o.volatility == 10 &&
                                     o.expiry_years == 30 &&
                                     quotes[row].status == RowStatus::kNotConverged)
      continue;
    ASSERT_EQ(quotes[row].status, RowStatus::kOk) << Describe(book[row]);
    const pricing::Put put = pricing::AsPut(book[row]);
    EXPECT_GE(quotes[row + 1].price, 0) << Describe(book[row]);
    EXPECT_GE(quotes[row].price,
              std::max(put.strike - put.spot, quotes[row + 1].price * (1 - 1e-13)))
        << Describe(book[row]);
    EXPECT_LE(quotes[row].price,
              put.strike * std::max(1.0, std::exp(-put.rate * put.years)) * (1 + 1e-6))
        << Describe(book[row]);
  }
}

}  // namespace
}  // namespace warpcalc::testing
