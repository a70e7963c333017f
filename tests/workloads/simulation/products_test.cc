// Each product's price and Greeks, against values that were found in other ways.
#include "absl/strings/str_format.h"
#include "tests/reference/heston.h"
#include "tests/reference/pde.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/simulation/simulation_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Method;
using pricing::paths::kFigures;

using Products = SimulationTest;
INSTANTIATE_ON_DEVICES(Products, "cpu", "cuda");

TEST_P(Products, MatchTheReferenceDataByFormulaAndByPaths) {
  REQUIRE_REFERENCE_DATA();
  int formulas = 0;
  for (const auto& cells : ReferenceTable("pricing/exotics.csv")) {
    const Contract contract = FromRow(cells);
    const double right = std::stod(cells.at("reference"));
    const double tolerance = std::stod(cells.at("tolerance"));
    SCOPED_TRACE(cells.at("product") + " worth " + cells.at("reference"));
    if (contract.bermudan) {
      const Value price = PriceIn(SimulateOne(contract, {}));
      EXPECT_NEAR(price.mean, right, 0.005 * right);
      EXPECT_LE(price.mean, right + 2 * price.error + tolerance);
      absl::PrintF("Bermudan %+.3f%%, error %.3f%%\n", 100 * (price.mean / right - 1),
                   100 * price.error / right);
      continue;
    }
    const Value simulated = PriceIn(SimulateOne(contract, Paths(8192)));
    EXPECT_TRUE(Agrees(simulated, right, tolerance));
    EXPECT_LT(simulated.error, 0.01 * right + 0.03);
    const Estimate exact = SimulateOne(contract, {.paths = 64});
    if (exact.method == Method::kSimulation) continue;
    ++formulas;
    EXPECT_NEAR(PriceIn(exact).mean, right, 1e-9);
    EXPECT_EQ(PriceIn(exact).error, 0);
  }
  EXPECT_EQ(formulas, 23);
}

TEST_P(Products, MatchTheReferenceDataUnderHeston) {
  REQUIRE_REFERENCE_DATA();
  for (const auto& cells : ReferenceTable("pricing/heston.csv")) {
    const double right = std::stod(cells.at("reference"));
    const Estimate estimate = SimulateOne(FromRow(cells), Paths(1024));
    EXPECT_TRUE(Agrees(PriceIn(estimate), right));
    EXPECT_LE(std::fabs(PriceIn(estimate).mean - right),
              estimate.bias + 3 * PriceIn(estimate).error);
    absl::PrintF("Heston %.6g: off %+.1e, error %.1e, bias up to %.1e\n", right,
                 PriceIn(estimate).mean - right, PriceIn(estimate).error, estimate.bias);
    const Estimate exact = SimulateOne(FromRow(cells), {});
    EXPECT_EQ(exact.method, Method::kFourier);
    EXPECT_NEAR(PriceIn(exact).mean, right, std::stod(cells.at("tolerance")));
  }
}

// The formulas and the paths share no method, so each checks the other.
TEST_P(Products, PathsAgreeWithEveryFormulaAndItsGreeks) {
  std::mt19937_64 random(1);
  std::vector<Contract> book(SweptRows(on_gpu() ? 600 : 96));
  for (size_t i = 0; i < book.size(); ++i)
    book[i] = WithFormula(static_cast<Product>(i % 12), random);
  Settings settings = Paths(2048);
  settings.greeks = true;
  const std::vector<Estimate> simulated = Simulate(book, settings);
  const std::vector<Estimate> exact = Simulate(book, {.greeks = true});
  for (size_t row = 0; row < book.size(); ++row) {
    SCOPED_TRACE(
        absl::StrFormat("row %d, product %d: %s", row, row % 12, Describe(book[row].option)));
    ASSERT_EQ(exact[row].method, Method::kFormula);
    ASSERT_EQ(simulated[row].method, Method::kSimulation);
    for (int figure = 0; figure < kFigures; ++figure) {
      // Five errors, since there are thousands of comparisons.
      const Value value = simulated[row].figures[figure];
      EXPECT_TRUE(Agrees(value, exact[row].figures[figure].mean, value.error))
          << "figure " << figure;
    }
  }
}

