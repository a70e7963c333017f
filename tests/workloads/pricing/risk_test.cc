// Portfolio risk, against the prices of the shocked rows and an independent solver.
#include <cmath>
#include <random>

#include "gmock/gmock.h"
#include "gpu/pricing/risk/revaluer.h"
#include "tests/reference/pde.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Option;
using pricing::RowStatus;
using pricing::risk::Totals;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsNan;

struct Move {
  double spot_return = 0;
  double vol_shift = 0;
  double rate_shift = 0;
  double days = 0;
};
using Moves = std::vector<Move>;

struct Holdings {
  std::vector<Option> options;
  std::vector<double> quantity = {1};
  std::vector<uint32_t> group;
  std::vector<uint32_t> underlying;
};

Moves Grid(const std::vector<double>& spots, const std::vector<double>& volatilities) {
  Moves moves;
  for (const double spot : spots) {
    for (const double volatility : volatilities) moves.push_back({spot, volatility});
  }
  return moves;
}

std::vector<double> Steps(double from, double to, int count) {
  std::vector<double> steps(count);
  for (int i = 0; i < count; ++i) steps[i] = from + (to - from) * i / (count - 1);
  return steps;
}

class Risk : public PricingTest {
 protected:
  // With one list of moves for each underlying.
  Totals Revalue(const Holdings& holdings, const std::vector<Moves>& moves, bool greeks = false) {
    std::array<std::vector<double>, 4> lists;
    for (const Moves& own : moves) {
      for (const auto& [spot, volatility, rate, days] : own) {
        for (size_t i = 0; const double shock : {spot, volatility, rate, days})
          lists[i++].push_back(shock);
      }
    }
    const pricing::OwnedBook book(holdings.options);
    const auto count = static_cast<uint32_t>(moves[0].size());
    pricing::risk::Revaluer revaluer({.book = book.book(),
                                      .quantity = {holdings.quantity},
                                      .group = {holdings.group},
                                      .underlying = {holdings.underlying},
                                      .scenarios = {count, lists[0], lists[1], lists[2], lists[3]}},
                                     greeks, on_gpu() ? DeviceKind::kCuda : DeviceKind::kCpu);
    RunToEnd(revaluer);
    return revaluer.results();
  }

  // Each option's price under each move, option by option.
  std::vector<double> Shocked(const std::vector<Option>& options, const Moves& moves) {
    Holdings holdings{options};
    for (uint32_t row = 0; row < options.size(); ++row) holdings.group.push_back(row);
    Totals totals = Revalue(holdings, {moves});
    for (size_t i = 0; i < totals.pnl.size(); ++i) totals.pnl[i] += totals.value[i / moves.size()];
    return totals.pnl;
  }

  // The row that a user would send to `price`.
  Option Moved(Option o, const Move& move) {
    o.spot = std::max(o.spot * (1 + move.spot_return), 0.0);
    o.volatility = std::max(o.volatility + move.vol_shift, 0.0);
    o.rate += move.rate_shift;
    o.expiry_years = std::max(o.expiry_years - move.days / 365, 0.0);
    std::vector<pricing::Dividend> ahead;
    for (const auto& [years, amount] : o.dividends) {
      if (years > move.days / 365) ahead.push_back({years - move.days / 365, amount});
    }
    return maker_.With(o, ahead);
  }

  std::vector<Option> Moved(const std::vector<Option>& options, const Moves& moves) {
    std::vector<Option> rows;
    for (const Option& o : options) {
      for (const Move& move : moves) rows.push_back(Moved(o, move));
    }
    return rows;
  }

  // The error that docs/pricing.md states for the row.
  static double BoundOf(const Option& o, double price) {
    return (o.is_plain() ? 2e-6 : 5e-6) * std::max(o.strike, price);
  }

  void ExpectAsPriced(const std::vector<Option>& options, const Moves& moves) {
    const std::vector<double> got = Shocked(options, moves);
    const std::vector<Option> rows = Moved(options, moves);
    const std::vector<Quote> quotes = Price(rows);
    const std::vector<Quote> today = Price(options);
    double worst = 0;
    size_t priced = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const double price = quotes[i].price;
      if (std::isnan(price + today[i / moves.size()].price)) {
        EXPECT_THAT(got[i], IsNan()) << Describe(rows[i]);
        continue;
      }
      // Only a grid's nodes depend on the other spots.
      const bool on_grid = quotes[i].method == pricing::Method::kGrid;
      const double bound = BoundOf(rows[i], price) * (on_grid ? 1 : 1e-3);
      EXPECT_NEAR(got[i], price, bound + 1e-14 * options[i / moves.size()].spot)
          << Describe(rows[i]) << " from spot " << options[i / moves.size()].spot;
      if (on_grid) worst = std::max(worst, std::fabs(got[i] - price) / bound);
      ++priced;
    }
    EXPECT_GT(priced, rows.size() * 9 / 10);
    std::printf("worst gap on a grid %.2f of the bound, among %zu valuations\n", worst, priced);
  }

  OptionMaker maker_{1};
};
INSTANTIATE_ON_DEVICES(Risk, "cpu", "cuda");

