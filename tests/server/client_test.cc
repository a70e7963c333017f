// The C++ client: spans of any length, and servers that are busy or go away.
#include <cmath>
#include <numeric>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tests/reference/pricing.h"
#include "tests/server/server_test.h"
#include "warpcalc/arrays.h"

namespace warpcalc::testing {
namespace {

using ::testing::ElementsAre;

using Arrays = ServerTest;
INSTANTIATE_ON_DEVICES(Arrays, "cpu", "cuda");

TEST_P(Arrays, PricesABookOfManyMessagesAndFindsItsVolatilities) {
  std::vector<double> strikes(100'001);
  for (size_t i = 0; i < strikes.size(); ++i) strikes[i] = 80 + 4e-4 * static_cast<double>(i);
  strikes[70'000] = -1;
  const std::array style{v1::OPTION_STYLE_EUROPEAN};
  const std::array type{v1::OPTION_TYPE_CALL};
  const std::array<double, 1> spot{100}, rate{0.03}, years{1}, volatility{0.25};
  client::Book book{style, type, spot, strikes, rate, {}, years};
  const client::Prices prices = client::Price(client(), book, volatility, {.greeks = true}).value();
  const client::Volatilities implied = client::ImpliedVol(client(), book, prices.price).value();
  ASSERT_EQ(prices.rho.size(), strikes.size());
  for (size_t i = 0; i < strikes.size(); i += 997) {
    EXPECT_NEAR(prices.price[i],
                reference::BlackScholes({false, true, 100, strikes[i], 0.03, 0, 0.25, 1}), 1e-10);
    EXPECT_NEAR(implied.implied_volatility[i], 0.25, 1e-8);
  }
  EXPECT_EQ(prices.status[70'000], v1::PRICE_STATUS_INVALID_STRIKE);
  EXPECT_EQ(prices.usage.device(), device());

  client::Book lone = book;
  lone.strike = book.strike.first(1);
  const client::Prices one = client::Price(client(), lone, volatility, {.greeks = true}).value();
  EXPECT_THAT(one.rho, ElementsAre(prices.rho[0]));
  EXPECT_THAT(client::ImpliedVol(client(), lone, one.price).value().implied_volatility,
              ElementsAre(implied.implied_volatility[0]));

  // A dividend at expiry is the same as a higher strike.
  const std::vector<std::vector<client::Dividend>> schedules = {{}, {{1, 5}}};
  const std::array<double, 2> two_strikes{100, 95};
  book.dividends = schedules;
  EXPECT_TRUE(absl::IsInvalidArgument(client::Price(client(), book, volatility).status()));
  book.strike = two_strikes;
  const std::vector<double> pair = client::Price(client(), book, volatility)->price;
  EXPECT_NEAR(pair.at(0), pair.at(1), 1e-3);
}

TEST_P(Arrays, RowsKeepTheirCurvesAcrossChunks) {
  // Each pair of rows shares a flat curve of many points, and the curves fill several chunks.
  std::vector<double> rates(3'000);
  std::vector<std::vector<client::ZeroRate>> curves(rates.size());
  for (size_t row = 0; row < rates.size(); ++row) {
    rates[row] = 1e-5 * static_cast<double>(row - row % 2);
    for (int point = 1; point <= 256; ++point) curves[row].push_back({0.1 * point, rates[row]});
  }
  const std::array style{v1::OPTION_STYLE_EUROPEAN};
  const std::array type{v1::OPTION_TYPE_CALL};
  const std::array<double, 1> spot{100}, strike{95}, years{1}, volatility{0.25};
  client::Book book{style, type, spot, strike, rates, {}, years};
  const std::vector<double> flat = client::Price(client(), book, volatility).value().price;
  book.rate_curves = curves;
  EXPECT_TRUE(absl::IsInvalidArgument(client::Price(client(), book, volatility).status()));
  book.rate = {};
  EXPECT_THAT(client::Price(client(), book, volatility).value().price,
              ::testing::Pointwise(::testing::DoubleNear(1e-10), flat));
}

TEST_P(Arrays, ScansSegmentsInBothDirections) {
  std::vector<int32_t> items(700'001);
  std::iota(items.begin(), items.end(), 1'000'000);
  const std::vector<uint64_t> boundaries = {5, 5, 1 << 18, 700'001 - (1 << 18), 700'001};
  for (const bool reverse : {false, true}) {
    std::vector<int64_t> expected(items.size());
    int64_t sum = 7;
    for (size_t done = 0; done < items.size(); ++done) {
      const size_t i = reverse ? items.size() - 1 - done : done;
      if (std::ranges::binary_search(boundaries, reverse ? i + 1 : i)) sum = 7;
      expected[i] = sum += items[i];
    }
    const auto sums = client::Scan<int32_t, int64_t>(
        client(), items, {.reverse = reverse, .initial = 7, .boundaries = boundaries});
    EXPECT_TRUE(sums.value() == expected);
  }
  EXPECT_TRUE(absl::IsOutOfRange(client::Scan<int32_t>(client(), items).status()));
  const std::array half{0.5};
  EXPECT_THAT(*client::Scan<double>(client(), std::array{4.0, 1.0},
                                    {.op = v1::SCAN_OP_LINEAR, .coefficients = half}),
              ElementsAre(4, 3));
}

TEST_P(Arrays, ComputesWithNumeralsAndBytes) {
  std::vector<v1::BigintOp> ops(40'000, v1::BIGINT_OP_MUL);
  ops.back() = v1::BIGINT_OP_DIVMOD;
  std::vector<std::string> a(ops.size(), "-0x10");
  a[1] = "1,2";
  const std::vector<std::string> b = {"3"};
  const auto answers =
      client::Bigint<std::string>(client(), {.op = ops, .a = a, .b = b, .floor = true}).value();
  EXPECT_EQ(answers.result.at(0), "-48");
  EXPECT_EQ(answers.status.at(1), v1::BIGINT_STATUS_MALFORMED);
  EXPECT_EQ(answers.result.at(39'999), "-6");
  EXPECT_EQ(answers.remainder.at(39'999), "2");

  const std::vector<client::Integer> values = {{std::string(5 << 20, '\xFF'), true}, {"\1", true}};
  EXPECT_TRUE(client::Bigint<client::Integer>(client(), {.a = values, .fold = v1::BIGINT_FOLD_SUM})
                  ->result.at(0) == (client::Integer{std::string(5 << 20, '\0') + '\1', true}));
}

TEST_P(Arrays, WaitForABusyServer) {
  Restart({"--host-memory", "64MiB"});
  const std::vector<uint64_t> ones(3'000'000, 1);
  std::vector<std::jthread> callers(24);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      const auto sums = client::Scan<uint64_t>(client::Client({server().address()}), ones);
      ASSERT_OK(sums.status());
      EXPECT_EQ(sums->back(), ones.size());
    });
  }
  callers.clear();
  EXPECT_GT(server().Metric(R"(warpcalc_requests_total{code="UNAVAILABLE",workload="scan"})"), 0);
}

class Fleet : public ::testing::Test {
 protected:
  Fleet() {
    for (auto& server : servers_) {
      server = std::make_unique<RunningServer>(std::vector<std::string>{"--device", "cpu"});
      addresses_ += server->address() + ",";
    }
  }

  client::Client all() const { return client::Client({addresses_}); }
  client::Client last() const { return client::Client({servers_.back()->address()}); }

  // Kills all but the last, which must have had work.
  void KillOthers() {
    for (size_t i = 0; i + 1 < servers_.size(); ++i) {
      EXPECT_GT(servers_[i]->MetricSum("warpcalc_requests_total"), 0);
      servers_[i].reset();
    }
  }

  // Kills each, and starts it again on its port.
  void ReplaceAll() {
    for (auto& server : servers_) {
      const std::string address = std::exchange(server, nullptr)->address();
      server = std::make_unique<RunningServer>(
          std::vector<std::string>{"--device", "cpu", "--listen", address});
    }
  }

 private:
  std::array<std::unique_ptr<RunningServer>, 3> servers_;
  std::string addresses_;
};

TEST_F(Fleet, ABookIsSharedAndSurvivesLostServers) {
  std::vector<v1::PriceRequest> requests(90);
  for (int seed = 0; auto& request : requests)
    request = PriceRequestOf(reference::OrdinaryBook(100, true, ++seed));
  const auto prices = [&](const client::Client& client, bool kills) {
    std::vector<double> got;
    EXPECT_EQ(client.PriceStream(Each(requests),
                                 [&](const v1::PriceResponse& reply) {
                                   got.insert(got.end(), reply.price().begin(),
                                              reply.price().end());
                                   if (kills && got.size() == 3000) KillOthers();
                                   return absl::OkStatus();
                                 }),
              absl::OkStatus());
    return got;
  };
  const std::vector<double> shared = prices(all(), /*kills=*/true);
  EXPECT_EQ(shared.size(), 9000U);
  EXPECT_EQ(shared, prices(last(), /*kills=*/false));
}

TEST_F(Fleet, PiIsTheSameWhateverServersAreLost) {
  const std::vector<std::string> runs = {
      absl::StrCat("target_error: ", 1e-4 / std::sqrt(PiScale())),
      absl::StrCat("method: 2 samples: ", 900'000'000 * PiScale() + 1)};
  for (const std::string& run : runs) {
    const auto request = Parse<v1::PiRequest>("seed: 3 first_sample: 11 " + run);
    v1::PiResponse result;
    int replies = 0;
    ASSERT_OK(all().PiStream(request, [&](const v1::PiResponse& reply) {
      result = reply;
      if (++replies == 1 && request.has_target_error()) ReplaceAll();
      if (replies == 15 && !request.has_target_error()) KillOthers();
      return absl::OkStatus();
    }));
    EXPECT_GT(replies, request.has_target_error() ? 1 : 15);
    v1::PiResponse alone = client::Pi(last(), request).value();
    alone.clear_usage();
    result.clear_usage();
    EXPECT_EQ(result.SerializeAsString(), alone.SerializeAsString());
  }
}

TEST_F(Fleet, AScanGoesOnWithTheSameBits) {
  std::vector<v1::ScanRequest> requests(60);
  requests[0] = Parse<v1::ScanRequest>("settings {op: SCAN_OP_SUM dtype: DATA_TYPE_F32}");
  for (int next = 0; auto& request : requests) {
    for (int i = 0; i < 100'003; ++i) request.mutable_items()->add_floats(std::sin(++next));
  }
  const auto sums = [&](const client::Client& client, bool kills) {
    std::vector<double> got;
    int replies = 0;
    EXPECT_EQ(client.ScanStream(Each(requests),
                                [&](const v1::ScanResponse& reply) {
                                  got.insert(got.end(), reply.items().floats().begin(),
                                             reply.items().floats().end());
                                  if (kills && ++replies % 20 == 1) ReplaceAll();
                                  return absl::OkStatus();
                                }),
              absl::OkStatus());
    return got;
  };
  const std::vector<double> resumed = sums(all(), /*kills=*/true);
  EXPECT_EQ(resumed.size(), 60U * 100'003);
  EXPECT_TRUE(resumed == sums(last(), /*kills=*/false));
}

TEST_F(Fleet, AStopOrADeadlineEndsTheRetries) {
  const client::Client gone = last();
  ASSERT_OK(gone.GetInfo().status());
  ReplaceAll();
  ASSERT_OK(gone.GetInfo().status());
  const client::Client nobody({RunningServer({"--device", "cpu"}).address()});
  EXPECT_TRUE(absl::IsDeadlineExceeded(nobody.WithTimeout(0.2).GetInfo().status()));
  EXPECT_TRUE(absl::IsUnavailable(nobody.GetInfo().status()));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_TRUE(absl::IsCancelled(nobody.WithStop(stop.get_token()).GetInfo().status()));
}

}  // namespace
}  // namespace warpcalc::testing
