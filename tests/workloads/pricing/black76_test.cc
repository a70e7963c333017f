// Options on a lognormal future. The references see a share whose yield is the rate.
#include <cmath>

#include "absl/strings/str_format.h"
#include "tests/reference/pde.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Method;
using pricing::Option;
using pricing::RowStatus;

pricing::OwnedBook OnFutures(std::vector<Option> book) {
  for (Option& o : book) {
    o.dividend_yield = 0;
    o.yield_curve = {};
  }
  return pricing::OwnedBook(book, pricing::Model::kBlack76);
}

Option AsShare(Option o, double rate_shift = 0) {
  o.dividend_yield = o.rate += rate_shift;
  o.yield_curve = o.rate_curve;
  return o;
}

class Black76 : public PricingTest {
 protected:
  // The bounds are those of docs/pricing.md.
  std::vector<Quote> ExpectAmericansWithinBounds(const std::vector<Option>& book, double bound) {
    constexpr double kShift = 2e-4;
    std::vector<Quote> quotes = PriceColumns(OnFutures(book), kWithGreeks);
    double worst = 0;
    for (size_t row = 0; row < book.size(); ++row) {
      const Option o = AsShare(book[row]);
      SCOPED_TRACE(Describe(o));
      const reference::Estimate price = reference::SolvePde(o, 1600);
      EXPECT_NEAR(quotes[row].price, price.value, bound * o.strike / 100 + price.uncertainty);
      worst = std::fmax(worst, std::fabs(quotes[row].price - price.value) / o.strike * 100);

      reference::GreekEstimates greeks = reference::SolvePdeForGreeks(o, 800);
      greeks[4] = {(reference::SolvePde(AsShare(o, kShift), 800).value -
                    reference::SolvePde(AsShare(o, -kShift), 800).value) /
                       (2 * kShift),
                   0};
      const auto& [delta, gamma, theta, vega, rho] = quotes[row].greeks;
      const std::array got = {delta, gamma, theta, vega, rho};
      const std::array least = {5e-4, 2e-4, 5e-3, 0.02, 0.02};
      for (size_t i = 0; i < got.size(); ++i) {
        const auto [value, uncertainty] = greeks[i];
        EXPECT_NEAR(got[i], value,
                    std::max(least[i], i == 0 ? 0 : 0.01 * std::fabs(value)) + uncertainty)
            << "Greek " << i;
      }
    }
    absl::PrintF("worst error %.1e over %d cases\n", worst, book.size());
    return quotes;
  }
};
INSTANTIATE_ON_DEVICES(Black76, "cpu", "cuda");

TEST_P(Black76, SweepOfEuropeans) {
  const std::vector<Option> book = reference::OrdinaryBook(SweptRows(200), /*american=*/false, 1);
  const std::vector<Quote> quotes = PriceColumns(OnFutures(book), kWithGreeks);
  for (size_t row = 0; row < book.size(); ++row) {
    const auto moved = [&](double Option::* field) {
      return [&, field](double by) {
        Option o = book[row];
        o.*field += by;
        return reference::BlackScholes(AsShare(o));
      };
    };
    SCOPED_TRACE(Describe(book[row]));
    const pricing::Greeks& got = quotes[row].greeks;
    EXPECT_NEAR(quotes[row].price, reference::BlackScholes(AsShare(book[row])), 1e-11);
    EXPECT_NEAR(got.delta, Slope(moved(&Option::spot), 0.01), 1e-8);
    EXPECT_NEAR(got.gamma, Curvature(moved(&Option::spot), 0.01), 1e-8);
    EXPECT_NEAR(got.theta, -Slope(moved(&Option::expiry_years), 1e-4), 1e-6);
    EXPECT_NEAR(got.vega, Slope(moved(&Option::volatility), 1e-4), 1e-6);
    EXPECT_NEAR(got.rho, Slope(moved(&Option::rate), 1e-4), 1e-6);
  }
}

TEST_P(Black76, SweepOfAmericans) {
  const std::vector<Option> book = reference::OrdinaryBook(SweptRows(6), /*american=*/true, 2);
  for (const Quote& quote : ExpectAmericansWithinBounds(book, 1e-5))
    EXPECT_EQ(quote.method, Method::kBoundary);
}

