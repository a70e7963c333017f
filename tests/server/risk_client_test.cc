// The C++ client's risk: against Price on shocked rows, and over servers that go away.
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/server/server_test.h"
#include "warpcalc/risk.h"

namespace warpcalc::testing {
namespace {

using client::GroupRisk;
using client::Scenarios;
using client::Shock;
using ::testing::DoubleEq;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::Pointwise;

// Europeans, whose prices are exact, with their groups and underlyings interleaved.
struct Desk {
  Desk(size_t rows, uint32_t groups, uint32_t underlyings) {
    std::mt19937 random(rows);
    const auto between = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    for (size_t row = 0; row < rows; ++row) {
      style.push_back(v1::OPTION_STYLE_EUROPEAN);
      type.push_back(row % 2 == 0 ? v1::OPTION_TYPE_CALL : v1::OPTION_TYPE_PUT);
      spot.push_back(between(80, 120));
      strike.push_back(between(80, 120));
      rate.push_back(between(0, 0.06));
      volatility.push_back(between(0.15, 0.5));
      years.push_back(between(0.1, 2));
      quantity.push_back(between(-10, 10));
      group.push_back(row % groups);
      underlying.push_back(random() % underlyings);
    }
  }

  client::Positions positions() const {
    return {{style, type, spot, strike, rate, {}, years, dividends, curves},
            volatility,
            quantity,
            multiplier,
            group,
            underlying};
  }

