// The Greeks, and the flag that says to exercise.
#include <cmath>

#include "absl/strings/str_format.h"
#include "tests/reference/pde.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {
namespace {

using pricing::Option;

constexpr std::array kNames = {"delta", "gamma", "theta", "vega", "rho"};
using Five = std::array<double, kNames.size()>;

Five ArrayOf(const pricing::Greeks& g) { return {g.delta, g.gamma, g.theta, g.vega, g.rho}; }

class Greeks : public PricingTest {
 protected:
  void ExpectWithinBounds(const std::vector<Option>& book) {
    const std::vector<Quote> quotes = Price(book, kWithGreeks);
    const std::vector<reference::GreekEstimates> expected = reference::SolveAllForGreeks(book);
    Five worst{};
    size_t sharp = 0;
    for (size_t row = 0; row < book.size(); ++row) {
      const Five got = ArrayOf(quotes[row].greeks);
      for (size_t i = 0; i < got.size(); ++i) {
        const auto [value, uncertainty] = expected[row][i];
        const double bound = reference::BoundOfGreek(i, book[row], value);
        EXPECT_NEAR(got[i], value, bound + uncertainty)
            << kNames[i] << " of " << Describe(book[row]);
        if (uncertainty > bound / 2) continue;
        worst[i] = std::max(worst[i], std::fabs(got[i] - value) / bound);
        ++sharp;
      }
    }
    EXPECT_GT(sharp, book.size() * kNames.size() * 8 / 10);
    absl::PrintF("worst shares of the bounds %.2f %.2f %.2f %.2f %.2f, over %d of %d Greeks\n",
                 worst[0], worst[1], worst[2], worst[3], worst[4], sharp,
                 book.size() * kNames.size());
  }

  bool IsExercised(const Option& o) {
    const Quote quote = PriceOne(o, kWithGreeks);
    return quote.exercise_now && quote.greeks.theta == 0;
  }

  // The spot, to within a millionth, at which an option that is held at `held` starts to be
  // exercised.
  double BoundaryOf(Option o, double held, double exercised) {
    while (std::fabs(held - exercised) > 1e-6 * held) {
      o.spot = (held + exercised) / 2;
      (IsExercised(o) ? exercised : held) = o.spot;
    }
    return held;
  }

  // Against central differences of the independent solver's prices.
  void ExpectDifferences(const Option& o) {
    SCOPED_TRACE(Describe(o));
    std::vector<Option> book = {o};
    const auto bump = [&](double Option::* field, double by) {
      for (const double sign : {1, -1}) {
        Option bumped = o;
        bumped.*field += sign * by;
        std::vector dividends(o.dividends.begin(), o.dividends.end());
        for (pricing::Dividend& d : dividends)
          d.years += field == &Option::expiry_years ? sign * by : 0;
        book.push_back(maker_.With(bumped, dividends));
      }
    };
    bump(&Option::spot, 0.5);
    bump(&Option::expiry_years, 0.004);
    bump(&Option::volatility, 0.002);
    bump(&Option::rate, 0.001);
    const std::vector<reference::Estimate> v = reference::SolveAll(book);
    const pricing::Greeks g = PriceOne(o, kWithGreeks).greeks;
    EXPECT_NEAR(g.delta, v[1].value - v[2].value, 1e-4);
    EXPECT_NEAR(g.gamma, 4 * (v[1].value + v[2].value - 2 * v[0].value), 5e-5);
    EXPECT_NEAR(g.theta, (v[4].value - v[3].value) / 0.008, 0.01);
    EXPECT_NEAR(g.vega, (v[5].value - v[6].value) / 0.004, 0.03);
    EXPECT_NEAR(g.rho, (v[7].value - v[8].value) / 0.002, 0.05 + 1e-3 * std::fabs(g.rho));
  }

