// The C++ client's simulation: its columns, its tables and its chunks.
#include <cmath>
#include <numbers>

#include "client/cpp/contracts.h"
#include "tests/server/server_test.h"

namespace warpcalc::testing {
namespace {

using client::Basket;
using ::testing::DoubleEq;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::SizeIs;

constexpr v1::OptionType kCall[] = {v1::OPTION_TYPE_CALL};
constexpr double kHundred[] = {100};
constexpr double kRate[] = {0.04};
constexpr double kVolatility[] = {0.25};
constexpr double kYear[] = {1};
constexpr client::Contracts kCalls{.book = {.type = kCall,
                                            .spot = kHundred,
                                            .strike = kHundred,
                                            .rate = kRate,
                                            .expiry_years = kYear},
                                   .volatility = kVolatility};

// A call on a lognormal forward, by Black's formula.
double Black(double forward, double strike, double deviation) {
  const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const double d = std::log(forward / strike) / deviation + deviation / 2;
  return forward * normal(d) - strike * normal(d - deviation);
}

using SimulationArrays = ServerTest;
INSTANTIATE_ON_DEVICES(SimulationArrays, "cpu", "cuda");

TEST_P(SimulationArrays, AMixedBookAgreesWithFormulas) {
  const std::vector products = {v1::PRODUCT_VANILLA, v1::PRODUCT_ASIAN_ARITHMETIC,
                                v1::PRODUCT_BASKET, v1::PRODUCT_VANILLA, v1::PRODUCT_BEST_OF};
  const std::vector<double> strikes = {100, 100, 0, 100, 100};
  std::vector exercise(5, client::Exercise::kEuropean);
  exercise[3] = client::Exercise::kBermudan;
  const std::vector<uint32_t> dates = {0, 0, 0, 2, 0};
  const std::vector<std::vector<double>> date_lists = {{}, {0.25}, {}, {}, {}};
  std::vector<Basket> baskets(5);
  baskets[2] = {
      .spot = {100, 90}, .volatility = {0.3, 0.4}, .weights = {1, -1}, .correlation = {0}};
  baskets[4] = {.spot = {100, 90}, .volatility = {0.3}};
  client::Contracts contracts = kCalls;
  contracts.book.strike = strikes;
  contracts.product = products;
  contracts.exercise = exercise;
  contracts.dates = dates;
  contracts.date_lists = date_lists;
  contracts.baskets = baskets;

  const client::SimulatedPrices prices =
      client::Simulate(client(), contracts,
                       {.paths = 16384, .greeks = true, .always_simulate = true})
          .value();
  const double discount = std::exp(-0.04);
  const double call = Black(100, 100 * discount, 0.25);  // which is never exercised early
  const double expected[] = {call, discount * Black(100 * std::exp(0.01), 100, 0.125),
                             Black(100, 90, 0.5), call};
  for (size_t row = 0; row < std::size(expected); ++row) {
    EXPECT_NEAR(prices.price.value[row], expected[row],
                5 * prices.price.standard_error[row] + 0.05);
    EXPECT_EQ(prices.method[row], v1::PRICING_METHOD_SIMULATION);
    EXPECT_EQ(prices.paths[row], 16384U);
  }
  EXPECT_NEAR(prices.delta.value[0], std::erfc(-0.285 / std::numbers::sqrt2) / 2, 0.01);
  EXPECT_THAT(prices.rho.standard_error, SizeIs(5));
  EXPECT_EQ(prices.status[4], v1::PRICE_STATUS_INVALID_CORRELATION);
  EXPECT_EQ(prices.usage.device(), device());

  contracts.dates = std::span(dates).first(2);
  EXPECT_TRUE(absl::IsInvalidArgument(client::Simulate(client(), contracts).status()));
}

TEST_P(SimulationArrays, BitsDependOnNeitherChunksNorServers) {
  // Each geometric Asian has a formula, but counts as enough work to end a chunk.
  std::vector<v1::Product> products;
  std::vector<uint32_t> dates;
  for (uint32_t pair = 0; pair < 6; ++pair) {
    products.insert(products.end(), {v1::PRODUCT_ASIAN_ARITHMETIC, v1::PRODUCT_ASIAN_GEOMETRIC});
    dates.insert(dates.end(), {2 + pair, 2});
  }
  client::Contracts contracts = kCalls;
  contracts.product = products;
  contracts.dates = dates;
  const client::SimulatedPrices whole =
      client::Simulate(client(), contracts, {.paths = 16384}).value();

  for (size_t row = 1; row < dates.size(); row += 2) dates[row] = 4096;
  const RunningServer other({"--device", GetParam()});
  double done = 0;
  const client::SimulatedPrices shared =
      client::Simulate(client::Client({server().address() + "," + other.address()}), contracts,
                       {.paths = 16384, .progress = [&](double rows) { done += rows; }})
          .value();
  for (size_t row = 0; row < dates.size(); row += 2) {
    EXPECT_EQ(shared.price.value[row], whole.price.value[row]);
    EXPECT_EQ(shared.price.standard_error[row], whole.price.standard_error[row]);
  }
  EXPECT_NEAR(done, 12, 1e-9);
  EXPECT_GT(other.MetricSum("warpcalc_kernel_duration_seconds_count"), 0);
}

TEST_P(SimulationArrays, ALongRowReportsProgressAndCanBeStopped) {
  const v1::Product asian[] = {v1::PRODUCT_ASIAN_ARITHMETIC};
  const uint32_t dates[] = {1000};
  client::Contracts contracts = kCalls;
  contracts.product = asian;
  contracts.dates = dates;
  std::stop_source stop;
  double done = 0;
  const auto give_up = [&](double rows) {
    done += rows;
    stop.request_stop();
  };
  EXPECT_TRUE(absl::IsCancelled(client::Simulate(client().WithStop(stop.get_token()), contracts,
                                                 {.paths = uint64_t{1} << 32, .progress = give_up})
                                    .status()));
  EXPECT_GT(done, 0);
  EXPECT_LT(done, 1);
}

TEST(ContractTables, EqualDatesAndBasketsGoInOnce) {
  v1::SimulateRequest request;
  client::ContractTables tables(request);
  for (const std::vector<double>& list : {std::vector{0.5, 1.0}, {}, {1.0}, {0.5, 1.0}})
    tables.AddDates(0, list);
  EXPECT_THAT(request.date_lists().years(), ElementsAre(0.5, 1, 1));
  EXPECT_THAT(request.date_lists().list(), ElementsAre(1, 0, 2, 1));

  const std::vector matrix = {1.0, 0.1, 0.2, 0.1, 1.0, 0.3, 0.2, 0.3, 1.0};
  tables.AddBasket(v1::PRODUCT_BASKET, {{9, 9, 9}, {}, {0.2}, {}, {0.1, 0.2, 0.3}});
  tables.AddBasket(v1::PRODUCT_VANILLA, {{9, 9, 9}});
  tables.AddBasket(v1::PRODUCT_BASKET, {{9}, {0}, {0.2, 0.2, 0.2}, {1.0 / 3}, matrix});
  EXPECT_THAT(request.baskets().basket(), ElementsAre(1, 0, 1));
  EXPECT_THAT(request.baskets().weight(), Each(DoubleEq(1.0 / 3)));
  EXPECT_THAT(request.baskets().correlation(), ::testing::ElementsAreArray(matrix));
}

TEST(WorkBudget, AHeavyBatchHasManyChunksAndALongOneNotTooMany) {
  const auto chunks = [](int rows, size_t dates) {
    client::WorkBudget budget((v1::SimulateRequest()));
    int ends = 0;
    for (int row = 0; row < rows; ++row) ends += budget.Spend(dates, 1) ? 1 : 0;
    return ends;
  };
  EXPECT_EQ(chunks(100, 1), 0);
  EXPECT_EQ(chunks(8, 256), 8);
  EXPECT_LT(chunks(100'000, 256), 200);
}

}  // namespace
}  // namespace warpcalc::testing
