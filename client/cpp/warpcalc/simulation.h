// Path-dependent, several-asset and Bermudan options, priced by simulation. With one seed a row has
// the same bits whatever the other rows, the retries or the number of servers, as long as those
// have one kind of device. docs/simulation.md defines the products and the errors.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "warpcalc/arrays.h"

namespace warpcalc::client {

enum class Exercise : uint8_t { kEuropean, kBermudan };

// A row's assets. Each of the first four members has a value for each asset, or one for all.
struct Basket {
  std::vector<double> spot;
  std::vector<double> dividend_yield;  // 0 if empty
  std::vector<double> volatility;
  std::vector<double> weights;  // if empty, 1 / n for PRODUCT_BASKET and otherwise 1
  // One value for every pair, or the triangle above the diagonal or the whole matrix, row by row.
  std::vector<double> correlation;
};

// Columns, as in arrays.h, with the meanings that they have in SimulateRequest. Those after
// `volatility` may be empty.
struct Contracts {
  // Under Black-Scholes or Heston's model. Its `style` may be empty, and so may its `spot` and the
  // volatility if every row has a basket. A floating lookback's strike may be 0.
  Book book;
  std::span<const double> volatility;
  std::span<const v1::Product> product;
  std::span<const Exercise> exercise;
  std::span<const uint32_t> dates;                  // a count
  std::span<const std::vector<double>> date_lists;  // in years, for the rows whose count is 0
  std::span<const v1::BarrierKind> barrier_kind;
  std::span<const double> barrier;
  std::span<const double> rebate;
  std::span<const double> cash;
  std::span<const double> running_extreme;
  std::span<const uint32_t> past_fixings;
  std::span<const double> running_average;
  std::span<const Basket> baskets;  // read only for the products on several assets
};

struct SimulationSettings {
  uint64_t paths = 0;       // for each row, or with a target the most; 0 leaves it to the server
  double target_error = 0;  // for each price's standard error; 0 for none
  uint64_t seed = 0;
  bool greeks = false;
  bool always_simulate = false;  // even the rows that have an exact formula
  RowProgress progress;
};

// A figure of each row.
struct Estimates {
  std::vector<double> value;
  std::vector<double> standard_error;
};

// A row has NaN unless its status is OK or TARGET_NOT_MET. The Greeks are empty unless they are
// asked for.
struct SimulatedPrices {
  Estimates price, delta, gamma, theta, vega, rho;
  std::vector<double> bias;  // 0 except under Heston's model
  std::vector<uint64_t> paths;
  std::vector<v1::PriceStatus> status;
  std::vector<v1::PricingMethod> method;
  v1::Usage usage;  // the times are summed over replies that overlap
};

absl::StatusOr<SimulatedPrices> Simulate(const Client& client, const Contracts& contracts,
                                         const SimulationSettings& settings = {});

}  // namespace warpcalc::client