TEST_P(Products, ADigitalsGreeksAreThoseOfACallSpread) {
  const Contract digital{.option = kCall, .product = Product::kDigitalCash, .cash = 1};
  pricing::Option low = kCall;
  pricing::Option high = kCall;
  low.strike -= 0.005;
  high.strike += 0.005;
  using Five = std::array<double, 5>;
  const auto lower = std::bit_cast<Five>(PriceOne(low, kWithGreeks).greeks);
  const auto higher = std::bit_cast<Five>(PriceOne(high, kWithGreeks).greeks);
  const Estimate exact = SimulateOne(digital, {.greeks = true});
  const Estimate simulated = SimulateOne(digital, {.greeks = true, .always_simulate = true});
  for (size_t i = 0; i < lower.size(); ++i) {
    const double right = 100 * (lower[i] - higher[i]);
    EXPECT_NEAR(exact.figures[1 + i].mean, right, 1e-6 * std::fabs(right)) << i;
    EXPECT_TRUE(Agrees(simulated.figures[1 + i], right)) << i;
    EXPECT_LT(simulated.figures[1 + i].error, 0.15 * std::fabs(right)) << i;
  }
}

TEST_P(Products, DividendsAndCurvesAreThoseOfPrice) {
  OptionMaker maker;
  pricing::Option option = maker.With(kPut, {{0.2, 3}, {0.5, 40}, {1, 2}, {1.5, 9}});
  option.rate_curve = maker.ReadCurve("0.25:0.01;0.6:0.06;2:0.02");
  option.yield_curve = maker.ReadCurve("0.4:0.03;1:0");
  const double european = reference::SolvePde(option, 800).value;
  EXPECT_TRUE(Agrees(PriceIn(SimulateOne({option}, Paths(8192))), european, 2e-4));
  EXPECT_TRUE(Agrees(PriceIn(SimulateOne(WithStillVariance({option}), Paths(8192))), european));

  // A put is best exercised just after an ex-date, or else soon after that.
  const Value bermudan =
      PriceIn(SimulateOne({.option = option, .bermudan = true, .date_count = 20}, Paths(8192)));
  option.american = true;
  const double american = reference::SolvePde(option, 800).value;
  EXPECT_TRUE(Agrees(bermudan, american, 0.002 * american));
}

// A tiny dividend and a nearly flat curve leave the price alone, but cut the path into steps.
TEST_P(Products, ContinuousWatchingDoesNotDependOnTheSteps) {
  OptionMaker maker;
  std::mt19937_64 random(2);
  for (const Product product : {Product::kBarrier, Product::kBarrier, Product::kOneTouch,
                                Product::kLookbackFixed, Product::kLookbackFloating}) {
    const Contract plain = WithFormula(product, random);
    SCOPED_TRACE(Describe(plain.option));
    const double right = PriceIn(SimulateOne(plain, {})).mean;
    Contract cut = plain;
    cut.option = maker.With(cut.option, {{0.03, 1e-7}, {0.08, 1e-7}});
    cut.option.rate_curve = maker.ReadCurve("0.05:0;0.09:1e-9;3:0");
    EXPECT_TRUE(Agrees(PriceIn(SimulateOne(cut, Paths(8192))), right));
    EXPECT_TRUE(Agrees(PriceIn(SimulateOne(WithStillVariance(plain), Paths(16384))), right));
  }
}

TEST_P(Products, ADividendCanKnockAnOptionOut) {
  OptionMaker maker;
  Contract contract{.option = maker.With({false, true, 100, 50, 0.1, 0.1, 0.01, 1}, {{0.5, 30}}),
                    .product = Product::kBarrier,
                    .barrier_kind = BarrierKind::kDownOut,
                    .barrier = 80,
                    .rebate = 1};
  EXPECT_NEAR(PriceIn(SimulateOne(contract, Paths(64))).mean, std::exp(-0.05), 1e-6);
  contract.option.call = false;  // with no strike, only the rebate is left
  contract.option.strike = 0;
  EXPECT_NEAR(PriceIn(SimulateOne(contract, {.paths = 64})).mean, std::exp(-0.05), 1e-6);
  contract.date_count = 3;
  EXPECT_NEAR(PriceIn(SimulateOne(contract, Paths(64))).mean, std::exp(-0.1 * 2 / 3), 1e-6);
  contract.date_count = 2;  // a date on the ex-date sees the drop
  EXPECT_NEAR(PriceIn(SimulateOne(contract, Paths(64))).mean, std::exp(-0.05), 1e-6);
}

TEST_P(Products, ListedDatesMayBeUnevenAndEndBeforeExpiry) {
  const std::vector<double> dates = {0.01, 0.3, 0.31, 0.7};
  const Contract asian{.option = kCall, .product = Product::kAsianGeometric, .date_list = dates};
  const double right = PriceIn(SimulateOne(asian, {})).mean;
  EXPECT_TRUE(Agrees(PriceIn(SimulateOne(asian, Paths(8192))), right));
  EXPECT_TRUE(Agrees(PriceIn(SimulateOne(WithStillVariance(asian), Paths(8192))), right));

  // With one date, an average is a vanilla that expires then and is paid later.
  pricing::Option early = kCall;
  early.expiry_years = 0.7;
  const Contract one{
      .option = kCall, .product = Product::kAsianArithmetic, .date_list = std::span(dates).last(1)};
  EXPECT_NEAR(PriceIn(SimulateOne(one, {})).mean,
              reference::BlackScholes(early) * std::exp(-0.05 * 0.3), 1e-11);
}

