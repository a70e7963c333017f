#include <cmath>

#include "gpu/pricing/implied/solver.h"
#include "tests/reference/pde.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Option;
using pricing::RowStatus;

class ImpliedVolatility : public PricingTest {
 protected:
  struct Solved {
    std::vector<double> volatilities;
    std::vector<RowStatus> statuses;
  };

  Solved Solve(const std::vector<Option>& book, const std::vector<double>& prices) {
    const pricing::Results results = Imply(pricing::OwnedBook(book), prices);
    return {results.values, results.statuses};
  }

  RowStatus StatusOf(const Option& option, double price) {
    return Solve({option}, {price}).statuses[0];
  }

  // Only a price within the method's error of one of its bounds may go unsolved.
  void ExpectRoundTrip(std::vector<Option> book, double tolerance) {
    std::vector<double> prices(book.size());
    std::ranges::transform(Price(book), prices.begin(), &Quote::price);
    const Solved solved = Solve(book, prices);
    const std::vector<Option> original = book;
    for (size_t row = 0; row < book.size(); ++row) {
      const RowStatus status = solved.statuses[row];
      book[row].volatility = status == RowStatus::kOk                ? solved.volatilities[row]
                             : status == RowStatus::kAboveUpperBound ? 10
                                                                     : 0;
    }
    const std::vector<Quote> again = Price(book);
    for (size_t row = 0; row < book.size(); ++row) {
      const RowStatus status = solved.statuses[row];
      const double scale = std::max({book[row].strike, book[row].spot, prices[row]}) / 100;
      EXPECT_NE(status, RowStatus::kNotConverged) << Describe(original[row]);
      EXPECT_NE(status, RowStatus::kBelowLowerBound) << Describe(original[row]);
      const double error = original[row].is_plain() ? 2e-4 : 5e-4;
      EXPECT_NEAR(again[row].price, prices[row],
                  scale * (status == RowStatus::kOk ? tolerance : error))
          << Describe(original[row]);
    }
  }
};
INSTANTIATE_ON_DEVICES(ImpliedVolatility, "cpu", "cuda");

TEST_P(ImpliedVolatility, InvertsBlackScholesFarIntoTheTails) {
  std::vector<Option> book;
  std::vector<double> prices;
  for (const double strike : {20.0, 80.0, 100.0, 103.0, 400.0}) {
    for (const double volatility : {0.08, 0.3, 2.0, 6.0}) {
      book.push_back({false, strike > 102, 100, strike, 0.03, 0.01, volatility, 0.7});
      prices.push_back(reference::BlackScholes(book.back()));
    }
  }
  const Solved solved = Solve(book, prices);
  for (size_t row = 0; row < book.size(); ++row)
    EXPECT_NEAR(solved.volatilities[row] / book[row].volatility, 1, 1e-10) << Describe(book[row]);
}

TEST_P(ImpliedVolatility, RoundTripsOrdinaryOptions) {
  ExpectRoundTrip(reference::OrdinaryBook(2000, true, 1), 1e-7);
  ExpectRoundTrip(reference::OrdinaryBook(2000, false, 2), 1e-10);
}

TEST_P(ImpliedVolatility, RoundTripsDividendsAndHardOptions) {
  OptionMaker maker(4);
  std::vector<Option> book;
  for (int i = 0; i < (on_gpu() ? 300 : 25); ++i)
    book.insert(book.end(),
                {maker.Listed(), maker.Hard(false), maker.Hard(false), maker.Hard(true)});
  ExpectRoundTrip(book, 1e-5);
}

