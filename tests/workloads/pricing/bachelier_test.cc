// Europeans on a future whose price is normal.
#include <cmath>
#include <numbers>

#include "absl/strings/str_format.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Option;
using pricing::RowStatus;

pricing::OwnedBook Normal(const std::vector<Option>& book) {
  return pricing::OwnedBook(book, pricing::Model::kBachelier);
}

// Integrates the payoff against the density by Simpson's rule, over the deviations at which it
// pays.
double ByQuadrature(const Option& o) {
  constexpr int kPanels = 4000;
  const double deviation = o.volatility * std::sqrt(o.expiry_years);
  const double gain = o.exercise_value();
  const double from = std::max(-gain / deviation, -9.0);
  const double step = (std::hypot(std::max(from, 0.0), 9.0) - from) / kPanels;
  double sum = 0;
  for (int i = 1; i < kPanels; ++i) {  // both ends add nothing
    const double z = from + i * step;
    sum += (i % 2 == 0 ? 2 : 4) * (gain + deviation * z) * std::exp(-z * z / 2);
  }
  const double discount = std::exp(-o.rates().Mean(0, o.expiry_years) * o.expiry_years);
  return discount * sum * step / 3 / std::sqrt(2 * std::numbers::pi);
}

// Prices of either sign and of many sizes, with the strike up to `reach` deviations from the spot.
std::vector<Option> Seeded(size_t rows, double reach) {
  std::mt19937_64 random(rows);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  return SweptBook(rows, [&] {
    Option o{.call = random() % 2 == 0, .rate = between(-0.02, 0.1)};
    o.volatility = std::pow(10, between(-4, 4));
    o.expiry_years = std::pow(10, between(-3, 1.5));
    o.spot = o.volatility * between(-5, 5);
    o.strike = o.spot + between(-reach, reach) * o.volatility * std::sqrt(o.expiry_years);
    return o;
  });
}

using Bachelier = PricingTest;
INSTANTIATE_ON_DEVICES(Bachelier, "cpu", "cuda");

TEST_P(Bachelier, SweepOfPricesFarIntoTheTails) {
  OptionMaker maker;
  std::vector<Option> book = Seeded(300, 30);
  book[0].rate_curve = maker.CurveOf({{book[0].expiry_years / 2, 0.01}, {40, 0.08}});
  const std::vector<Quote> quotes = PriceColumns(Normal(book));
  double worst = 0;
  for (size_t row = 0; row < book.size(); ++row) {
    const double error = std::fabs(quotes[row].price / ByQuadrature(book[row]) - 1);
    EXPECT_LT(error, 1e-9) << Describe(book[row]);
    worst = std::fmax(worst, error);
  }
  absl::PrintF("worst relative error %.1e over %d cases\n", worst, book.size());
}

TEST_P(Bachelier, SweepOfGreeks) {
  const std::vector<Option> book = Seeded(40, 4);
  const std::vector<Quote> quotes = PriceColumns(Normal(book), kWithGreeks);
  for (size_t row = 0; row < book.size(); ++row) {
    const Option& o = book[row];
    const auto moved = [&](double Option::* field) {
      return [&, field](double by) {
        Option other = o;
        other.*field += by;
        return ByQuadrature(other);
      };
    };
    SCOPED_TRACE(Describe(o));
    const double years = o.expiry_years;
    const double deviation = o.volatility * std::sqrt(years);
    const pricing::Greeks& got = quotes[row].greeks;
    EXPECT_NEAR(got.delta, Slope(moved(&Option::spot), deviation / 100), 1e-7);
    EXPECT_NEAR(got.gamma, Curvature(moved(&Option::spot), deviation / 100), 1e-7 / deviation);
    EXPECT_NEAR(got.theta, -Slope(moved(&Option::expiry_years), years / 100),
                1e-7 * deviation / years);
    EXPECT_NEAR(got.vega, Slope(moved(&Option::volatility), o.volatility / 100),
                1e-7 * std::sqrt(years));
    EXPECT_NEAR(got.rho, Slope(moved(&Option::rate), 1e-4), 1e-7 * deviation * years);
  }
}

