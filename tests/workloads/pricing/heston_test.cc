// Europeans under Heston's model, by Fourier inversion.
#include "tests/reference/heston.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Method;
using pricing::Option;
using pricing::RowStatus;
using reference::HestonOption;

constexpr Option kCall{false, true, 100, 105, 0.03, 0.01, 0, 1};
constexpr pricing::Heston kUsual{0.04, 1.5, 0.06, 0.7, -0.6};

std::string Describe(const HestonOption& given) {
  const pricing::Heston& h = given.heston;
  return absl::StrFormat("%s with %.12g %.12g %.12g %.12g %.12g", testing::Describe(given.option),
                         h.variance, h.mean_reversion, h.long_variance, h.vol_of_variance,
                         h.variance_correlation);
}

std::vector<HestonOption> Seeded(size_t rows, HestonOption (*make)(std::mt19937_64&),
                                 uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<HestonOption> book(rows);
  std::ranges::generate(book, [&] { return make(random); });
  return book;
}

class Heston : public PricingTest {
 protected:
  std::vector<Quote> PriceAll(const std::vector<HestonOption>& book,
                              const pricing::PricerSettings& settings = {}) {
    return PriceColumns(reference::ColumnsOf(book), settings);
  }

  void ExpectWithinBound(const std::vector<HestonOption>& book) {
    const std::vector<Quote> quotes = PriceAll(book);
    double worst = 0;
    for (size_t row = 0; row < book.size(); ++row) {
      const double expected = reference::HestonPrice(book[row]);
      const double scale = std::max(book[row].option.strike, expected);
      EXPECT_NEAR(quotes[row].price, expected, 1e-8 * scale) << Describe(book[row]);
      worst = std::fmax(worst, std::fabs(quotes[row].price - expected) / scale);
    }
    absl::PrintF("worst error %.1e of the strike over %d cases\n", worst, book.size());
  }
};
INSTANTIATE_ON_DEVICES(Heston, "cpu", "cuda");

// The file's tolerances are relative to prices as small as 1e-16, and nothing is added to them.
TEST_P(Heston, MatchesTheReferenceData) {
  REQUIRE_REFERENCE_DATA();
  OptionMaker maker;
  const std::vector<Published> rows = FromReferenceData("heston.csv", maker);
  ASSERT_FALSE(rows.empty());
  for (const Published& row : rows) {
    const HestonOption given{
        row.option,
        {row.number("variance"), row.number("mean_reversion"), row.number("long_variance"),
         row.number("vol_of_variance"), row.number("variance_correlation")}};
    const Quote quote = PriceAll({given})[0];
    EXPECT_NEAR(quote.price, row.price(), row.tolerance()) << Describe(given);
    EXPECT_EQ(quote.method, Method::kFourier);
    EXPECT_NEAR(reference::HestonPrice(given), row.price(), 1e-10 * row.option.strike);
  }
}

TEST_P(Heston, SweepOfOrdinaryOptions) {
  ExpectWithinBound(Seeded(SweptRows(40), reference::OrdinaryHeston, 1));
}

TEST_P(Heston, SweepOfAwkwardOptions) {
  ExpectWithinBound(Seeded(SweptRows(60), reference::AwkwardHeston, 2));
}

TEST_P(Heston, SweepOnCurves) {
  OptionMaker maker(3);
  std::vector<HestonOption> book = Seeded(SweptRows(10), reference::OrdinaryHeston, 3);
  for (HestonOption& row : book) row.option = maker.WithCurves(row.option);
  ExpectWithinBound(book);
}

TEST_P(Heston, SweepOfGreeks) {
  const std::vector<HestonOption> book = Seeded(SweptRows(4), reference::OrdinaryHeston, 4);
  const std::vector<Quote> quotes = PriceAll(book, kWithGreeks);
  double worst = 0;
  for (size_t row = 0; row < book.size(); ++row) {
    const auto& [o, h] = book[row];
    const auto moved = [&](double Option::* field) {
      return [&, field](double by) {
        HestonOption other = book[row];
        other.option.*field += by;
        return reference::HestonPrice(other);
      };
    };
    const auto livelier = [&](double by) {
      HestonOption other = book[row];
      other.heston.variance = std::pow(std::sqrt(h.variance) + by, 2);
      return reference::HestonPrice(other);
    };
    const double nudge = 0.02 * o.spot * std::sqrt(h.variance * o.expiry_years);
    const pricing::Greeks& got = quotes[row].greeks;
    for (const auto& [name, value, expected] :
         {std::tuple{"delta", got.delta, Slope(moved(&Option::spot), nudge)},
          {"gamma", got.gamma, Curvature(moved(&Option::spot), nudge)},
          {"theta", got.theta, -Slope(moved(&Option::expiry_years), 0.01 * o.expiry_years)},
          {"vega", got.vega, Slope(livelier, 1e-3)},
          {"rho", got.rho, Slope(moved(&Option::rate), 5e-4)}}) {
      const double scale = std::max(std::fabs(expected), 1.0);
      EXPECT_NEAR(value, expected, 1e-5 * scale) << name << " of " << Describe(book[row]);
      worst = std::fmax(worst, std::fabs(value - expected) / scale);
    }
  }
  absl::PrintF("worst error %.1e over %d cases\n", worst, book.size());
}

