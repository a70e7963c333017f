// Prices and Greeks when the server chooses the method.
#include <atomic>
#include <cmath>
#include <thread>

#include "absl/strings/str_format.h"
#include "gpu/pricing/boundary/fast_math.h"
#include "tests/reference/pde.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Method;
using pricing::Option;
using pricing::RowStatus;

constexpr pricing::PricerSettings kWithGreeks{.greeks = true};

std::vector<reference::Estimate> SolveAll(const std::vector<Option>& book) {
  std::vector<reference::Estimate> estimates(book.size());
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::thread::hardware_concurrency());
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t row = 0; (row = next++) < book.size();)
        estimates[row] = reference::SolvePde(book[row]);
    });
  }
  threads.clear();
  return estimates;
}

TEST(FastMath, CentredNormalIsWithinItsStatedError) {
  for (int i = -20'000; i <= 20'000; ++i)
    ASSERT_NEAR(pricing::CentredNormal(i * 1e-3), std::erf(i * 1e-3 / std::sqrt(2)) / 2, 5e-11)
        << i;
  EXPECT_EQ(pricing::CentredNormal(-1e20), -0.5);
}

class AutoPricing : public PricingTest {
 protected:
  // WARPCALC_SWEEP sets the number of cases. `bound` is per 100 of strike, or of a larger price.
  void Sweep(const std::function<Option()>& make, double bound) {
    const char* const wanted = std::getenv("WARPCALC_SWEEP");
    std::vector<Option> book(wanted != nullptr ? std::stoul(wanted) : 40);
    std::ranges::generate(book, make);
    const std::vector<Quote> quotes = Price(book);
    const std::vector<reference::Estimate> expected = SolveAll(book);
    double worst = 0;
    size_t sharp = 0;
    for (size_t row = 0; row < book.size(); ++row) {
      const double scale = std::max(book[row].strike, expected[row].price) / 100;
      EXPECT_EQ(quotes[row].status, RowStatus::kOk) << Describe(book[row]);
      EXPECT_NEAR(quotes[row].price, expected[row].price, bound * scale + expected[row].uncertainty)
          << Describe(book[row]);
      if (expected[row].uncertainty > bound * scale / 4) continue;
      worst = std::max(worst, std::fabs(quotes[row].price - expected[row].price) / scale);
      ++sharp;
    }
    EXPECT_GT(sharp, book.size() * 9 / 10);
    absl::PrintF("worst error %.1e over the %d of %d cases with a sharp reference\n", worst, sharp,
                 book.size());
  }

  // Against central differences of the independent solver.
  void ExpectGreeks(const Option& o) {
    SCOPED_TRACE(Describe(o));
    OptionMaker maker;
    std::vector<Option> book = {o};
    const auto bump = [&](double Option::* field, double by) {
      for (const double sign : {1, -1}) {
        Option bumped = o;
        bumped.*field += sign * by;
        std::vector dividends(o.dividends.begin(), o.dividends.end());
        for (pricing::Dividend& d : dividends)
          d.years += field == &Option::expiry_years ? sign * by : 0;
        book.push_back(maker.With(bumped, dividends));
      }
    };
    bump(&Option::spot, 0.5);
    bump(&Option::expiry_years, 0.004);
    bump(&Option::volatility, 0.002);
    bump(&Option::rate, 0.001);
    const std::vector<reference::Estimate> v = SolveAll(book);
    const pricing::Greeks g = PriceOne(o, kWithGreeks).greeks;
    EXPECT_NEAR(g.delta, v[1].price - v[2].price, 1e-4);
    EXPECT_NEAR(g.gamma, 4 * (v[1].price + v[2].price - 2 * v[0].price), 5e-5);
    EXPECT_NEAR(g.theta, (v[4].price - v[3].price) / 0.008, 0.01);
    EXPECT_NEAR(g.vega, (v[5].price - v[6].price) / 0.004, 0.03);
    EXPECT_NEAR(g.rho, (v[7].price - v[8].price) / 0.002, 0.05 + 1e-3 * std::fabs(g.rho));
  }
};
INSTANTIATE_ON_DEVICES(AutoPricing, "cpu", "cuda");