TEST_P(Products, PastFixingsShiftAndScaleTheStrike) {
  Contract begun{.option = kCall,
                 .product = Product::kAsianArithmetic,
                 .date_count = 6,
                 .past_fixings = 2,
                 .running_average = 112};
  Contract fresh{.option = kCall, .product = Product::kAsianArithmetic, .date_count = 6};
  fresh.option.strike = (100 - 112 / 4.0) / 0.75;
  // Under Heston's model there is no control variate, so this checks that too.
  const Value right = PriceIn(SimulateOne(WithStillVariance(fresh), Paths(8192)));
  EXPECT_TRUE(Agrees(PriceIn(SimulateOne(begun, Paths(8192))), 0.75 * right.mean, 3 * right.error));

  begun.date_count = 0;
  for (const Settings& settings : {Settings(), Paths(64)})
    EXPECT_NEAR(PriceIn(SimulateOne(begun, settings)).mean, 12 * std::exp(-0.05), 1e-4);
}

// Given the common factor the assets are independent, so two integrals give the price.
TEST_P(Products, TheBestOfSixteenMatchesAQuadrature) {
  constexpr double kCorrelation = 0.4;
  std::vector<Asset> assets(16);
  for (int i = 0; i < 16; ++i) assets[i] = {92.0 + i, 0.002 * i, 0.15 + 0.01 * i, 1};
  double right = 0;
  for (int z = -60; z <= 60; ++z) {
    for (int level = 0; level < 2000; ++level) {
      double all_below = 1;
      for (const auto& [spot, yield, volatility, weight] : assets) {
        const double needs = std::log((100.125 + level / 4.0) / spot) - 0.05 + yield;
        all_below *= pricing::Normal(
            (needs / volatility + volatility / 2 - std::sqrt(kCorrelation) * z / 10) /
            std::sqrt(1 - kCorrelation));
      }
      right += std::exp(-0.05) * pricing::NormalDensity(z / 10.0) / 10 * (1 - all_below) / 4;
    }
  }
  const Contract best = On({.option = kCall, .product = Product::kBestOf}, assets, kCorrelation);
  EXPECT_TRUE(Agrees(PriceIn(SimulateOne(best, Paths(8192))), right, 1e-4));
}

TEST_P(Products, ABasketOfOneAssetSeveralTimesIsAVanilla) {
  for (const size_t count : {1, 3, 6}) {
    const std::vector<Asset> assets(count, {100, 0.01, 0.25, 1.0 / static_cast<double>(count)});
    Contract basket = On({.option = kPut, .product = Product::kBasket}, assets, 1);
    EXPECT_TRUE(Agrees(PriceIn(SimulateOne(basket, Paths(4096))), reference::BlackScholes(kPut)));
    basket.bermudan = true;
    basket.date_count = 5;
    const Value alone =
        PriceIn(SimulateOne({.option = kPut, .bermudan = true, .date_count = 5}, Paths(8192)));
    EXPECT_TRUE(Agrees(PriceIn(SimulateOne(basket, Paths(8192))), alone.mean, 4 * alone.error));
  }
}

// Ikonen and Toivanen's American put (2007) is worth 0.5200. Forty dates lose about 0.0008 of that.
TEST_P(Products, ABermudanUnderHestonIsNearThePublishedAmerican) {
  const Contract put{.option = {false, false, 10, 10, 0.1, 0, 0, 0.25},
                     .bermudan = true,
                     .model = pricing::Model::kHeston,
                     .heston = {0.0625, 5, 0.16, 0.9, 0.1},
                     .date_count = 40};
  EXPECT_TRUE(Agrees(PriceIn(SimulateOne(put, Paths(8192))), 0.5192, 0.002));
}

TEST_P(Products, GreeksUnderHestonAreThoseOfTheFourierPrice) {
  Contract call{
      .option = kCall, .model = pricing::Model::kHeston, .heston = {0.04, 1.5, 0.06, 0.7, -0.6}};
  Settings settings = Paths(2048);
  settings.greeks = true;
  const Estimate simulated = SimulateOne(call, settings);
  const Estimate exact = SimulateOne(call, {.greeks = true});
  for (int figure = 0; figure < kFigures; ++figure)
    EXPECT_TRUE(Agrees(simulated.figures[figure], exact.figures[figure].mean)) << figure;
}

}  // namespace
}  // namespace warpcalc::testing