// Far in the money the time value is lost in the price's rounding, so those rows change sides.
TEST_P(Bachelier, SweepOfImpliedVolatilities) {
  std::vector<Option> book = Seeded(301, 30);
  std::ranges::copy(Seeded(100, 2), std::back_inserter(book));
  book.push_back({false, true, -3, -3, 0.05, 0, 20, 1});
  std::vector<double> prices;
  for (Option& o : book) {
    if (o.exercise_value() > 2 * o.volatility * std::sqrt(o.expiry_years)) o.call = !o.call;
    prices.push_back(ByQuadrature(o));
  }
  const pricing::Results found = Imply(Normal(book), prices);
  for (size_t row = 0; row < book.size(); ++row)
    EXPECT_NEAR(found.values[row] / book[row].volatility, 1, 1e-8) << Describe(book[row]);
}

TEST_P(Bachelier, WithNoDeviationAnOptionIsWorthItsDiscountedGain) {
  const std::vector<Quote> quotes = PriceColumns(Normal({{false, false, -37, 10, 0.05, 0, 0, 2},
                                                         {false, true, -37, 10, 0.05, 0, 0, 2},
                                                         {false, true, 0, -5, 0.05, 0, 30, 0},
                                                         {false, true, 0, 0, 0.05, 0, 30, 0}}),
                                                 kWithGreeks);
  const std::array prices = {47 * std::exp(-0.1), 0.0, 5.0, 0.0};
  const std::array deltas = {-std::exp(-0.1), 0.0, 1.0, 0.0};
  for (size_t row = 0; row < prices.size(); ++row) {
    EXPECT_NEAR(quotes[row].price, prices[row], 1e-13) << row;
    EXPECT_NEAR(quotes[row].greeks.delta, deltas[row], 1e-15) << row;
    EXPECT_EQ(quotes[row].greeks.gamma, 0) << row;
  }
}

TEST_P(Bachelier, ABadRowFailsAlone) {
  static constexpr pricing::Dividend kDividend{0.5, 1};
  const std::vector<std::pair<Option, RowStatus>> cases = {
      {{false, true, -1e30, 1e30, 0.05, 0, 1e30, 1}, RowStatus::kOk},
      {{false, true, NAN, 1, 0.05, 0, 20, 1}, RowStatus::kInvalidSpot},
      {{false, true, 1, -2e30, 0.05, 0, 20, 1}, RowStatus::kInvalidStrike},
      {{false, true, 1, 1, 0.05, 0, -1, 1}, RowStatus::kInvalidVolatility},
      {{false, true, 1, 1, 0.05, 0, 2e30, 1}, RowStatus::kInvalidVolatility},
      {{false, true, 1, 1, 0.05, 0, 20, -1}, RowStatus::kInvalidExpiry},
      {{true, true, 1, 1, 0.05, 0, 20, 1}, RowStatus::kAmericanNotInModel},
      {{false, true, 1, 1, 0.05, 0.02, 20, 1}, RowStatus::kYieldNotInModel},
      {{false, true, -1, 1, 0.05, 0, 20, 1, {&kDividend, 1}}, RowStatus::kDividendsNotInModel}};
  std::vector<Option> book(cases.size());
  std::ranges::transform(cases, book.begin(), [](const auto& one) { return one.first; });
  const std::vector<Quote> quotes = PriceColumns(Normal(book), kWithGreeks);
  for (size_t row = 0; row < book.size(); ++row) {
    EXPECT_EQ(quotes[row].status, cases[row].second) << row;
    EXPECT_EQ(std::isnan(quotes[row].price), row > 0) << row;
  }
}

TEST_P(Bachelier, AQuoteWithNoVolatilitySaysWhy) {
  const auto status = [&](double price, double years) {
    return Imply(Normal({{false, false, -10, 5, 0.05, 0, 0, years}}), {price}).statuses[0];
  };
  EXPECT_EQ(status(14, 1), RowStatus::kBelowLowerBound);
  EXPECT_EQ(status(15 * std::exp(-0.05), 1), RowStatus::kNotIdentifiable);
  EXPECT_EQ(status(1e6, 1), RowStatus::kOk);
  EXPECT_EQ(status(1e31, 1), RowStatus::kAboveUpperBound);
  EXPECT_EQ(status(16, 0), RowStatus::kAboveUpperBound);
  EXPECT_EQ(status(-1, 1), RowStatus::kInvalidPrice);
  EXPECT_EQ(status(NAN, 1), RowStatus::kInvalidPrice);
}

}  // namespace
}  // namespace warpcalc::testing
