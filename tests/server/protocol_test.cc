// What requests mean, and how bad ones are refused.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/reference/option_maker.h"
#include "tests/reference/pde.h"
#include "tests/reference/pi.h"
#include "tests/reference/pricing.h"
#include "tests/server/server_test.h"

namespace warpcalc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kOption =
    "style: 2 type: 2 spot: 100 rate: 0.05 volatility: 0.2 expiry_years: 1 ";

class Protocol : public ServerTest {
 protected:
  auto Price(const std::string& text) { return client().Price(Parse<v1::PriceRequest>(text)); }
  auto Risk(const std::string& text) { return client().Risk(Parse<v1::RiskRequest>(text)); }
  auto Simulate(const std::string& text) {
    return client().Simulate(Parse<v1::SimulateRequest>(text));
  }
  auto Pi(const std::string& text) { return client().Pi(Parse<v1::PiRequest>(text)); }
  auto Scan(const std::string& text) { return client().Scan(Parse<v1::ScanRequest>(text)); }
  auto Bigint(const std::string& text) { return client().Bigint(Parse<v1::BigintRequest>(text)); }
};
INSTANTIATE_ON_DEVICES(Protocol, "cpu", "cuda");

TEST_P(Protocol, AColumnOfOneValueAppliesToEveryRow) {
  const v1::PriceResponse response =
      Price(kOption + std::string("strike: [90, -1, 110] method: 1 steps: 100")).value();
  EXPECT_THAT(response.status(), ElementsAre(v1::PRICE_STATUS_OK, v1::PRICE_STATUS_INVALID_STRIKE,
                                             v1::PRICE_STATUS_OK));
  EXPECT_TRUE(std::isnan(response.price(1)));
  EXPECT_NEAR(response.price(2), reference::FullTree({true, false, 100, 110, 0.05, 0, 0.2, 1}, 100),
              1e-10);
  EXPECT_EQ(response.steps(), 100U);
  EXPECT_EQ(response.usage().device(), device());
  EXPECT_GT(response.usage().kernel_seconds(), 0);
  EXPECT_GT(response.usage().queue_seconds(), 0);
  EXPECT_GT(response.usage().peak_device_bytes(), 0U);
}

TEST_P(Protocol, TheReplySaysWhichMethodRan) {
  const v1::PriceResponse chosen = Price(
                                       "style: [1, 2, 2, 2] type: 2 spot: 100 strike: 100 rate: "
                                       "0.05 volatility: 0.2 expiry_years: 1 greeks: true "
                                       "dividends {years: [0.7, 0.2, 0.5] amount: [1, 2, -1] "
                                       "sizes: [2, 1] schedule: [0, 0, 1, 2]}")
                                       .value();
  EXPECT_THAT(chosen.method(),
              ElementsAre(v1::PRICING_METHOD_CLOSED_FORM, v1::PRICING_METHOD_BOUNDARY,
                          v1::PRICING_METHOD_GRID, v1::PRICING_METHOD_UNSPECIFIED));
  EXPECT_EQ(chosen.status(3), v1::PRICE_STATUS_INVALID_DIVIDENDS);
  const std::vector<pricing::Dividend> schedule = {{0.2, 2}, {0.7, 1}};
  EXPECT_NEAR(chosen.price(2),
              reference::SolvePde({true, false, 100, 100, 0.05, 0, 0.2, 1, schedule}).value, 5e-4);
  EXPECT_NEAR(chosen.delta(0), -0.363169, 1e-6);
  EXPECT_TRUE(chosen.vega(2) > 30 && std::isnan(chosen.rho(3)));
  EXPECT_EQ(chosen.steps(), 0U);

  const v1::PriceResponse odd =
      Price(kOption + std::string("strike: 100 method: PRICING_METHOD_LR steps: 100")).value();
  EXPECT_EQ(odd.steps(), 101U);
  EXPECT_THAT(odd.method(), ElementsAre(v1::PRICING_METHOD_LR));
  EXPECT_EQ(odd.delta_size(), 0);
}

TEST_P(Protocol, ImpliedVolatilityUndoesAPrice) {
  const std::string rest =
      "style: 2 type: 2 spot: 100 strike: 100 rate: 0.05 expiry_years: 1 dividends {years: 0.5 "
      "amount: 2} ";
  auto request = Parse<v1::ImpliedVolRequest>(rest + "price: [-1, 101]");
  request.add_price(Price(rest + "volatility: 0.3").value().price(0));
  const v1::ImpliedVolResponse response = client().ImpliedVol(request).value();
  EXPECT_THAT(response.status(),
              ElementsAre(v1::PRICE_STATUS_INVALID_PRICE, v1::PRICE_STATUS_ABOVE_UPPER_BOUND,
                          v1::PRICE_STATUS_OK));
  EXPECT_NEAR(response.implied_volatility(2), 0.3, 1e-6);  // the grid works in fp32
}