// These need no reference, so they can take many more rows.
TEST_P(Heston, AwkwardOptionsHaveGreeksThatLeaveThePriceAloneAndKeepParity) {
  const std::vector<HestonOption> book = Seeded(SweptRows(2000), reference::AwkwardHeston, 5);
  std::vector<HestonOption> mirrored = book;
  for (HestonOption& row : mirrored) row.option.call = !row.option.call;
  const std::vector<Quote> plain = PriceAll(book);
  const std::vector<Quote> quotes = PriceAll(book, kWithGreeks);
  const std::vector<Quote> others = PriceAll(mirrored, kWithGreeks);
  for (size_t row = 0; row < book.size(); ++row) {
    const Option& o = book[row].option;
    ASSERT_EQ(quotes[row].status, RowStatus::kOk) << Describe(book[row]);
    EXPECT_EQ(quotes[row].price, plain[row].price) << Describe(book[row]);
    const Quote& call = o.call ? quotes[row] : others[row];
    const Quote& put = o.call ? others[row] : quotes[row];
    const double growth = std::exp(-o.dividend_yield * o.expiry_years);
    const double strike = o.strike * std::exp(-o.rate * o.expiry_years);
    EXPECT_NEAR(call.price - put.price, o.spot * growth - strike,
                1e-12 * (o.spot * growth + strike))
        << Describe(book[row]);
    EXPECT_NEAR(call.greeks.delta - put.greeks.delta, growth, 1e-9) << Describe(book[row]);
    EXPECT_NEAR(call.greeks.delta, growth / 2, growth / 2 + 1e-9) << Describe(book[row]);
  }
}

TEST_P(Heston, ASteadyVarianceGivesTheGreeksOfBlackScholes) {
  OptionMaker maker(6);
  for (Option o : reference::OrdinaryBook(20, /*american=*/false, 6)) {
    o = maker.WithCurves(o);
    const Quote expected = PriceOne(o, kWithGreeks);
    const Quote got =
        PriceAll({{o, {o.volatility * o.volatility, 0, 0.5, 0, 0.3}}}, kWithGreeks)[0];
    SCOPED_TRACE(testing::Describe(o));
    EXPECT_NEAR(got.price, expected.price, 1e-10);
    EXPECT_NEAR(got.greeks.delta, expected.greeks.delta, 1e-10);
    EXPECT_NEAR(got.greeks.gamma, expected.greeks.gamma, 1e-10);
    EXPECT_NEAR(got.greeks.theta, expected.greeks.theta, 1e-8);
    EXPECT_NEAR(got.greeks.vega, expected.greeks.vega, 1e-8);
    EXPECT_NEAR(got.greeks.rho, expected.greeks.rho, 1e-8);
  }
}

TEST_P(Heston, WhatIsCertainIsWorthItsForward) {
  const std::vector<Quote> quotes =
      PriceAll({{{false, true, 110, 100, 0.03, 0, 0, 0}, kUsual},
                {{false, true, 100, 0, 0.03, 0.01, 0, 2}, kUsual},
                {{false, false, 0, 100, 0.03, 0, 0, 2}, kUsual},
                {{false, true, 100, 90, 0.03, 0, 0, 2}, {0, 1, 0, 1}}},
               kWithGreeks);
  const std::array expected = {10.0, 100 * std::exp(-0.02), 100 * std::exp(-0.06),
                               100 - 90 * std::exp(-0.06)};
  for (size_t row = 0; row < expected.size(); ++row) {
    EXPECT_NEAR(quotes[row].price, expected[row], 1e-12) << row;
    EXPECT_EQ(quotes[row].method, Method::kFormula) << row;
  }
}

TEST_P(Heston, ABadRowFailsAlone) {
  static constexpr std::array kDividends = {pricing::Dividend{0.5, 1}, pricing::Dividend{1.5, 1}};
  std::vector<HestonOption> book;
  std::vector<RowStatus> expected;
  const auto add = [&](RowStatus status) -> HestonOption& {
    expected.push_back(status);
    return book.emplace_back(HestonOption{kCall, kUsual});
  };
  using H = pricing::Heston;
  for (const auto& [field, status] :
       {std::pair{&H::variance, RowStatus::kInvalidVariance},
        {&H::mean_reversion, RowStatus::kInvalidMeanReversion},
        {&H::long_variance, RowStatus::kInvalidLongVariance},
        {&H::vol_of_variance, RowStatus::kInvalidVolOfVariance},
        {&H::variance_correlation, RowStatus::kInvalidVarianceCorrelation}}) {
    for (const double bad : {-1.001, 1001.0, pricing::kNan}) add(status).heston.*field = bad;
  }
  add(RowStatus::kInvalidSpot).option.spot = -1;
  add(RowStatus::kAmericanNotInModel).option.american = true;
  add(RowStatus::kDividendsNotInModel).option.dividends = kDividends;
  add(RowStatus::kOk).option.dividends = std::span(kDividends).last(1);  // after expiry
  const std::vector<Quote> quotes = PriceAll(book, kWithGreeks);
  for (size_t row = 0; row < book.size(); ++row) {
    EXPECT_EQ(quotes[row].status, expected[row]) << Describe(book[row]);
    EXPECT_EQ(std::isnan(quotes[row].price), expected[row] != RowStatus::kOk);
    EXPECT_EQ(std::isnan(quotes[row].greeks.vega), expected[row] != RowStatus::kOk);
  }
  EXPECT_NEAR(quotes.back().price, reference::HestonPrice({kCall, kUsual}), 1e-8);
}

}  // namespace
}  // namespace warpcalc::testing
