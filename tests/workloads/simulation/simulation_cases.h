// What the simulation's tests share.
#pragma once

#include <deque>
#include <random>

#include "gpu/pricing/paths/simulator.h"
#include "tests/workloads/pricing/pricing_cases.h"

namespace warpcalc::testing {

using pricing::RowStatus;
using pricing::paths::Asset;
using pricing::paths::BarrierKind;
using pricing::paths::Contract;
using pricing::paths::Estimate;
using pricing::paths::Product;
using pricing::paths::Settings;
using pricing::paths::Value;

inline constexpr pricing::Option kCall{false, true, 100, 100, 0.05, 0.01, 0.25, 1};
inline constexpr pricing::Option kPut{false, false, 100, 100, 0.05, 0.01, 0.25, 1};

inline Value PriceIn(const Estimate& estimate) { return estimate.figures[pricing::paths::kPrice]; }

// Whether a value is within four of its standard errors, and a tolerance, of the right one.
::testing::AssertionResult Agrees(const Value& value, double right, double tolerance = 0);

class SimulationTest : public PricingTest {
 protected:
  std::vector<Estimate> Simulate(const std::vector<Contract>& contracts, Settings settings);
  Estimate SimulateOne(const Contract& contract, const Settings& settings) {
    return Simulate({contract}, settings)[0];
  }
  // With no formulas, and with many more paths on a card.
  Settings Paths(uint64_t on_cpu) const {
    return {.paths = on_gpu() ? 256 * on_cpu : on_cpu, .seed = 1, .always_simulate = true};
  }

  // These keep the lists that the contracts borrow.
  Contract On(Contract contract, std::vector<Asset> assets, double correlation);
  Contract FromRow(const std::map<std::string, std::string>& cells);
  // A seeded contract of this product that has a formula.
  Contract WithFormula(Product product, std::mt19937_64& random);

 private:
  std::deque<std::vector<Asset>> baskets_;
  std::deque<std::vector<double>> matrices_;
};

// The same contract under Heston's model with a variance that never changes.
Contract WithStillVariance(Contract contract);

}  // namespace warpcalc::testing