TEST_P(Protocol, RowsShareCurves) {
  const std::string rest =
      "style: 2 type: 2 spot: 100 strike: [120, 120, 200] expiry_years: 2 "
      "rate_curves {years: [0, 0.5, 2, 7] rate: [9, 0.05, 0.03, 0.04] sizes: [3, 1] curve: [1, 2, "
      "1]} "
      "dividend_yield_curves {years: [1, 3] rate: [0, 0.01]} ";
  const v1::PriceResponse response = Price(rest + "volatility: 0.25 greeks: true").value();
  reference::OptionMaker maker;
  pricing::Option put{true,
                      false,
                      100,
                      120,
                      0,
                      0,
                      0.25,
                      2,
                      {},
                      maker.ReadCurve("0.5:0.05;2:0.03"),
                      maker.ReadCurve("1:0;3:0.01")};
  EXPECT_NEAR(response.price(0), reference::SolvePde(put).value, 2e-4);
  put.rate = 0.04;
  put.rate_curve = {};
  EXPECT_NEAR(response.price(1), reference::SolvePde(put).value, 2e-4);
  EXPECT_THAT(response.exercise_now(), ElementsAre(false, false, true));

  auto request = Parse<v1::ImpliedVolRequest>(rest);
  *request.mutable_price() = response.price();
  const v1::ImpliedVolResponse implied = client().ImpliedVol(request).value();
  EXPECT_NEAR(implied.implied_volatility(0), 0.25, 1e-6);
  EXPECT_NEAR(implied.implied_volatility(1), 0.25, 1e-6);
  EXPECT_EQ(implied.status(2), v1::PRICE_STATUS_NOT_IDENTIFIABLE);
}

TEST_P(Protocol, ABadCurveFailsTheCallAndIsNamed) {
  const auto on = [&](const std::string& curves, const std::string& more = "") {
    return Price(
        "style: 2 type: 2 spot: 100 strike: 100 volatility: 0.2 expiry_years: 1 rate_curves {" +
        curves + "} " + more);
  };
  ExpectInvalid(on("years: [2, 1] rate: [0, 0]"), "rate_curves.years[1]");
  ExpectInvalid(on("years: [1, 1] rate: [0, 0]"), "rate_curves.years[1]");
  ExpectInvalid(on("years: [0, 0] rate: [0, 0]"), "rate_curves.years[1]");
  ExpectInvalid(on("years: [1, nan] rate: [0, 0]"), "rate_curves.years[1]");
  ExpectInvalid(on("years: -1 rate: 0"), "rate_curves.years[0]");
  ExpectInvalid(on("years: 365 rate: 0"), "rate_curves.years[0]");
  ExpectInvalid(on("years: [1, 2] rate: [0, inf]"), "rate_curves.rate[1]");
  ExpectInvalid(on("years: [1, 1.001] rate: [0, 0.05]"), "rate_curves.rate[1]");
  ExpectInvalid(on("years: [1, 2] rate: 0"), "rate_curves.rate");
  ExpectInvalid(on("years: 1 rate: 0 sizes: [1, 0] curve: 1"), "rate_curves.sizes[1]");
  ExpectInvalid(on("sizes: 257"), "rate_curves.sizes[0]");
  ExpectInvalid(on("years: [1, 1] rate: [0, 0] sizes: [1, 1]"), "rate_curves.curve");
  ExpectInvalid(on("years: 1 rate: 0 curve: 0"), "rate_curves.curve[0]");
  ExpectInvalid(on("curve: 1", "rate: 0"), "rate_curves.curve[0]");
  ExpectInvalid(on("years: 1 rate: 0", "rate: 0"), "rate");
  ExpectInvalid(on("years: 1 rate: 0", "method: PRICING_METHOD_CRR"), "method");
  ExpectInvalid(on("years: 1 rate: 0", "dividend_yield_curves {years: [2, 1] rate: [0, 0]}"),
                "dividend_yield_curves.years[1]");
}

