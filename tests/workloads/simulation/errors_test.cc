// What a simulation says of its own error, and what it does with contracts that are out of order.
#include <numeric>

#include "absl/strings/str_format.h"
#include "gpu/device/cpu_device.h"
#include "tests/reference/heston.h"
#include "tests/reference/pricing.h"
#include "tests/workloads/simulation/simulation_cases.h"

namespace warpcalc::testing {
namespace {

using Errors = SimulationTest;
INSTANTIATE_ON_DEVICES(Errors, "cpu", "cuda");

constexpr Contract kAsian{.option = {false, true, 100, 100, 0.05, 0, 0.2, 1},
                          .product = Product::kAsianArithmetic,
                          .date_count = 12};
constexpr Contract kHeston{.option = {false, true, 100, 105, 0.03, 0.01, 0, 1},
                           .model = pricing::Model::kHeston,
                           .heston = {0.04, 1.5, 0.06, 0.7, -0.6}};

// The values with many digits are QuantLib's, or come from recursions on the density.
TEST_P(Errors, IntervalsCoverTheTrueValueNineteenTimesInTwenty) {
  const auto exact = [&](const Contract& c) {
    return std::pair{c, PriceIn(SimulateOne(c, {})).mean};
  };
  const Contract barrier{.option = {false, true, 100, 100, 0.08, 0.04, 0.25, 0.5},
                         .product = Product::kBarrier,
                         .barrier_kind = BarrierKind::kDownOut,
                         .barrier = 95,
                         .rebate = 3};
  Contract on_dates = barrier;
  on_dates.date_count = 12;
  const std::map<std::string, std::pair<Contract, double>> families = {
      {"vanilla", {{kCall}, reference::BlackScholes(kCall)}},
      {"Asian", {kAsian, 6.1560362975}},
      {"barrier", {barrier, 6.7924365750}},
      {"barrier on dates", {on_dates, 7.9189209102}},
      {"lookback",
       {{.option = {false, false, 100, 100, 0.1, 0, 0.3, 0.5},
         .product = Product::kLookbackFixed,
         .date_count = 12},
        10.4928595165}},
      {"digital", exact({.option = kCall, .product = Product::kDigitalCash, .cash = 10})},
      {"volatile", exact({.option = {false, true, 100, 100, 0.05, 0, 1.5, 1},
                          .product = Product::kDigitalAsset})},
      {"one-touch",
       {{.option = {false, false, 105, 100, 0.1, 0, 0.2, 0.5},
         .product = Product::kOneTouch,
         .cash = 15},
        9.7263938308}},
      {"several assets",
       {On({.option = {false, false, 0, 100, 0.03, 0, 0, 1}, .product = Product::kWorstOf},
           {{100, 0.01, 0.2, 1}, {100, 0.02, 0.3, 1}, {100, 0.03, 0.4, 1}}, 0.5),
        20.4501433594}},
      {"Bermudan",
       {{.option = {false, false, 100, 110, 0.1, 0, 0.2, 1}, .bermudan = true, .date_count = 10},
        10.4795134546}},
      {"Heston", {kHeston, reference::HestonPrice({kHeston.option, kHeston.heston})}}};
  const size_t runs = SweptRows(on_gpu() ? 1000 : 100);
  for (const auto& [name, family] : families) {
    double covered = 0;
    for (uint64_t seed = 0; seed < runs; ++seed) {
      const Value price = PriceIn(
          SimulateOne(family.first, {.paths = 1024, .seed = seed, .always_simulate = true}));
      covered += std::fabs(price.mean - family.second) <= 1.96 * price.error ? 1 : 0;
    }
    // That is 93 to 97% of a thousand runs.
    const auto count = static_cast<double>(runs);
    EXPECT_NEAR(covered / count, 0.95, 0.02 * std::sqrt(1000 / count)) << name;
    absl::PrintF("%s: %.1f%% of %d\n", name, 100 * covered / count, runs);
  }
}

TEST_P(Errors, APayoffThatNoPathReachedHasAnErrorThatCoversIt) {
  for (const Product product : {Product::kVanilla, Product::kDigitalCash, Product::kDigitalAsset,
                                Product::kAsianGeometric, Product::kOneTouch}) {
    Contract far{.option = kCall, .product = product, .cash = 100};
    far.option.strike = 350;
    far.date_count = product == Product::kAsianGeometric ? 4 : 0;
    const Value price = PriceIn(SimulateOne(far, {.paths = 1024, .always_simulate = true}));
    EXPECT_LT(price.mean, 1e-4);
    EXPECT_GT(price.error, 1e-2);
    EXPECT_TRUE(Agrees(price, PriceIn(SimulateOne(far, {})).mean));
  }
}

TEST_P(Errors, ATargetIsMetWithFewPathsOrElseIsSaidNotToBe) {
  const Estimate met = SimulateOne(kAsian, {.paths = 1 << 30, .target_error = 2e-4});
  EXPECT_EQ(met.status, RowStatus::kOk);
  EXPECT_LE(PriceIn(met).error, 2e-4);
  EXPECT_GT(PriceIn(SimulateOne(kAsian, {.paths = met.paths / 4})).error, 2e-4);
  EXPECT_TRUE(Agrees(PriceIn(met), 6.1560362975));

  for (const Settings& settings : {Settings{.paths = 8192, .target_error = 2e-4},
                                   Settings{.paths = 1 << 30, .target_error = 1e-9}}) {
    const Estimate missed = SimulateOne(kAsian, settings);
    EXPECT_EQ(missed.status, RowStatus::kTargetNotMet);
    EXPECT_LE(missed.paths, 8192U);
    EXPECT_TRUE(Agrees(PriceIn(missed), 6.1560362975));
  }
}

TEST_P(Errors, ResultsHaveTheSameBitsWhateverTheBatchAndTheTasks) {
  const Contract bermudan{.option = kPut, .bermudan = true, .date_count = 7};
  Contract long_asian = kAsian;
  long_asian.date_count = 300;
  const std::vector<Contract> book = {kAsian, bermudan, long_asian, {kCall}, bermudan, kAsian};
  Settings settings{.paths = 1 << 14, .target_error = 1e-3, .seed = 5, .always_simulate = true};
  const std::vector<Estimate> together = Simulate(book, settings);
  settings.processors = 7;
  for (size_t row = 0; row < book.size(); ++row) {
    const Estimate alone = SimulateOne(book[row], settings);
    EXPECT_EQ(PriceIn(alone).mean, PriceIn(together[row]).mean);
    EXPECT_EQ(PriceIn(alone).error, PriceIn(together[row]).error);
  }
  ++settings.seed;
  EXPECT_NE(PriceIn(SimulateOne(kAsian, settings)).mean, PriceIn(together[0]).mean);
}

TEST_P(Errors, ABadContractFailsAloneWithItsCause) {
  const std::vector<double> unordered = {0.5, 0.4};
  const std::vector<double> late = {0.5, 1.1};
  const std::vector<double> lopsided = {1, 0.5, 0.4, 1};
  const std::vector<Asset> three(3, {100, 0, 0.2, 1});
  const Contract basket{.option = kCall, .product = Product::kBasket};
  const auto with = [](Contract c, auto change) { return change(c), c; };
  const std::vector<std::pair<Contract, RowStatus>> cases = {
      {kAsian, RowStatus::kOk},
      {with(kAsian, [](auto& c) { c.option.spot = 0; }), RowStatus::kInvalidSpot},
      {with(kAsian, [](auto& c) { c.option.strike = -1; }), RowStatus::kInvalidStrike},
      {with(kAsian, [](auto& c) { c.option.volatility = 2.1; }), RowStatus::kVolatilityTooHigh},
      {with(kAsian, [](auto& c) { c.option.rate = 7, c.option.expiry_years = 2; }),
       RowStatus::kOutOfRange},
      {with(kAsian, [](auto& c) { c.option.american = true; }), RowStatus::kInvalidStyle},
      {with(kAsian, [](auto& c) { c.bermudan = true; }), RowStatus::kInvalidStyle},
      {with(kAsian, [](auto& c) { c.date_count = 0; }), RowStatus::kInvalidDates},
      {with(kAsian, [](auto& c) { c.date_count = 4097; }), RowStatus::kInvalidDates},
      {with(kAsian, [](auto& c) { c.past_fixings = 3; }), RowStatus::kInvalidHistory},
      {with(kAsian, [](auto& c) { c.running_average = 90; }), RowStatus::kInvalidHistory},
      {{.option = kCall, .product = Product::kBarrier, .date_list = unordered},
       RowStatus::kInvalidDates},
      {{.option = kCall, .product = Product::kBarrier, .date_list = late},
       RowStatus::kInvalidDates},
      {{.option = kCall, .product = Product::kBarrier, .barrier = 90}, RowStatus::kInvalidBarrier},
      {{.option = kCall, .product = Product::kDigitalCash}, RowStatus::kInvalidCash},
      {{.option = kPut, .bermudan = true}, RowStatus::kInvalidDates},
      {{.option = {false, true, 100, NAN, 0, 0, 0.2, 1}, .product = Product::kLookbackFloating},
       RowStatus::kOk},
      {with(kAsian, [](auto& c) { c.cash = c.running_extreme = HUGE_VAL; }), RowStatus::kOk},
      {On(basket, three, -0.50000001), RowStatus::kOk},
      {basket, RowStatus::kInvalidAssets},
      {with(kAsian, [](auto& c) { c.option = {false, false, 100, 100, 0, 0, 5, 1}; }),
       RowStatus::kOk},
      {On({kCall}, three, 0), RowStatus::kInvalidAssets},
      {On(basket, three, -0.5), RowStatus::kOk},
      {On(basket, three, -0.51), RowStatus::kInvalidCorrelation},
      {On(basket, three, NAN), RowStatus::kInvalidCorrelation},
      {with(On(basket, {three[0], three[1]}, 0), [&](auto& c) { c.correlation = lopsided; }),
       RowStatus::kInvalidCorrelation},
      {On(basket, {three[0], {100, 0, -0.2, 1}}, 0), RowStatus::kInvalidVolatility}};
  std::vector<Contract> book;
  book.reserve(cases.size());
  for (const auto& [contract, status] : cases) book.push_back(contract);
  const std::vector<Estimate> results = Simulate(book, {.paths = 64});
  for (size_t row = 0; row < cases.size(); ++row) {
    EXPECT_EQ(results[row].status, cases[row].second) << row;
    EXPECT_EQ(std::isnan(PriceIn(results[row]).mean), cases[row].second != RowStatus::kOk) << row;
  }
}

TEST_P(Errors, ABarrierAlreadyCrossedHasActedUnlessItIsWatchedOnDates) {
  Contract c{.option = kPut,
             .product = Product::kBarrier,
             .barrier_kind = BarrierKind::kDownOut,
             .barrier = 100,
             .rebate = 2};
  for (const Settings& settings : {Settings(), Paths(1024)}) {
    c.barrier_kind = BarrierKind::kDownOut;
    EXPECT_NEAR(PriceIn(SimulateOne(c, settings)).mean, 2, 1e-6);
    c.barrier_kind = BarrierKind::kDownIn;
    EXPECT_NEAR(PriceIn(SimulateOne(c, settings)).mean, PriceIn(SimulateOne({kPut}, settings)).mean,
                1e-6);
  }
  // Watched only at expiry, a call that knocks in below its strike pays nothing but its rebate.
  c.option = kCall;
  c.date_count = 1;
  const Contract digital{.option = kCall, .product = Product::kDigitalCash, .cash = 2};
  EXPECT_TRUE(Agrees(PriceIn(SimulateOne(c, Paths(1024))), PriceIn(SimulateOne(digital, {})).mean));
}

TEST_P(Errors, WithNoTimeOrNoVolatilityAPathFollowsItsForward) {
  std::mt19937_64 random(3);
  for (int product = 0; product < 12; ++product) {
    for (const bool expired : {false, true}) {
      Contract c = WithFormula(static_cast<Product>(product), random);
      (expired ? c.option.expiry_years : c.option.volatility) = expired ? 1e-9 : 1e-5;
      const Value nearly = PriceIn(SimulateOne(c, {.paths = 4096}));
      (expired ? c.option.expiry_years : c.option.volatility) = 0;
      const Estimate estimate = SimulateOne(c, {.paths = 4096, .greeks = true});
      EXPECT_EQ(estimate.status, RowStatus::kOk) << product;
      EXPECT_NEAR(PriceIn(estimate).mean, nearly.mean, 3e-3) << product;
    }
  }
}

TEST_P(Errors, AHeavyTailIsTakenOutOfAVanillaAndRefusedInAnAsianCall) {
  Contract c = kHeston;
  c.option.expiry_years = 3;
  c.heston = {0.3, 0.2, 0.3, 2, 0.9};
  const Estimate vanilla = SimulateOne(c, Paths(2048));
  EXPECT_TRUE(Agrees(PriceIn(vanilla), reference::HestonPrice({c.option, c.heston})));
  c.product = Product::kAsianArithmetic;
  c.date_count = 4;
  EXPECT_EQ(SimulateOne(c, {.paths = 64}).status, RowStatus::kVolatilityTooHigh);
  c.option.call = false;
  EXPECT_EQ(SimulateOne(c, {.paths = 64}).status, RowStatus::kOk);
}

// Each of these prices changes shape over far less than the spot's spread at expiry.
TEST_P(Errors, GreeksKeepWithinTheirErrorsWhereThePriceBendsSharply) {
  const std::vector<double> tomorrow = {1.0 / 365};
  const pricing::Option drifting{false, true, 100, 90, 0.1, 0, 0.03, 5};
  Contract wild = kHeston;
  wild.heston = {0.04, 1.5, 0.04, 3, 0.9};
  wild.option.strike = 100;
  const std::vector<Contract> book = {
      {.option = kCall, .product = Product::kAsianGeometric, .date_list = tomorrow},
      {.option = drifting,
       .product = Product::kBarrier,
       .barrier_kind = BarrierKind::kDownOut,
       .barrier = 99.5},
      {.option = drifting, .product = Product::kLookbackFloating},
      {.option = {false, true, 100, 100, 0.05, 0, 0.02, 1.0 / 8760},
       .product = Product::kDigitalCash,
       .cash = 1},
      On({.option = {false, true, 0, 0, 0.05, 0, 0, 1}, .product = Product::kBasket},
         {{100, 0, 0.2, 1}, {100, 0, 0.2, -1}}, 0.9999),
      wild};
  Settings settings = Paths(4096);
  settings.greeks = true;
  for (size_t row = 0; row < book.size(); ++row) {
    const Estimate simulated = SimulateOne(book[row], settings);
    const Estimate exact = SimulateOne(book[row], {.greeks = true});
    for (size_t i = 1; i < exact.figures.size(); ++i)
      EXPECT_TRUE(Agrees(simulated.figures[i], exact.figures[i].mean))
          << "row " << row << ", " << i;
  }

  const Estimate expired = SimulateOne({.option = {false, true, 100, 99.95, 0, 0, 0.2, 0},
                                        .product = Product::kDigitalCash,
                                        .cash = 1},
                                       settings);
  EXPECT_NEAR(expired.figures[pricing::paths::kDelta].mean, 0, 1e-9);
}

// The paths' bumps, applied to exact prices, show their own error with no noise to hide it.
TEST_P(Errors, BumpsAreNarrowEnoughForASharpPeakOrAssetsThatMoveTogether) {
  using pricing::paths::Bumps;
  std::vector<Contract> book;
  for (const double correlation : {-0.99, -0.9, 0.0, 0.9, 0.99}) {
    for (const double strike : {95, 100, 105, 110}) {
      Contract& wild = book.emplace_back(kHeston);
      wild.heston = {0.04, 1.5, 0.04, 3, correlation};
      wild.option.strike = strike;
    }
  }
  for (const double correlation : {0.9, 0.99, 0.9999}) {
    book.push_back(On({.option = {false, true, 0, 0, 0.05, 0, 0, 1}, .product = Product::kBasket},
                      {{100, 0, 0.2, 1}, {100, 0, 0.2, -1}}, correlation));
  }
  // An exchange is a vanilla on the ratio of its assets. A copy's option stands for the first.
  const auto price_of = [&](const Contract& c) {
    if (c.assets.empty()) return PriceIn(SimulateOne(c, {})).mean;
    const double first = c.option.volatility;
    const double ratio = std::sqrt(first * first + 0.04 - 0.4 * c.correlation[1] * first);
    return reference::BlackScholes({false, true, c.option.spot, 100, 0, 0, ratio, 1});
  };
  for (size_t row = 0; row < book.size(); ++row) {
    const Estimate exact = SimulateOne(book[row], {.greeks = true});
    pricing::paths::Plan plan(book[row]);
    ASSERT_EQ(plan.Check(), RowStatus::kOk);
    const Bumps bumps(plan.contract(), Bumps::kForPaths);
    Bumps::Weights prices{};
    for (int copy = 0; copy < Bumps::kCopies; ++copy)
      prices[copy] = price_of(bumps.Copy(plan.contract(), copy));
    for (const auto figure :
         {pricing::paths::kDelta, pricing::paths::kGamma, pricing::paths::kVega}) {
      const double right = exact.figures[figure].mean;
      EXPECT_NEAR(
          std::inner_product(prices.begin(), prices.end(), bumps.WeightsOf(figure).begin(), 0.0),
          right, 5e-3 * std::fabs(right) + 1e-6)
          << "row " << row << ", " << int{figure};
    }
  }
}

// Watched on n dates, the price is below the continuous one by a series in the root of 1 / n.
TEST_P(Errors, TheBiasOfWatchingContinuouslyUnderHestonIsBounded) {
  Contract c = kHeston;
  c.option.expiry_years = 0.5;
  c.heston = {0.04, 1.5, 0.04, 0.9, -0.9};
  c.product = Product::kLookbackFixed;
  c.option.strike = 100;
  const Estimate continuous = SimulateOne(c, Paths(2048));
  c.date_count = 64;
  const Value few = PriceIn(SimulateOne(c, Paths(2048)));
  c.date_count = 1024;
  const Value many = PriceIn(SimulateOne(c, Paths(2048)));
  EXPECT_TRUE(Agrees(PriceIn(continuous), (4 * many.mean - few.mean) / 3,
                     continuous.bias + 2 * many.error));
  absl::PrintF("continuous %.4f with a bias of up to %.4f; extrapolated %.4f\n",
               PriceIn(continuous).mean, continuous.bias, (4 * many.mean - few.mean) / 3);
}

// Seeded, and often at the ends of the ranges.
TEST_P(Errors, AwkwardHestonOptionsAreRightOrRefused) {
  std::mt19937_64 random(4);
  int priced = 0;
  for (size_t i = 0; i < SweptRows(on_gpu() ? 300 : 40); ++i) {
    reference::HestonOption given = reference::AwkwardHeston(random);
    const Contract c{
        .option = given.option, .model = pricing::Model::kHeston, .heston = given.heston};
    const Estimate estimate =
        SimulateOne(c, {.paths = on_gpu() ? 16384U : 256U, .always_simulate = true});
    if (estimate.status != RowStatus::kOk) continue;
    ++priced;
    const pricing::Heston& h = c.heston;
    EXPECT_TRUE(Agrees(PriceIn(estimate), reference::HestonPrice(given), estimate.bias))
        << Describe(c.option) << " with " << h.variance << ' ' << h.mean_reversion << ' '
        << h.long_variance << ' ' << h.vol_of_variance << ' ' << h.variance_correlation;
  }
  EXPECT_GT(priced, 20);
}

using OnACard = SimulationTest;
INSTANTIATE_ON_DEVICES(OnACard, "cuda");

// The CPU walks the same paths in doubles, so the difference is the floats' alone.
TEST_P(OnACard, FloatsMoveAPriceByLessThanTheErrorAllowsForThem) {
  Contract daily = kAsian;
  daily.date_count = 252;
  const std::vector<Contract> book = {
      {kCall},
      daily,
      {.option = kCall, .product = Product::kAsianGeometric, .date_count = 4096},
      {.option = kPut, .product = Product::kLookbackFloating, .date_count = 252},
      On({.option = kCall, .product = Product::kBestOf}, std::vector<Asset>(16, {100, 0, 0.3, 1}),
         0.3),
      kHeston};
  Rig cpu(std::make_unique<CpuDevice>());
  for (const Contract& contract : book) {
    const Settings settings{.paths = 1 << 13, .always_simulate = true};
    pricing::paths::Simulator in_doubles({&contract, 1}, settings);
    for (Jobs jobs; !(jobs = in_doubles.NextJobs()).empty();) cpu.Run(jobs);
    const double shift =
        PriceIn(SimulateOne(contract, settings)).mean - PriceIn(in_doubles.results()[0]).mean;
    EXPECT_LT(std::fabs(shift), 2e-5);
    absl::PrintF("floats add %+.1e per 100\n", shift);
  }
}

uint32_t Coordinate(uint32_t point, int dimension) {
  return pricing::paths::ReversedSobol(point, dimension / 4).of[dimension % 4];
}

// Each coordinate of 2^k points has one in every interval of 2^-k, and the first two fill every
// box.
TEST(Sobol, ScrambledPointsAreStratified) {
  constexpr uint32_t kBits = 13;
  const pricing::paths::Scramble scramble{0x12345678, 0x9ABCDEF0};
  const auto count_cells = [](auto cell_of) {
    std::set<uint32_t> cells;
    for (uint32_t point = 0; point < 1 << kBits; ++point) cells.insert(cell_of(5U << 25 | point));
    return cells.size();
  };
  const auto top = [&](uint32_t point, int dimension, uint32_t bits) {
    return scramble(Coordinate(point, dimension)) >> (32 - bits);
  };
  for (int dimension = 0; dimension < pricing::paths::kDimensions; ++dimension)
    EXPECT_EQ(count_cells([&](uint32_t p) { return top(p, dimension, kBits); }), 1U << kBits);
  EXPECT_EQ(count_cells([&](uint32_t p) { return top(p, 0, 6) << 7 | top(p, 1, 7); }), 1U << kBits);
}

// From SciPy's unscrambled generator, which takes the points in the order of their Gray codes.
TEST(Sobol, MatchesSciPy) {
  constexpr uint32_t kIndex = 987'654'321;
  constexpr std::array<uint32_t, 16> kTop30Bits = {
      634299257, 588744139, 441832943, 941771845, 136733903, 8391713,   712896393, 761459393,
      530897017, 251132351, 741103407, 438429533, 810456877, 577182585, 574251629, 1008734809};
  for (int dimension = 0; dimension < pricing::paths::kDimensions; ++dimension) {
    EXPECT_EQ(pricing::paths::Reversed(Coordinate(kIndex ^ kIndex >> 1, dimension)) >> 2,
              kTop30Bits[dimension]);
  }
}

}  // namespace
}  // namespace warpcalc::testing