TEST_P(Risk, SweepOfLaddersOnTheOrdinaryBook) {
  std::vector<Option> book = reference::OrdinaryBook(40, true, 1);
  for (size_t row = 0; row < book.size(); row += 5) book[row].american = false;
  ExpectAsPriced(book, Grid(Steps(-0.2, 0.2, 21), {-0.05, 0, 0.05}));
}

TEST_P(Risk, SweepOfLaddersOnTheMarket) {
  int count = 0;
  const std::vector<Option> book = SweptBook(120, [&] {
    Option o = ++count % 4 == 0 ? maker_.Chain()[count * 37 % 300] : maker_.OfTheMarket();
    o.american = count % 7 != 0;
    return count % 3 == 0 ? maker_.WithCurves(o) : o;
  });
  ExpectAsPriced(book, Grid(Steps(-0.2, 0.2, 21), {-0.03, 0.05}));
}

TEST_P(Risk, SweepOfWideLaddersOnAwkwardRows) {
  int count = 0;
  const std::vector<Option> book =
      SweptBook(8, [&] { return ++count % 2 == 0 ? maker_.Stretched() : maker_.OnTheVerge(); });
  ExpectAsPriced(book, Grid(Steps(-0.6, 0.9, 7), {0}));
}

TEST_P(Risk, SweepOfMovesThatShareNothing) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  Moves moves(300);
  for (Move& move : moves) {
    move = {0.05 * normal(random), 0.02 * normal(random), 0.005 * normal(random),
            static_cast<double>(random() % 4 * 10)};
  }
  int count = 0;
  const std::vector<Option> book = SweptBook(12, [&] {
    return ++count % 3 == 0 ? maker_.WithCurves(maker_.Listed()) : maker_.Chain()[count * 41 % 300];
  });
  ExpectAsPriced(book, moves);
}

// Steps of 0.1% take each put across its exercise boundary, which lies between the grid's nodes.
TEST_P(Risk, AFineLadderMatchesAnIndependentSolverAcrossTheBoundary) {
  const std::vector<Option> book = {
      maker_.With({true, false, 79, 100, 0.05, 0, 0.25, 180.0 / 365}, {{120.0 / 365, 0.5}}),
      maker_.With({true, true, 108, 100, 0.045, 0, 0.25, 30.0 / 365}, {{1.0 / 365, 1}}),
      {true, false, 82, 100, 0.06, 0, 0.2, 1}};
  const Moves moves = Grid(Steps(-0.015, 0.015, 7), {0});
  ExpectAsPriced(book, Grid(Steps(-0.03, 0.03, 61), {0}));
  const std::vector<double> got = Shocked(book, moves);
  const std::vector<Option> rows = Moved(book, moves);
  const std::vector<reference::Estimate> expected = reference::SolveAll(rows);
  for (size_t i = 0; i < rows.size(); ++i) {
    EXPECT_NEAR(got[i], expected[i].value, BoundOf(rows[i], 0) + expected[i].uncertainty)
        << Describe(rows[i]);
  }
}

TEST_P(Risk, AnOptionThatExpiresIsWorthItsPayoff) {
  const std::vector<Option> book = {
      {false, true, 100, 95, 0.05, 0, 0.3, 5.0 / 365},
      maker_.With({true, false, 100, 105, 0.05, 0, 0.3, 5.0 / 365}, {{2.0 / 365, 1}})};
  const auto near = [](double x) { return DoubleNear(x, 1e-12); };
  EXPECT_THAT(Shocked(book, {{.spot_return = 0.1, .days = 5}, {.spot_return = -0.1, .days = 400}}),
              ElementsAre(near(15), near(0), near(0), near(15)));
}

// The shocked spot is the price on that day, so a dividend that has gone ex has no more effect.
TEST_P(Risk, ADividendCountsUntilItsExDate) {
  const Option plain{false, true, 100, 100, 0.05, 0, 0.3, 0.5};
  const Option paying = maker_.With(plain, {{10.0 / 365, 3}});
  const std::vector<double> got = Shocked({paying}, {{.days = 9}, {.days = 10}, {.days = 11}});
  EXPECT_LT(got[0], got[1] - 1);
  EXPECT_NEAR(got[1], reference::BlackScholes(Moved(plain, {.days = 10})), 1e-12);
  EXPECT_NEAR(got[2], reference::BlackScholes(Moved(plain, {.days = 11})), 1e-12);
}

TEST_P(Risk, TheSpotAndTheVolatilityStopAtZero) {
  const Option put{true, false, 100, 110, 0.05, 0, 0.3, 1};
  const Option call{false, true, 100, 90, 0.05, 0, 0.3, 1};
  const Moves moves = {{.spot_return = -1}, {.spot_return = -3}, {.vol_shift = -0.5}};
  const auto near = [](double x) { return DoubleNear(x, 1e-12); };
  EXPECT_THAT(Shocked({put, call}, moves), ElementsAre(near(110), near(110), near(10), near(0),
                                                       near(0), near(100 - 90 * std::exp(-0.05))));
  const Moves extremes = Grid({-1, -0.9999, -0.5, 0, 5, 1e6}, {-1, -0.2999, -0.28, 0});
  ExpectAsPriced({put, maker_.With(put, {{0.5, 1}}), {true, true, 100, 90, 0.02, 0.05, 0.3, 1}},
                 extremes);
}