TEST_P(Protocol, EmptyBatchesGetEmptyReplies) {
  EXPECT_EQ(Price("").value().price_size(), 0);
  EXPECT_EQ(Scan("settings {op: 1 dtype: 1}").value().items().ByteSizeLong(), 0U);
  EXPECT_EQ(Bigint("").value().status_size(), 0);
}

TEST_P(Protocol, MalformedRequestsNameTheirField) {
  const std::string option = kOption;
  ExpectInvalid(Price(option), "strike");
  ExpectInvalid(Price(option + "strike: [1, 2, 3] spot: 90"), "spot");
  ExpectInvalid(Price(option + "strike: 1 style: 7"), "style[1]");
  ExpectInvalid(Price(option + "strike: 1 type: 0"), "type[1]");
  ExpectInvalid(Price(option + "strike: 1 method: -1"), "method");
  ExpectInvalid(Price(option + "strike: 1 steps: 0"), "steps");
  ExpectPastLimit(Price(option + "strike: 1 steps: 65537"), "steps", 65'536);
  EXPECT_THAT(std::string(Price(option + "strike: 1 steps: 65537").status().message()),
              ::testing::StartsWith("steps: got 65537, expected 1 to 65536 [request id "));

  ExpectInvalid(Price(option + "strike: 1 method: PRICING_METHOD_GRID"), "method");
  ExpectInvalid(Price(option + "strike: 1 dividends {years: [1, 2] amount: 1}"),
                "dividends.amount");
  ExpectInvalid(Price(option + "strike: 1 dividends {years: 1 amount: 1 sizes: 2}"),
                "dividends.sizes");
  ExpectInvalid(Price(option + "strike: 1 dividends {sizes: 4294967295}"), "dividends.sizes[0]");
  ExpectInvalid(Price(option + "strike: 1 dividends {years: 1 amount: 1 sizes: [1, 0]}"),
                "dividends.schedule");
  ExpectInvalid(Price(option + "strike: 1 dividends {years: 1 amount: 1 schedule: 2}"),
                "dividends.schedule[0]");

  ExpectInvalid(Pi(""), "samples");
  ExpectInvalid(Pi("samples: 2 first_sample: 18446744073709551615"), "samples");

  ExpectInvalid(Scan("items {ints: 1}"), "settings.op");
  ExpectInvalid(Scan("settings {op: 1 dtype: 99}"), "settings.dtype");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1 overflow: 9}"), "settings.overflow");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1} items {raw: 'abcde'}"), "items.raw");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1} items {floats: 1}"), "items");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1} items {ints: 1 raw: 'abcd'}"), "items");
  ExpectInvalid(Scan("settings {op: 1 dtype: 1} items {ints: [1, 2147483648]}"), "items.ints[1]");
  ExpectInvalid(Scan("settings {op: 1 dtype: 5} items {floats: 1e39}"), "items.floats[0]");

  ExpectInvalid(Bigint("a {text: '1'} b {text: '1'}"), "op");
  ExpectInvalid(Bigint("op: 99 a {text: '1'} b {text: '1'}"), "op[0]");
  ExpectInvalid(Bigint("op: BIGINT_OP_MODEXP a {text: '1'} b {text: '1'}"), "m");
  ExpectInvalid(Bigint("op: 1 a {text: '1,2,3'} b {text: '1,2'}"), "b");
  ExpectInvalid(Bigint("op: 1 a {text: '1' sizes: 0} b {text: '1'}"), "a");
  ExpectInvalid(Bigint("op: 1 a {magnitudes: 'ab' sizes: 3} b {text: '1'}"), "a.sizes");
  ExpectInvalid(
      Bigint("op: 1 a {sizes: [-9223372036854775808, -9223372036854775808]} b {text: '1'}"),
      "a.sizes");
  ExpectInvalid(Bigint("op: 1 a {text: '1'} b {text: '1'} result_form: 5"), "result_form");
}

