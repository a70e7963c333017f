#include "tests/workloads/simulation/simulation_cases.h"

#include "absl/strings/str_split.h"

namespace warpcalc::testing {
namespace {

template <class Enum>
Enum Named(const std::string& name, const std::vector<std::string>& names) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

}  // namespace

::testing::AssertionResult Agrees(const Value& value, double right, double tolerance) {
  if (std::fabs(value.mean - right) <= 4 * value.error + tolerance)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << value.mean << " with an error of " << value.error << " is not " << right;
}

std::vector<Estimate> SimulationTest::Simulate(const std::vector<Contract>& contracts,
                                               Settings settings) {
  settings.device = on_gpu() ? DeviceKind::kCuda : DeviceKind::kCpu;
  settings.processors *= 32;
  pricing::paths::Simulator simulator(contracts, settings);
  RunToEnd(simulator);
  return simulator.results();
}

Contract SimulationTest::On(Contract contract, std::vector<Asset> assets, double correlation) {
  const size_t count = assets.size();
  std::vector<double>& matrix = matrices_.emplace_back(count * count, correlation);
  for (size_t i = 0; i < count; ++i) matrix[i * count + i] = 1;
  contract.assets = baskets_.emplace_back(std::move(assets));
  contract.correlation = matrix;
  return contract;
}

Contract SimulationTest::FromRow(const std::map<std::string, std::string>& cells) {
  const auto text = [&](const std::string& name) {
    return cells.contains(name) ? cells.at(name) : "";
  };
  const auto number = [&](const std::string& name, size_t index = 0, double blank = 0) {
    const std::vector<std::string> values = absl::StrSplit(text(name), ';');
    return values[0].empty() ? blank : std::stod(values.at(index));
  };
  const Contract contract{
      .option = {false, text("type") == "call", number("spot"), number("strike"), number("rate"),
                 number("dividend_yield"), number("volatility"), number("expiry_years")},
      .product = Named<Product>(text("product").empty() ? "vanilla" : text("product"),
                                {"vanilla", "asian_arithmetic", "asian_geometric", "barrier",
                                 "lookback_fixed", "lookback_floating", "digital_cash",
                                 "digital_asset", "one_touch", "basket", "worst_of", "best_of"}),
      .bermudan = text("style") == "bermudan",
      .model = text("variance").empty() ? pricing::Model::kBlackScholes : pricing::Model::kHeston,
      .heston = {number("variance"), number("mean_reversion"), number("long_variance"),
                 number("vol_of_variance"), number("variance_correlation")},
      .date_count = static_cast<uint32_t>(number("dates")),
      .barrier_kind =
          Named<BarrierKind>(text("barrier_kind"), {"", "down_out", "down_in", "up_out", "up_in"}),
      .barrier = number("barrier"),
      .rebate = number("rebate"),
      .cash = number("cash"),
      .running_extreme = number("running_extreme")};
  if (text("correlation").empty()) return contract;
  std::vector<Asset> assets(std::ranges::count(text("spot"), ';') + 1);
  for (size_t i = 0; i < assets.size(); ++i) {
    assets[i] = {number("spot", i), number("dividend_yield", i), number("volatility", i),
                 number("weights", i, 1)};
  }
  return On(contract, assets, number("correlation"));
}

Contract SimulationTest::WithFormula(Product product, std::mt19937_64& random) {
  const auto from = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const auto heads = [&] { return random() % 2 == 0; };
  Contract c{.option = {false, heads(), 100, from(80, 120), from(0, 0.15), from(0, 0.08),
                        from(0.1, 0.5), from(0.1, 2)},
             .product = product,
             .barrier_kind = static_cast<BarrierKind>(1 + random() % 4),
             .rebate = heads() ? 20.0 : 0,
             .cash = 10,
             .running_extreme = heads() ? from(85, 115) : 0};
  c.barrier = c.barrier_kind >= BarrierKind::kUpOut ? from(98, 140) : from(70, 102);
  if (random() % 4 == 0) c.option.dividend_yield = c.option.rate;
  if (product == Product::kAsianGeometric || product == Product::kAsianArithmetic) {
    c.date_count = product == Product::kAsianGeometric ? 1 + random() % 40 : 1;
    c.past_fixings = heads() ? 7 : 0;
    c.running_average = c.past_fixings > 0 ? from(90, 110) : 0;
  }
  if (product < Product::kBasket) return c;
  const bool exchange = product == Product::kBasket;
  if (exchange) c.option.strike = 0;
  return On(
      c,
      {{100, 0.02, from(0.1, 0.5), 1}, {from(40, 60), 0.04, from(0.1, 0.5), exchange ? -2.0 : 2.0}},
      from(-0.99, 0.99));
}

Contract WithStillVariance(Contract contract) {
  const double variance = contract.option.volatility * contract.option.volatility;
  contract.model = pricing::Model::kHeston;
  contract.heston = {variance, 0, variance, 0, -0.5};
  contract.option.volatility = 0;
  return contract;
}

}  // namespace warpcalc::testing