TEST_P(AutoPricing, MeetsItsBoundsOnTheReferenceData) {
  REQUIRE_REFERENCE_DATA();
  for (const auto& [file, bound] :
       std::map<std::string, double>{{"ordinary_book.csv", 1e-5},
                                     {"american_hard.csv", 2e-4},
                                     {"published.csv", 2e-4},
                                     {"discrete_dividends.csv", 5e-4},
                                     {"published_dividends.csv", 5e-4}}) {
    OptionMaker maker;
    const std::vector<OptionMaker::Published> rows = maker.FromReferenceData(file);
    std::vector<Option> book(rows.size());
    std::ranges::transform(rows, book.begin(), &OptionMaker::Published::option);
    const std::vector<Quote> quotes = Price(book);
    for (size_t i = 0; i < rows.size(); ++i) {
      EXPECT_NEAR(quotes[i].price, rows[i].price,
                  rows[i].tolerance + bound * std::max(book[i].strike / 100, 1.0))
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
  EXPECT_NEAR(PriceOne(put).price, reference::SolvePde(put, 1600).price, 5e-4);
}

TEST_P(AutoPricing, GreeksMatchDifferencesOfAnIndependentPrice) {
  OptionMaker maker;
  for (const bool call : {false, true}) {
    ExpectGreeks({false, call, 100, 105, 0.04, 0.02, 0.3, 0.8});
    ExpectGreeks({true, call, 100, 98, 0.04, 0.05, 0.25, 1.5});
    ExpectGreeks({true, call, 100, 100, call ? -0.03 : -0.01, call ? -0.01 : -0.03, 0.12, 3});
    ExpectGreeks(maker.With({true, call, 100, 100, 0.05, 0, 0.3, 1}, {{0.3, 2}, {0.8, 2}}));
  }
}

// From far out of the money, through the exercise boundary, to deep inside it.
TEST_P(AutoPricing, GreeksAreSmoothAcrossStrikesAndExactWhereExercised) {
  OptionMaker maker;
  for (const bool with_dividend : {false, true}) {
    std::vector<Option> book;
    for (int i = 0; i <= 400; ++i) {
      book.push_back(maker.With({true, false, 100, 70 + i * 0.2, 0.06, 0, 0.2, 1},
                                {{0.9, with_dividend ? 1.0 : 0}}));
    }
    const std::vector<Quote> q = Price(book, kWithGreeks);
    for (size_t i = 1; i + 1 < book.size(); ++i) {
      const pricing::Greeks& g = q[i].greeks;
      SCOPED_TRACE(Describe(book[i]));
      if (g.delta == -1) {
        EXPECT_TRUE(q[i].price == book[i].strike - 100 && g.gamma == 0 && g.theta == 0 &&
                    g.vega == 0 && g.rho == 0);
      } else if (q[std::min(i + 12, book.size() - 1)].greeks.delta != -1) {
        const auto kink = [&](double pricing::Greeks::* greek) {
          return std::fabs(q[i - 1].greeks.*greek + q[i + 1].greeks.*greek - 2 * g.*greek);
        };
        // The grid is rougher within 5 of the strike at which exercise begins.
        const double rough =
            with_dividend && q[std::min(i + 25, book.size() - 1)].greeks.delta == -1 ? 3 : 1;
        EXPECT_LT(kink(&pricing::Greeks::delta), 1e-4 * rough);
        EXPECT_LT(kink(&pricing::Greeks::gamma), 1e-4 * rough);
        EXPECT_LT(kink(&pricing::Greeks::theta), 0.02 * rough);
        EXPECT_LT(kink(&pricing::Greeks::vega), 0.1);
        EXPECT_LT(kink(&pricing::Greeks::rho), 0.2);
      }
    }
    EXPECT_EQ(q.back().greeks.delta, -1);
  }
}

// A dividend too small to matter sends the same option to the grid.
TEST_P(AutoPricing, GridGreeksMatchTheBoundaryMethodsNearExerciseAndNearARateOfZero) {
  OptionMaker maker;
  std::vector<Option> book = {{true, false, 70, 100, 0.001, 0, 0.2, 1}};
  for (int i = 0; i < 12; ++i) book.push_back({true, false, 86 + 0.2 * i, 100, 0.05, 0, 0.15, 1.5});
  for (const Option& option : book) {
    SCOPED_TRACE(Describe(option));
    const pricing::Greeks expected = PriceOne(option, kWithGreeks).greeks;
    const pricing::Greeks got = PriceOne(maker.With(option, {{0.1, 1e-9}}), kWithGreeks).greeks;
    EXPECT_NEAR(got.delta, expected.delta, 2e-3);
    EXPECT_NEAR(got.gamma, expected.gamma, 0.015 * expected.gamma);
    EXPECT_NEAR(got.theta, expected.theta, 0.06);
    EXPECT_NEAR(got.rho, expected.rho, 0.5);
  }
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
  size_t refused = 0;
  for (size_t row = 0; row < book.size(); row += 2) {
    if (quotes[row].status != RowStatus::kOk || quotes[row + 1].status != RowStatus::kOk) {
      ++refused;
      continue;
    }
    const pricing::Put put = pricing::AsPut(book[row]);
    EXPECT_GE(quotes[row + 1].price, 0) << Describe(book[row]);
    EXPECT_GE(quotes[row].price,
              std::max(put.strike - put.spot, quotes[row + 1].price * (1 - 1e-13)))
        << Describe(book[row]);
    EXPECT_LE(quotes[row].price,
              put.strike * std::max(1.0, std::exp(-put.rate * put.years)) * (1 + 1e-6))
        << Describe(book[row]);
  }
  EXPECT_LT(refused, book.size() / 40);
}

}  // namespace
}  // namespace warpcalc::testing