TEST_P(Protocol, RiskRefusesUnfitScenariosAndColumnsByName) {
  const std::string two = "options {" + std::string(kOption) + "strike: [90, 100]} ";
  const std::string held = two + "quantity: 1 ";
  ExpectInvalid(Risk(two), "quantity");
  ExpectInvalid(Risk(two + "quantity: [1, 2, 3]"), "options");
  ExpectInvalid(Risk("options {" + std::string(kOption) + "strike: 1 method: 1} quantity: 1"),
                "options.method");
  ExpectInvalid(Risk(held + "scenarios {count: 2 spot_return: [0, 1, 2]}"),
                "scenarios.spot_return");
  ExpectInvalid(Risk(held + "scenarios {vol_shift: 0.1}"), "scenarios.vol_shift");
  ExpectInvalid(Risk(held + "scenarios {count: 2 rate_shift: [0, nan]}"),
                "scenarios.rate_shift[1]");
  ExpectInvalid(Risk(held + "scenarios {count: 1 days: -1}"), "scenarios.days[0]");
  ExpectInvalid(Risk(held + "underlying: [0, 2] scenarios {count: 1 days: [1, 2]}"),
                "underlying[1]");
  ExpectPastLimit(Risk(held + "scenarios {count: 100001}"), "scenarios.count", 100'000);

  auto many_groups = Parse<v1::RiskRequest>("options {" + std::string(kOption) +
                                            "strike: 1} quantity: 1 scenarios {count: 100000}");
  for (int group = 0; group < 1000; ++group) many_groups.add_group(group);
  ExpectRefusal(client().Risk(many_groups).status(), absl::StatusCode::kResourceExhausted,
                "message_bytes");
  EXPECT_EQ(Risk("").value().rows(), 0U);
}

TEST_P(Protocol, SimulateRefusesUnfitTablesAndSettingsByName) {
  const std::string open =
      "options {style: 1 type: 1 spot: 100 strike: [90, 110] rate: 0 volatility: 0.2 expiry_years: "
      "1 ";
  const std::string two = open + "} ";
  const std::string asset = "spot: 1 dividend_yield: 0 volatility: 0.2 ";
  ExpectInvalid(Simulate(open + "method: 1}"), "options.method");
  ExpectInvalid(Simulate(open + "model: 2}"), "options.model");
  ExpectInvalid(Simulate(two + "dates: [1, 2, 3]"), "options");
  ExpectInvalid(Simulate(two + "product: [1, 13]"), "product[1]");
  ExpectInvalid(Simulate(two + "barrier_kind: [0, 5]"), "barrier_kind[1]");
  ExpectInvalid(Simulate(two + "target_error: -1"), "target_error");
  ExpectInvalid(Simulate(two + "date_lists {years: [0.5, 1] sizes: [1, 1]}"), "date_lists.list");
  ExpectInvalid(Simulate(two + "date_lists {years: 1 list: [0, 2]}"), "date_lists.list[1]");
  ExpectInvalid(Simulate(two + "baskets {" + asset + "correlation: 1}"), "baskets.weight");
  ExpectInvalid(Simulate(two + "baskets {" + asset + "weight: 1}"), "baskets.correlation");
  ExpectInvalid(Simulate(two + "baskets {" + asset + "weight: 1 correlation: [1, 1]}"),
                "baskets.correlation");
  ExpectPastLimit(Simulate(two + "paths: 68719476737"), "paths", uint64_t{1} << 36);
  EXPECT_THAT(Simulate(two + "product: 2 dates: [0, 3] paths: 1").value().paths(),
              ElementsAre(0, 64));
  EXPECT_EQ(Simulate("").value().status_size(), 0);
}

TEST_P(Protocol, WhatCanNeverFitIsRefusedAtOnce) {
  ExpectRefusal(Pi("samples: 18446744073709551615").status(), absl::StatusCode::kResourceExhausted,
                "work_seconds");

  auto wide = Parse<v1::BigintRequest>("op: 3 b {text: '0x" + std::string(4096, 'f') + "'}");
  for (int row = 0; row < 1'000'000; ++row) wide.mutable_a()->add_sizes(0);
  const absl::Status status = client().Bigint(wide).status();
  ExpectRefusal(status, absl::StatusCode::kResourceExhausted, "message_bytes");
  EXPECT_GT(client::DetailOf(status).needed(), client::DetailOf(status).limit());

  v1::ScanRequest huge;
  huge.mutable_items()->mutable_raw()->resize((size_t{64} << 20) + 1);
  EXPECT_TRUE(absl::IsResourceExhausted(client().Scan(huge).status()));
}

TEST_P(Protocol, AStreamCutsAMessageThatWouldNotFitInMemoryAtOnce) {
  Restart({"--host-memory", "64MiB"});
  std::vector requests = {Parse<v1::BigintRequest>("op: 1 a {text: '1'} b {text: '1'}")};
  for (int row = 1; row < 900'000; ++row) *requests[0].mutable_b()->mutable_text() += ",1";
  ExpectRefusal(client().Bigint(requests[0]).status(), absl::StatusCode::kResourceExhausted,
                "message_bytes");
  int64_t twos = 0;
  ASSERT_OK(client().BigintStream(Each(requests), [&](const v1::BigintResponse& reply) {
    twos += std::ranges::count(reply.result().text(), '2');
    return absl::OkStatus();
  }));
  EXPECT_EQ(twos, 900'000);
}

TEST_P(Protocol, PiReturnsTheSeedItDrewAndStreamsItsProgress) {
  const v1::PiResponse drawn = Pi("samples: 1001").value();
  EXPECT_EQ(drawn.hits(), reference::CountHits(drawn.seed(), 0, 1001));
  EXPECT_NE(drawn.seed(), Pi("samples: 1").value().seed());

  const auto request = Parse<v1::PiRequest>(
      std::string("seed: 0 first_sample: 3 samples: ") +
      (on_gpu() ? "300000000001" : std::to_string(2'000'000'000 * PiScale() + 1)));
  std::vector<v1::PiResponse> replies;
  ASSERT_OK(client().PiStream(request, [&](const v1::PiResponse& reply) {
    EXPECT_TRUE(replies.empty() || (reply.samples() > replies.back().samples() &&
                                    reply.hits() > replies.back().hits()));
    replies.push_back(reply);
    return absl::OkStatus();
  }));
  ASSERT_GT(replies.size(), 1U);
  EXPECT_EQ(replies.back().samples(), request.samples());
  EXPECT_EQ(replies.back().hits(), client().Pi(request).value().hits());
}

TEST_P(Protocol, PiGoesOnFromCountsToTheSameResult) {
  for (const std::string run : {"samples: 100001", "samples: 100001 method: 2",
                                "target_error: 0.01", "target_error: 0.001 method: 2"}) {
    auto request = Parse<v1::PiRequest>("seed: 5 first_sample: 77 " + run);
    v1::PiResponse whole = *client().Pi(request);
    whole.clear_usage();
    for (const uint64_t cut : {uint64_t{1}, uint64_t{4096}, whole.samples() - 1, whole.samples()}) {
      v1::PiRequest start = request;
      start.clear_counted();
      start.clear_target_error();
      start.set_samples(cut);
      const v1::PiResponse counts = *client().Pi(start);
      request.mutable_counted()->set_samples(cut);
      request.mutable_counted()->set_hits(counts.hits());
      *request.mutable_counted()->mutable_replicate_hits() = counts.replicate_hits();
      v1::PiResponse resumed = *client().Pi(request);
      resumed.clear_usage();
      EXPECT_EQ(resumed.SerializeAsString(), whole.SerializeAsString()) << run << " from " << cut;
    }
  }
  for (const std::string counts :
       {"counted {samples: 10 hits: 1}", "counted {samples: 5 hits: 6}", "counted {hits: 1}",
        "method: 2 counted {samples: 5 hits: 1}", "counted {samples: 5 replicate_hits: 0}"})
    ExpectInvalid(client().Pi(Parse<v1::PiRequest>("seed: 1 samples: 9 " + counts)), "counted");
  ExpectInvalid(client().Pi(Parse<v1::PiRequest>("samples: 9 counted {samples: 1}")), "seed");
}

TEST_P(Protocol, AScanStreamCarriesOnUntilItOverflowsOrChangesSettings) {
  const auto run = [&](const std::string& last, std::vector<uint64_t>& results) {
    const std::vector requests = {
        Parse<v1::ScanRequest>("settings {op: 1 dtype: 3} items {uints: [1, 2]}"),
        Parse<v1::ScanRequest>("items {uints: 3}"), Parse<v1::ScanRequest>(last)};
    results.clear();
    return client().ScanStream(Each(requests), [&](const v1::ScanResponse& reply) {
      results.insert(results.end(), reply.items().uints().begin(), reply.items().uints().end());
      return absl::OkStatus();
    });
  };
  std::vector<uint64_t> results;
  const absl::Status overflow = run("items {uints: [0, 4294967295]}", results);
  ExpectRefusal(overflow, absl::StatusCode::kOutOfRange, "items");
  EXPECT_THAT(std::string(overflow.message()), HasSubstr("index 4 "));
  EXPECT_EQ(client::DetailOf(overflow).index(), 4U);
  ExpectRefusal(run("settings {op: 2 dtype: 3}", results), absl::StatusCode::kInvalidArgument,
                "settings");
  EXPECT_THAT(results, ElementsAre(1, 3, 6));
}

}  // namespace
}  // namespace warpcalc::testing