TEST_P(Risk, AHoldingMovesWithItsSpotAndAnUnshockedUnderlyingNotAtAll) {
  const Option share{.call = true, .spot = 40};
  const Totals totals =
      Revalue({{share, maker_.OfTheMarket()}, {300, 7}, {5, 9}, {0, 1}},
              {{{.spot_return = 0.25, .days = 3}, {.vol_shift = 0.1}}, {{}, {}}}, /*greeks=*/true);
  EXPECT_THAT(totals.groups, ElementsAre(5, 9));
  EXPECT_THAT(totals.pnl, ElementsAre(3000, 0, 0, 0));
  std::vector<double> figures = {totals.value[0]};
  for (const std::vector<double>& greek : totals.greeks) figures.push_back(greek[0]);
  EXPECT_THAT(figures, ElementsAre(12000, 300, 0, 0, 0, 0, 12000, 0));
}

TEST_P(Risk, GroupsAddUpTheirPositionsEachUnderItsOwnUnderlying) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::vector<Moves> moves(5, Moves(on_gpu() ? 300 : 40));
  for (Moves& own : moves) {
    for (Move& move : own) move = {0.05 * normal(random), 0.01 * static_cast<double>(random() % 3)};
  }
  Holdings holdings{reference::OrdinaryBook(400, false, 2), {}};
  std::vector<double> expected(3 * moves[0].size());
  std::array<double, 3> cash_gamma{};
  const std::vector<Quote> today = Price(holdings.options, kWithGreeks);
  for (size_t row = 0; row < today.size(); ++row) {
    const Option& o = holdings.options[row];
    const double quantity = holdings.quantity.emplace_back(100 * normal(random));
    const uint32_t group = holdings.group.emplace_back(random() % 3);
    const Moves& own = moves[holdings.underlying.emplace_back(random() % moves.size())];
    cash_gamma[group] += quantity * today[row].greeks.gamma * o.spot * o.spot;
    for (size_t i = 0; i < own.size(); ++i) {
      expected[group * own.size() + i] +=
          quantity * (reference::BlackScholes(Moved(o, own[i])) - reference::BlackScholes(o));
    }
  }
  const Totals totals = Revalue(holdings, moves, /*greeks=*/true);
  EXPECT_THAT(totals.pnl, ::testing::Pointwise(DoubleNear(1e-8), expected));
  EXPECT_THAT(totals.greeks.back(), ::testing::Pointwise(DoubleNear(1e-6), cash_gamma));
}

TEST_P(Risk, ASumThatLacksAPositionIsNaNAndTheRowIsNamed) {
  const Option good{true, false, 100, 100, 0.05, 0, 0.3, 1};
  Option bad = good;
  bad.strike = -1;
  Option wild = good;
  wild.volatility = 9.5;
  const Totals totals =
      Revalue({{good, bad, good, good, wild, good}, {1, 0, NAN, 1, 1, 1}, {0, 0, 1, 2, 2, 3}},
              {{{.spot_return = 0.1}, {.vol_shift = 2}, {.vol_shift = 1}}}, /*greeks=*/true);
  std::vector<std::tuple<uint32_t, uint32_t, RowStatus>> failures;
  failures.reserve(totals.failures.size());
  for (const auto& [row, failure] : totals.failures)
    failures.emplace_back(row, failure.scenario, failure.status);
  EXPECT_THAT(failures, ElementsAre(std::tuple(1, 0, RowStatus::kInvalidStrike),
                                    std::tuple(2, 0, RowStatus::kInvalidQuantity),
                                    std::tuple(4, 2, RowStatus::kVolatilityTooHigh)));
  const auto number = ::testing::Not(IsNan());
  EXPECT_THAT(totals.value, ElementsAre(IsNan(), IsNan(), number, number));
  EXPECT_THAT(totals.greeks[0], ElementsAre(IsNan(), IsNan(), number, number));
  EXPECT_THAT(std::span(totals.pnl).first(6), Each(IsNan()));
  EXPECT_THAT(std::span(totals.pnl).subspan(6),
              ElementsAre(number, IsNan(), IsNan(), number, number, number));
}

// The host takes such cells a few thousand at a time.
TEST_P(Risk, EveryOpenCellIsPricedOnce) {
  Holdings holdings{std::vector<Option>(3000, {true, true, 100, 100, 0.02, 0.05, 0.3, 1})};
  const Move crash{.spot_return = -0.9999};
  const Totals totals = Revalue(holdings, {{crash, crash, crash}});
  EXPECT_THAT(totals.pnl, Each(DoubleNear(-totals.value[0], 1e-7)));
}

}  // namespace
}  // namespace warpcalc::testing