TEST_P(ImpliedVolatility, RoundTripsPutsThatVolatilityCheapens) {
  OptionMaker maker;
  const std::vector<Option> book = {
      maker.With({true, false, 20, 100, 0.05, 0, 0.8, 1}, {{0.5, 10}}),
      maker.With({false, false, 5, 100, 0.05, 0, 0.8, 1}, {{0.5, 2}}),
      maker.With({false, false, 5, 100, 0.05, 0, 0.4, 1}, {{0.3, 3}, {0.6, 3}})};
  ExpectRoundTrip(book, 1e-7);
  for (const Option& option : book) {
    const double price = PriceOne(option).price;
    EXPECT_NEAR(Solve({option}, {price}).volatilities[0], option.volatility, 1e-4);
    EXPECT_EQ(StatusOf(option, price - 10), RowStatus::kBelowLowerBound);
  }
}

TEST_P(ImpliedVolatility, RoundTripsTheMarketOnCurves) {
  OptionMaker maker(5);
  std::vector<Option> book(300);
  std::ranges::generate(book, [&] { return maker.WithCurves(maker.OfTheMarket()); });
  ExpectRoundTrip(book, 1e-4);
}

TEST_P(ImpliedVolatility, FindsTheVolatilityOfAnIndependentPrice) {
  OptionMaker maker(6);
  std::vector<Option> book(30);
  std::ranges::generate(book, [&] { return maker.OfTheMarket(); });
  const std::vector<reference::Estimate> expected = reference::SolveAll(book);
  std::vector<double> prices(book.size());
  std::ranges::transform(expected, prices.begin(), &reference::Estimate::value);
  const Solved solved = Solve(book, prices);
  const std::vector<Quote> quotes = Price(book, kWithGreeks);
  size_t checked = 0;
  for (size_t row = 0; row < book.size(); ++row) {
    const double vega = quotes[row].greeks.vega * 100 / book[row].strike;
    if (vega < 1) continue;
    EXPECT_NEAR(solved.volatilities[row], book[row].volatility, 5e-4 / vega) << Describe(book[row]);
    ++checked;
  }
  EXPECT_GT(checked, 20U);
}

TEST_P(ImpliedVolatility, AQuoteBelowTheGridsErrorIsNotIdentifiable) {
  OptionMaker maker;
  const Option call =
      maker.With({true, true, 100, 160, 0.045, 0, 0, 30.0 / 365}, {{10.0 / 365, 1}});
  EXPECT_EQ(StatusOf(call, 3.1e-8), RowStatus::kNotIdentifiable);
  EXPECT_EQ(StatusOf(call, 0.01), RowStatus::kOk);
}

TEST_P(ImpliedVolatility, SaysWhyThereIsNone) {
  OptionMaker maker;
  const Option put{true, false, 70, 100, 0.05, 0, 0, 1};
  for (const Option& option : {put, maker.With(put, {{0.9, 0.1}})}) {
    EXPECT_EQ(StatusOf(option, 30), RowStatus::kNotIdentifiable);
    EXPECT_EQ(StatusOf(option, 29.99), RowStatus::kBelowLowerBound);
    EXPECT_EQ(StatusOf(option, 30.01), RowStatus::kOk);
    EXPECT_EQ(StatusOf(option, 99.9), RowStatus::kAboveUpperBound);
    EXPECT_EQ(StatusOf(option, 100), RowStatus::kAboveUpperBound);
    EXPECT_EQ(StatusOf(option, NAN), RowStatus::kInvalidPrice);
  }
  EXPECT_EQ(StatusOf({true, false, 100, 100, 0.05, 0, 0, 1}, 1e-300), RowStatus::kNotIdentifiable);
  EXPECT_EQ(StatusOf({false, true, 100, 120, 0.05, 0, 0, 1}, 0), RowStatus::kNotIdentifiable);
  EXPECT_EQ(StatusOf({false, true, 100, 90, 0.05, 0, 0, 0}, 11), RowStatus::kAboveUpperBound);
  EXPECT_EQ(StatusOf({false, true, 100, -1, 0.05, 0, 0, 1}, 5), RowStatus::kInvalidStrike);
}

}  // namespace
}  // namespace warpcalc::testing