  OptionMaker maker_{1};
};
INSTANTIATE_ON_DEVICES(Greeks, "cpu", "cuda");

TEST_P(Greeks, MatchDifferencesOfAnIndependentPrice) {
  for (const bool call : {false, true}) {
    ExpectDifferences({false, call, 100, 105, 0.04, 0.02, 0.3, 0.8});
    ExpectDifferences({true, call, 100, 98, 0.04, 0.05, 0.25, 1.5});
    ExpectDifferences({true, call, 100, 100, call ? -0.03 : -0.01, call ? -0.01 : -0.03, 0.12, 3});
    ExpectDifferences(maker_.With({true, call, 100, 100, 0.05, 0, 0.3, 1}, {{0.3, 2}, {0.8, 2}}));
  }
}

TEST_P(Greeks, MeetTheirBoundsOnTheReferenceData) {
  REQUIRE_REFERENCE_DATA();
  for (const Published& row : FromReferenceData("greeks.csv", maker_)) {
    SCOPED_TRACE(Describe(row.option));
    const Quote quote = PriceOne(row.option, kWithGreeks);
    EXPECT_NEAR(quote.price, row.number("price_reference"), 5e-4 + row.number("price_tolerance"));
    for (size_t i = 0; i < kNames.size(); ++i) {
      const std::string name = kNames[i];
      const double expected = row.number(name + "_reference");
      EXPECT_NEAR(
          ArrayOf(quote.greeks)[i], expected,
          reference::BoundOfGreek(i, row.option, expected) + row.number(name + "_tolerance"))
          << name;
    }
  }
}

TEST_P(Greeks, HoldBesideTheBoundaryAndAMinuteBeforeAnExDate) {
  const auto put_at = [&](double spot) {
    return PriceOne(
        maker_.With({true, false, spot, 100, 0.05, 0, 0.25, 180.0 / 365}, {{120.0 / 365, 0.5}}),
        kWithGreeks);
  };
  EXPECT_NEAR(put_at(78.6).price, 21.40105, 5e-4);
  EXPECT_NEAR(put_at(79.1).greeks.theta, -0.185, 5e-3);
  EXPECT_NEAR(put_at(78.8).greeks.vega, 1.24, 0.02);
  const Quote beside = put_at(78.5);
  EXPECT_NEAR(beside.greeks.gamma, 0.026, 5e-4);
  EXPECT_NEAR(beside.greeks.vega, 0.475, 0.02);
  EXPECT_NEAR(beside.greeks.rho, -0.706, 0.02);
  const Option call =
      maker_.With({true, true, 107.98, 100, 0.045, 0, 0.25, 30.0 / 365}, {{1.0 / 365 / 1440, 1}});
  EXPECT_NEAR(PriceOne(call, kWithGreeks).greeks.vega, 0.969, 0.02);
}

TEST_P(Greeks, SweepOfTheMarket) {
  int count = 0;
  ExpectWithinBounds(SweptBook(30, [&] {
    const Option o = ++count % 4 == 0 ? maker_.Chain()[count * 37 % 300] : maker_.OfTheMarket();
    return count % 3 == 0 ? maker_.WithCurves(o) : o;
  }));
}

TEST_P(Greeks, SweepAroundTheEdgesOfTheFastGrid) {
  ExpectWithinBounds(SweptBook(20, [&] { return maker_.Stretched(); }));
}

TEST_P(Greeks, SweepOfPutsOnTheVergeOfExercise) {
  ExpectWithinBounds(SweptBook(10, [&] { return maker_.OnTheVerge(); }));
}

// Ordinary steps leave vega or rho of these outside its bound, by up to 2.9 times.
TEST_P(Greeks, HoldForPutsThatTurnOnWhenTheyAreExercised) {
  OptionMaker maker(2);
  std::vector<Option> all(21374);
  std::ranges::generate(all, [&] { return maker.OnTheVerge(); });
  std::vector<Option> book;
  for (const int row : {560, 2024, 5667, 11219, 15856, 15936, 21373}) book.push_back(all[row]);
  OptionMaker other(7);
  std::ranges::generate(all, [&] { return other.OnTheVerge(); });
  for (const int row : {5674, 10027}) book.push_back(all[row]);
  ExpectWithinBounds(book);
}

TEST_P(Greeks, HoldWhereRoundingOrLongStepsWouldSpoilThem) {
  const auto with = [&](const Option& o, const std::string& dividends) {
    Option paying = o;
    paying.dividends = maker_.ReadSchedule(dividends);
    return paying;
  };
  ExpectWithinBounds({
      with({false, true, 7370.68, 100, -0.0573, 0.0314, 0.0527, 0.017}, "0.002:3.6;0.0149:4.37"),
      with({true, false, 1.16, 100, -0.0507, 0.0173, 0.248, 0.241}, "0.027:0.005;0.108:0.005"),
      with({true, false, 23.6, 100, 0.01065, 0.0248, 2.845, 2.459}, "1.4236:2.478"),
      with({false, false, 109.29, 100, 0.0101, -0.00516, 0.0326, 3.787}, "3.094:0.2044"),
      with({true, false, 27.04, 100, 0, 0.00159, 2.36, 0.2707}, "0.0577:2.331;0.2066:2.097"),
      with({true, true, 101.08, 100, 0, 0, 0.5056, 1.9e-4}, "1.433e-5:0.3312;1.0325e-4:0.202"),
      with({true, false, 72.644, 100, 0.034909, 0, 0.13754, 0.85786},
           "0.30024:1.75752;0.80024:1.75752"),
  });
}

TEST_P(Greeks, SweepBesideTheBoundary) {
  std::mt19937_64 random(1);
  ExpectWithinBounds(SweptBook(20, [&] {
    while (true) {
      Option o = random() % 2 == 0 ? maker_.Chain()[random() % 300] : maker_.Listed();
      if (random() % 4 == 0) o = maker_.WithCurves(o);
      const double held = o.strike;
      o.spot = o.call ? 2 * held : held / 2;
      if (!IsExercised(o)) continue;
      const double distance = std::pow(10, std::uniform_real_distribution(-3.7, -1.5)(random));
      o.spot = BoundaryOf(o, held, o.spot) * (o.call ? 1 - distance : 1 + distance);
      return o;
    }
  }));
}

// By the boundary method, on the grid, on a curve, and on the slow grid.
TEST_P(Greeks, HoldUpToTheBoundaryAndAreExactBeyondIt) {
  const Option plain{true, false, 100, 100, 0.06, 0, 0.2, 1};
  Option curved = plain;
  curved.rate = 0;
  curved.rate_curve = maker_.CurveOf({{0.25, 0.06}, {1, 0.04}});
  const Option slow = maker_.With({true, false, 100, 100, 0.06, 0, 0.2, 6}, {{5, 1}});
  const Option call = maker_.With({true, true, 100, 100, 0.02, 0.1, 0.3, 0.7}, {{0.6, 0.5}});
  std::vector<Option> book;
  for (Option o : {plain, maker_.With(plain, {{0.9, 1}}), curved, slow, call}) {
    const double boundary = BoundaryOf(o, 100, o.call ? 400 : 25);
    const double outwards = o.call ? -1 : 1;
    for (const double distance : {2e-4, 1e-3, 3e-3, 1e-2, 3e-2}) {
      o.spot = boundary * (1 + outwards * distance);
      book.push_back(o);
      EXPECT_FALSE(PriceOne(o, kWithGreeks).exercise_now) << Describe(o);
      o.spot = boundary * (1 - outwards * distance);
      const Quote q = PriceOne(o, kWithGreeks);
      EXPECT_TRUE(q.exercise_now) << Describe(o);
      EXPECT_EQ(q.price, o.exercise_value()) << Describe(o);
      EXPECT_EQ(ArrayOf(q.greeks), Five{-outwards}) << Describe(o);
    }
  }
  ExpectWithinBounds(book);
}

// From far out of the money, through the exercise boundary, to deep inside it. A dividend too small
// to matter sends the same option to the grid.
TEST_P(Greeks, OfTheGridMatchTheBoundaryMethodsAtEveryStrike) {
  std::vector<Option> book = {{true, false, 70, 100, 0.001, 0, 0.2, 1}};
  for (int i = 0; i <= 400; ++i) book.push_back({true, false, 100, 70 + i * 0.2, 0.06, 0, 0.2, 1});
  const std::vector<Quote> expected = Price(book, kWithGreeks);
  for (Option& o : book) o = maker_.With(o, {{0.1, 1e-9}});
  const std::vector<Quote> got = Price(book, kWithGreeks);
  for (size_t row = 0; row < book.size(); ++row) {
    EXPECT_EQ(got[row].exercise_now, expected[row].exercise_now) << Describe(book[row]);
    for (size_t i = 0; i < kNames.size(); ++i) {
      const double value = ArrayOf(expected[row].greeks)[i];
      EXPECT_NEAR(ArrayOf(got[row].greeks)[i], value, reference::BoundOfGreek(i, book[row], value))
          << kNames[i] << " of " << Describe(book[row]);
    }
  }
  EXPECT_TRUE(expected.back().exercise_now);
}

// The textbook rule: exercise if the dividend is worth more than the put and the strike's interest.
TEST_P(Greeks, ACallIsExercisedOnTheEveOfItsExDateIfHoldingIsWorthLess) {
  for (const double volatility : {0.0, 0.02, 0.25}) {
    for (const double spot : {99.0, 100.3, 101.0, 104.0, 107.0, 109.0, 120.0}) {
      const Option call{true, true, spot, 100, 0.045, 0, volatility, 30.0 / 365};
      Option held = call;
      held.spot -= std::exp(-0.045 / 365);
      const bool worth_exercising = spot > 100 && PriceOne(held).price < spot - 100;
      SCOPED_TRACE(Describe(call));
      EXPECT_EQ(PriceOne(maker_.With(call, {{1.0 / 365, 1}}), kWithGreeks).exercise_now,
                worth_exercising);
      EXPECT_FALSE(PriceOne(maker_.With(call, {{2.0 / 365, 1}}), kWithGreeks).exercise_now);
    }
  }
  const Option european =
      maker_.With({false, true, 120, 100, 0.045, 0, 0.25, 0.1}, {{1.0 / 365, 1}});
  EXPECT_FALSE(PriceOne(european, kWithGreeks).exercise_now);
}

}  // namespace
}  // namespace warpcalc::testing