TEST_P(Black76, SweepOfAmericansOnCurves) {
  OptionMaker maker(3);
  std::vector<Option> book = reference::OrdinaryBook(SweptRows(2), /*american=*/true, 3);
  for (Option& o : book) {
    const double years = o.expiry_years;
    o.rate_curve = maker.CurveOf({{years / 3, o.rate}, {years, 1.5 * o.rate}});
    o.rate = 0;
  }
  for (const Quote& quote : ExpectAmericansWithinBounds(book, 5e-4))
    EXPECT_EQ(quote.method, Method::kGrid);
}

TEST_P(Black76, AnAmericanIsExercisedEarlyOnlyAtAPositiveRate) {
  const std::vector<Option> book = {{true, true, 200, 100, 0.05, 0, 0.2, 1},
                                    {true, true, 110, 100, 0.05, 0, 0, 1},
                                    {true, true, 200, 100, -0.01, 0, 0.2, 2},
                                    {true, false, 50, 100, 0, 0, 0.2, 2}};
  const std::vector<Quote> quotes = PriceColumns(OnFutures(book), kWithGreeks);
  for (size_t row = 0; row < book.size(); ++row) {
    const bool exercised = book[row].rate > 0;
    const double price =
        exercised ? book[row].exercise_value() : reference::BlackScholes(AsShare(book[row]));
    EXPECT_EQ(quotes[row].exercise_now, exercised) << row;
    EXPECT_NEAR(quotes[row].price, price, 1e-11) << row;
    EXPECT_NEAR(quotes[row].greeks.rho, exercised ? 0 : -2 * price, 1e-9) << row;
  }
}

TEST_P(Black76, TreesHaveNoDrift) {
  const std::vector<Option> book = reference::OrdinaryBook(4, /*american=*/true, 4);
  const std::vector<Quote> quotes =
      PriceColumns(OnFutures(book), {pricing::TreeSettings{pricing::TreeKind::kCrr, 200}});
  for (size_t row = 0; row < book.size(); ++row)
    EXPECT_NEAR(quotes[row].price, reference::FullTree(AsShare(book[row]), 200), 1e-9);
}

TEST_P(Black76, FindsTheVolatilitiesOfTheReferencesPrices) {
  OptionMaker maker;
  const std::vector<Option> book = {
      {false, true, 100, 110, 0.05, 0, 0.3, 1},
      {true, true, 100, 95, 0.05, 0, 0.25, 1},
      {true, false, 100, 105, 0, 0, 0.4, 1, {}, maker.CurveOf({{0.3, 0.06}, {1, 0.04}})}};
  std::vector<double> prices(book.size());
  std::ranges::transform(book, prices.begin(), [](const Option& o) {
    return reference::SolvePde(AsShare(o), 800).value;
  });
  const pricing::Results found = Imply(OnFutures(book), prices);
  for (size_t row = 0; row < book.size(); ++row)
    EXPECT_NEAR(found.values[row], book[row].volatility, 2e-5) << row;
}

TEST_P(Black76, AYieldOrADividendFailsItsRow) {
  static constexpr pricing::Dividend kDividend{0.5, 1};
  const std::vector<Option> book = {{true, true, 100, 100, 0.05, 0.02, 0.2, 1},
                                    {true, true, 100, 100, 0.05, 0, 0.2, 1, {&kDividend, 1}},
                                    {true, true, 100, 100, 0.05, 0.05, 0.2, 1},
                                    {true, true, -1, 100, 0.05, 0, 0.2, 1}};
  const std::vector expected = {RowStatus::kYieldNotInModel, RowStatus::kDividendsNotInModel,
                                RowStatus::kOk, RowStatus::kInvalidSpot};
  const pricing::OwnedBook columns(book, pricing::Model::kBlack76);
  for (const pricing::PricerSettings& settings :
       {kWithGreeks, {pricing::TreeSettings{pricing::TreeKind::kCrr, 10}}}) {
    const std::vector<Quote> quotes = PriceColumns(columns, settings);
    for (size_t row = 0; row < book.size(); ++row) EXPECT_EQ(quotes[row].status, expected[row]);
  }
  EXPECT_EQ(Imply(columns, {8, 8, 8, 8}).statuses, expected);
}

}  // namespace
}  // namespace warpcalc::testing