  std::vector<v1::OptionStyle> style;
  std::vector<v1::OptionType> type;
  std::vector<double> spot, strike, rate, volatility, years, quantity, multiplier = {100};
  std::vector<std::vector<client::Dividend>> dividends;
  std::vector<std::vector<client::ZeroRate>> curves;
  std::vector<uint32_t> group, underlying;
};

// Every third underlying has no shocks of its own, and the others have them in every second
// scenario.
Scenarios Moves(uint32_t count, uint32_t underlyings) {
  std::mt19937 random(count);
  const auto shock = [&] {
    std::uniform_real_distribution any(-0.1, 0.1);
    return Shock{any(random), any(random), any(random) / 10, static_cast<double>(random() % 20)};
  };
  Scenarios moves{.by_underlying = std::vector<std::vector<client::OwnShock>>(underlyings)};
  for (uint32_t scenario = 0; scenario < count; ++scenario) {
    moves.list.push_back({std::to_string(scenario), shock()});
    for (uint32_t underlying = 0; underlying < underlyings; ++underlying) {
      if (underlying % 3 > 0 && (scenario + underlying) % 2 == 0)
        moves.by_underlying[underlying].push_back({scenario, shock()});
    }
  }
  return moves;
}

// Each group's profit and loss in one scenario, from the prices of shocked rows.
std::vector<double> Repriced(const client::Client& client, const Desk& desk,
                             const Scenarios& scenarios, size_t scenario) {
  Desk shocked = desk;
  for (size_t row = 0; row < desk.spot.size(); ++row) {
    Shock shock = scenarios.list[scenario].shock;
    for (const client::OwnShock& own : scenarios.by_underlying[desk.underlying[row]]) {
      if (own.scenario == scenario) shock = own.shock;
    }
    shocked.spot[row] *= 1 + shock.spot_return;
    shocked.volatility[row] += shock.vol_shift;
    shocked.years[row] -= shock.days / 365;
    if (desk.curves.empty()) {
      shocked.rate[row] += shock.rate_shift;
      continue;
    }
    for (client::ZeroRate& point : shocked.curves[row]) point.rate += shock.rate_shift;
    for (client::Dividend& dividend : shocked.dividends[row]) dividend.years -= shock.days / 365;
  }
  const auto prices = [&](const Desk& of) {
    return client::Price(client, of.positions().book, of.volatility).value().price;
  };
  const std::vector<double> before = prices(desk);
  const std::vector<double> after = prices(shocked);
  std::vector<double> pnl(std::ranges::max(desk.group) + 1);
  for (size_t row = 0; row < before.size(); ++row)
    pnl[desk.group[row]] += desk.quantity[row] * desk.multiplier[0] * (after[row] - before[row]);
  return pnl;
}

std::vector<double> PnlIn(size_t scenario, const client::Risks& risks) {
  std::vector<double> pnl;
  pnl.reserve(risks.groups.size());
  for (const GroupRisk& group : risks.groups) pnl.push_back(group.pnl.at(scenario));
  return pnl;
}

using RiskArrays = ServerTest;
INSTANTIATE_ON_DEVICES(RiskArrays, "cpu", "cuda");

TEST_P(RiskArrays, SumsAgreeWithPricesOverSeveralBatches) {
  const Desk desk(40'001, 7, 11);
  const Scenarios moves = Moves(3, 11);
  uint64_t done = 0;
  const auto count = [&](const v1::Usage& /*usage*/, uint64_t more) { done += more; };
  const client::Risks risks =
      client::Risk(client(), desk.positions(), moves, {.greeks = true, .progress = count}).value();
  EXPECT_EQ(done, desk.spot.size());
  EXPECT_EQ(risks.usage.device(), device());
  for (size_t scenario = 0; scenario < moves.list.size(); ++scenario) {
    EXPECT_THAT(PnlIn(scenario, risks),
                Pointwise(DoubleNear(1e-4), Repriced(client(), desk, moves, scenario)));
  }

  const client::Prices prices =
      client::Price(client(), desk.positions().book, desk.volatility, {.greeks = true}).value();
  const auto sum_of = [&](const std::vector<double>& figure, int spots) {
    double sum = 0;
    for (size_t row = 2; row < figure.size(); row += 7)
      sum += 100 * desk.quantity[row] * figure[row] * std::pow(desk.spot[row], spots);
    return sum;
  };
  const GroupRisk& group = risks.groups.at(2);
  EXPECT_THAT((std::vector{group.value, group.delta, group.gamma, group.rho, group.cash_delta,
                           group.gamma_1pct(), group.vega_point(), group.theta_day()}),
              Pointwise(DoubleNear(1e-4),
                        std::vector{sum_of(prices.price, 0), sum_of(prices.delta, 0),
                                    sum_of(prices.gamma, 0), sum_of(prices.rho, 0),
                                    sum_of(prices.delta, 1), sum_of(prices.gamma, 2) / 100,
                                    sum_of(prices.vega, 0) / 100, sum_of(prices.theta, 0) / 365}));
}

TEST_P(RiskArrays, ChunksCarryTheShocksOfTheirOwnUnderlyings) {
  // The shocks of six underlyings fill a chunk.
  const Desk desk(120, 5, 40);
  const Scenarios moves = Moves(10'000, 40);
  const client::Risks risks = client::Risk(client(), desk.positions(), moves).value();
  for (const size_t scenario : {0, 4'321, 9'999}) {
    EXPECT_THAT(PnlIn(scenario, risks),
                Pointwise(DoubleNear(1e-6), Repriced(client(), desk, moves, scenario)));
  }
  EXPECT_TRUE(server().MetricBecomes(R"(warpcalc_requests_total{code="OK",workload="risk"})", 5));
  EXPECT_THAT(risks.groups[0].delta, IsNan());
}

TEST_P(RiskArrays, RowsKeepTheirCurvesAndDividendsWhenTheyAreReordered) {
  Desk desk(24, 24, 5);
  for (size_t row = 0; row < desk.spot.size(); ++row) {
    const auto step = static_cast<double>(row - row % 2);
    desk.curves.push_back({{0.5, 0.01 + step / 500}, {1, 0.03}});
    desk.dividends.emplace_back(row % 3, client::Dividend{0.09, 1 + step / 5});
  }
  desk.rate.clear();
  desk.multiplier = {0.1};
  const Scenarios moves = Moves(2, 5);
  const client::Risks risks = client::Risk(client(), desk.positions(), moves).value();
  for (const size_t scenario : {0, 1}) {
    EXPECT_THAT(PnlIn(scenario, risks),
                Pointwise(DoubleNear(2e-3), Repriced(client(), desk, moves, scenario)));
  }
}

TEST_P(RiskArrays, AFailedPositionSpoilsOnlyItsGroupAndIsNamed) {
  Desk desk(33'000, 3, 11);
  desk.strike[32'901] = desk.strike[32'904] = -1;
  desk.volatility[4] = 9.99;
  Scenarios moves = Moves(2, 11);
  for (auto& own : moves.by_underlying)
    std::erase_if(own, [](auto& one) { return one.scenario == 1; });
  moves.by_underlying[desk.underlying[4]].clear();
  moves.list = {{"calm", {}}, {"wild", {.vol_shift = 0.05}}};
  const std::vector<GroupRisk> groups =
      client::Risk(client(), desk.positions(), moves).value().groups;

  EXPECT_EQ(groups.at(0).failed, 2U);
  EXPECT_THAT(groups[0].first_failure,
              ::testing::Optional(
                  ::testing::FieldsAre(32'901U, std::nullopt, v1::PRICE_STATUS_INVALID_STRIKE)));
  EXPECT_THAT(groups[0].value, IsNan());
  EXPECT_THAT(groups[0].pnl, Each(IsNan()));
  EXPECT_THAT(groups.at(1).first_failure, ::testing::Optional(::testing::FieldsAre(
                                              4U, 1U, v1::PRICE_STATUS_VOLATILITY_TOO_HIGH)));
  EXPECT_THAT(groups[1].pnl.at(1), IsNan());
  EXPECT_EQ(groups.at(2).failed, 0U);
  EXPECT_TRUE(std::isfinite(groups[2].pnl.at(1)));

  GroupRisk total;
  for (const GroupRisk& group : groups) total.Add(group);
  EXPECT_EQ(total.failed, 3U);
  EXPECT_EQ(total.first_failure.value_or(client::FailedPosition()).row, 4U);
  EXPECT_THAT(client::TailOf(total.pnl, moves).value().value_at_risk, IsNan());
}

TEST_P(RiskArrays, EachPositionComesInOrderFromColumnsOfOneValue) {
  // Holdings, of which each batch is cut into several chunks.
  std::vector<client::PositionBatch> batches(2);
  for (int next = 0; client::PositionBatch& batch : batches) {
    batch.columns = Parse<v1::RiskRequest>(
        "options {style: 1 type: 1 spot: 50 strike: 0 rate: 0 volatility: 0 expiry_years: 0} "
        "group: 9");
    for (int row = 0; row < 700; ++row) batch.columns.add_quantity(next++);
  }
  const Scenarios falls = client::Grid(std::vector(1'000, -0.5)).value();
  double quantity = 0;
  ASSERT_OK(client::RiskOfEachPosition(client(), testing::Each(batches), falls,
                                       [&](const GroupRisk& one) {
                                         EXPECT_EQ(one.value, 50 * quantity);
                                         EXPECT_EQ(one.pnl.at(999), -25 * quantity++);
                                         return absl::OkStatus();
                                       }));
  EXPECT_EQ(quantity, 1'400);

  const auto groups = client::RiskOfBatches(client(), testing::Each(batches), {}).value().groups;
  EXPECT_EQ(groups.at(8).value, 0);
  EXPECT_EQ(groups.at(9).value, 50 * 1'400 * 1'399 / 2);
  EXPECT_EQ(client().Risk(batches[0].columns).value().value(0), 50 * 700 * 699 / 2);
}

TEST_P(RiskArrays, UnfitInputIsRefusedByName) {
  const auto refusal = [&](const Desk& desk, const Scenarios& scenarios) {
    const absl::Status status = client::Risk(client(), desk.positions(), scenarios).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
    return std::string(status.message());
  };
  Desk desk(3, 1, 1);
  EXPECT_THAT(refusal(desk, {std::vector<client::Scenario>(100'001)}), HasSubstr("at most 100000"));
  const std::vector shocks(100'000, 0.0);
  EXPECT_THAT(std::string(client::Grid(shocks, shocks).status().message()),
              HasSubstr("limit of 100000"));
  EXPECT_THAT(refusal(desk, {{{"a", {.vol_shift = NAN}}}}),
              HasSubstr("vol_shift: got nan in scenario a"));
  EXPECT_THAT(refusal(desk, {{{"a", {.days = -1}}}}), HasSubstr("days: got -1"));
  EXPECT_THAT(refusal(desk, {{{"a"}}, {{{1}}}}), HasSubstr("by_underlying: "));
  desk.group[1] = 4'000'000'000;
  EXPECT_THAT(refusal(desk, {}), HasSubstr("groups"));
  desk.quantity.pop_back();
  EXPECT_THAT(refusal(desk, {}), HasSubstr("quantity: got 2 values"));

  for (const auto& [columns, name] :
       {std::pair("quantity: [1, 2] options {spot: [1, 2, 3]}", "quantity: "),
        {"options {dividends {years: 1 amount: 1 sizes: 2 schedule: 1}}", "dividends: "},
        {"options {rate_curves {years: 1 rate: 0 sizes: 1 curve: 2}}", "rate_curves: "},
        {"quantity: 1 scenarios {count: 1}", "scenarios: "}}) {
    const std::vector<client::PositionBatch> batch = {{Parse<v1::RiskRequest>(columns)}};
    EXPECT_THAT(client::RiskOfBatches(client(), testing::Each(batch), {}).status().ToString(),
                HasSubstr(name));
  }
  EXPECT_EQ(server().MetricSum("warpcalc_requests_total"), 0);
}

TEST(RiskFleet, SumsHaveTheSameBitsWhateverServersShareTheWorkOrDie) {
  std::array<std::unique_ptr<RunningServer>, 3> servers;
  std::string addresses;
  for (auto& server : servers) {
    server = std::make_unique<RunningServer>(std::vector<std::string>{"--device", "cpu"});
    addresses += server->address() + ",";
  }
  const Desk desk(900, 4, 500);
  const Scenarios moves = Moves(5'000, 500);
  const auto bits_from = [&](const client::Options& options, bool kills) {
    uint64_t done = 0;
    const auto progress = [&](const v1::Usage& /*usage*/, uint64_t more) {
      done += more;
      if (done < 300 || !std::exchange(kills, false)) return;
      EXPECT_TRUE(Eventually([&] { return servers[0]->MetricSum("warpcalc_requests_total") > 0; }));
      servers[0].reset();
      servers[1].reset();
    };
    const client::Risks risks =
        client::Risk(client::Client(options), desk.positions(), moves, {.progress = progress})
            .value();
    EXPECT_EQ(done, 900U);
    std::vector<uint64_t> bits;
    for (const GroupRisk& group : risks.groups) {
      for (const double pnl : group.pnl) bits.push_back(std::bit_cast<uint64_t>(pnl));
    }
    return bits;
  };
  const std::vector<uint64_t> shared =
      bits_from({.address = addresses, .connections = 2}, /*kills=*/true);
  EXPECT_EQ(shared.size(), 4U * 5'000);
  EXPECT_TRUE(shared ==
              bits_from({.address = servers[2]->address(), .connections = 1}, /*kills=*/false));

  std::stop_source stop;
  const auto give_up = [&](const v1::Usage& /*usage*/, uint64_t /*more*/) { stop.request_stop(); };
  const client::Client stopped = client::Client({servers[2]->address()}).WithStop(stop.get_token());
  EXPECT_TRUE(absl::IsCancelled(
      client::Risk(stopped, desk.positions(), moves, {.progress = give_up}).status()));
}

std::vector<double> ShocksOf(const Scenarios& scenarios, double Shock::* kind) {
  std::vector<double> shocks;
  shocks.reserve(scenarios.list.size());
  for (const client::Scenario& scenario : scenarios.list) shocks.push_back(scenario.shock.*kind);
  return shocks;
}

TEST(Scenarios, AGridVariesTheSpotSlowestAndHasShortNames) {
  const Scenarios grid = client::Grid(std::array{-0.07, -0.0}, std::array{0.0, 0.125}).value();
  std::vector<std::string> names(grid.list.size());
  std::ranges::transform(grid.list, names.begin(), &client::Scenario::name);
  EXPECT_THAT(names, ElementsAre("spot -7% vol +0", "spot -7% vol +12.5", "spot +0% vol +0",
                                 "spot +0% vol +12.5"));
  EXPECT_THAT(ShocksOf(grid, &Shock::vol_shift), ElementsAre(0, 0.125, 0, 0.125));
}

TEST(Scenarios, ThePresetsHaveTheExchangesOrder) {
  const Scenarios span = client::Span({.price_range = 0.3, .vol_range = 1, .days = 2});
  EXPECT_THAT(ShocksOf(span, &Shock::spot_return),
              Pointwise(DoubleEq(), std::vector{0., 0., .1, .1, -.1, -.1, .2, .2, -.2, -.2, .3, .3,
                                                -.3, -.3, .9, -.9}));
  EXPECT_THAT(ShocksOf(span, &Shock::vol_shift),
              ElementsAre(1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0));
  EXPECT_THAT(ShocksOf(span, &Shock::days), Each(2));
  EXPECT_EQ(span.list[13].weight, 1);
  EXPECT_EQ(span.list[14].weight, 0.35);
  EXPECT_EQ(span.list[15].name, "16");
  EXPECT_THAT(
      ShocksOf(client::Tims({.down = 0.1, .up = 0.05}), &Shock::spot_return),
      Pointwise(DoubleEq(), std::vector{-.1, -.08, -.06, -.04, -.02, .01, .02, .03, .04, .05}));
}

TEST(Scenarios, TheTailIsTheLargestWeightedLosses) {
  Scenarios days = client::Grid(std::vector(1'000, 0.0)).value();
  std::vector<double> pnl(1'000);
  std::iota(pnl.rbegin(), pnl.rend(), -500);
  using ::testing::FieldsAre;
  EXPECT_THAT(client::TailOf(pnl, days, 0.99).value(), FieldsAre(-500, 999U, 491, 495.5));
  EXPECT_THAT(client::TailOf(pnl, days, 0.9975).value(), FieldsAre(-500, 999U, 498, 499));
  EXPECT_THAT(client::TailOf(pnl, days, 1 - 1e-15).value(), FieldsAre(-500, 999U, 500, 500));
  EXPECT_EQ(client::TailOf(pnl, days, 1e-15).value().value_at_risk, -499);
  days.list[749].weight = 2;  // which ties with the last
  EXPECT_THAT(client::TailOf(pnl, days, 0.997).value(), FieldsAre(-500, 749U, 499, 1'499 / 3.0));

  for (const double level : {0.0, 1.0, 99.0}) EXPECT_FALSE(client::TailOf(pnl, days, level).ok());
  EXPECT_FALSE(client::TailOf(std::span(pnl).first(999), days).ok());
  pnl[5] = NAN;
  EXPECT_THAT(client::TailOf(pnl, days).value(),
              FieldsAre(IsNan(), std::nullopt, IsNan(), IsNan()));
  days.list[0].weight = -1;
  EXPECT_FALSE(client::TailOf(pnl, days).ok());
}

}  // namespace
}  // namespace warpcalc::testing
