// The pricing models, through the C++ client and on the wire.
#include <cmath>
#include <numbers>

#include "tests/reference/heston.h"
#include "tests/reference/pricing.h"
#include "tests/server/server_test.h"
#include "warpcalc/risk.h"

namespace warpcalc::testing {
namespace {

constexpr std::array kStyle{v1::OPTION_STYLE_EUROPEAN};
constexpr std::array kType{v1::OPTION_TYPE_CALL};
constexpr std::array<double, 1> kHundred{100}, kRate{0.05}, kYears{2};

using Models = ServerTest;
INSTANTIATE_ON_DEVICES(Models, "cpu", "cuda");

TEST_P(Models, RowsKeepTheirHestonParametersAcrossChunks) {
  std::vector<double> variances(33'000);
  for (size_t i = 0; i < variances.size(); ++i) variances[i] = 0.01 + 1e-5 * static_cast<double>(i);
  const std::array<double, 1> reversion{1.5}, long_variance{0.06}, noise{0.7}, correlation{-0.6};
  client::Book book{kStyle, kType, kHundred, kHundred, kRate, {}, kYears};
  book.model = v1::MODEL_HESTON;
  book.variance = variances;
  book.mean_reversion = reversion;
  book.long_variance = long_variance;
  book.vol_of_variance = noise;
  EXPECT_TRUE(absl::IsInvalidArgument(client::Price(client(), book, {}).status()));
  book.variance_correlation = correlation;
  const client::Prices prices = client::Price(client(), book, {}).value();
  for (const size_t row : {0, 32'999}) {
    EXPECT_NEAR(prices.price.at(row),
                reference::HestonPrice({{false, true, 100, 100, 0.05, 0, 0, 2},
                                        {variances[row], 1.5, 0.06, 0.7, -0.6}}),
                1e-8);
    EXPECT_EQ(prices.method.at(row), v1::PRICING_METHOD_FOURIER);
  }
}

TEST_P(Models, PriceOptionsOnFuturesAndFindTheirVolatilities) {
  client::Book book{kStyle, kType, kHundred, kHundred, kRate, {}, kYears};
  for (const auto& [model, volatility, price] :
       {std::tuple{v1::MODEL_BLACK76, 0.2,
                   reference::BlackScholes({false, true, 100, 100, 0.05, 0.05, 0.2, 2})},
        {v1::MODEL_BACHELIER, 20.0, std::exp(-0.1) * 20 / std::sqrt(std::numbers::pi)}}) {
    book.model = model;
    const client::Prices prices =
        client::Price(client(), book, std::array{volatility}, {.greeks = true}).value();
    EXPECT_NEAR(prices.price.at(0), price, 1e-11);
    EXPECT_NEAR(prices.rho.at(0), -2 * price, 1e-10);
    EXPECT_NEAR(client::ImpliedVol(client(), book, std::array{price})->implied_volatility.at(0),
                volatility, 1e-9);
  }
}

TEST_P(Models, WhatAModelHasNoUseForIsRefused) {
  const std::string option = "style: 1 type: 1 spot: 100 strike: 100 rate: 0.05 expiry_years: 1 ";
  const std::string heston =
      "model: MODEL_HESTON variance: 0.04 mean_reversion: 1 long_variance: 0.04 "
      "vol_of_variance: 0.5 ";
  const std::string complete = heston + "variance_correlation: 0 ";
  for (const auto& [more, field] : std::vector<std::pair<std::string, std::string>>{
           {"volatility: 0.2 model: 9", "model"},
           {"volatility: 0.2 long_variance: 0.04", "long_variance"},
           {heston, "variance_correlation"},
           {complete + "volatility: 0.2", "volatility"},
           {complete + "method: PRICING_METHOD_CRR", "method"},
           {"volatility: 20 model: MODEL_BACHELIER method: PRICING_METHOD_LR", "method"},
           {"volatility: 0.2 model: MODEL_BLACK76 dividend_yield_curves {years: 1 rate: 0.01}",
            "dividend_yield_curves"}}) {
    ExpectInvalid(client().Price(Parse<v1::PriceRequest>(option + more)), field);
  }
  EXPECT_EQ(client().Price(Parse<v1::PriceRequest>(option + complete))->model(), v1::MODEL_HESTON);
  ExpectInvalid(
      client().ImpliedVol(Parse<v1::ImpliedVolRequest>(option + "price: 8 model: MODEL_HESTON")),
      "model");
}

TEST_P(Models, RiskTakesOnlyBlackScholes) {
  client::Positions positions{
      {kStyle, kType, kHundred, kHundred, kRate, {}, kYears}, kRate, kYears};
  positions.book.model = v1::MODEL_BLACK_SCHOLES;
  EXPECT_TRUE(client::Risk(client(), positions, {}).ok());
  positions.book.model = v1::MODEL_BLACK76;
  EXPECT_THAT(client::Risk(client(), positions, {}).status().ToString(),
              ::testing::HasSubstr("model: got MODEL_BLACK76"));

  const auto request = Parse<v1::RiskRequest>(
      "options {style: 1 type: 1 spot: 100 strike: 100 rate: 0.05 expiry_years: 1 volatility: 0.2 "
      "model: MODEL_BLACK76} quantity: 1");
  ExpectInvalid(client().Risk(request), "options.model");
  const auto batches = [&](client::PositionBatch& batch) {
    batch.columns = request;
    return true;
  };
  EXPECT_TRUE(absl::IsInvalidArgument(client::RiskOfBatches(client(), batches, {}).status()));
}

}  // namespace
}  // namespace warpcalc::testing
