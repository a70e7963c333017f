#include "tests/reference/pricing.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace warpcalc::reference {

double BlackScholes(const pricing::Option& o) {
  const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const double sign = o.call ? 1 : -1;
  const double deviation = o.volatility * std::sqrt(o.expiry_years);
  const double spot = o.spot * std::exp(-o.dividend_yield * o.expiry_years);
  const double strike = o.strike * std::exp(-o.rate * o.expiry_years);
  const double d1 = std::log(spot / strike) / deviation + deviation / 2;
  return sign * (spot * normal(sign * d1) - strike * normal(sign * (d1 - deviation)));
}

double FullTree(const pricing::Option& o, int steps) {
  const long double dt = static_cast<long double>(o.expiry_years) / steps;
  const long double h = o.volatility * std::sqrt(dt);
  const long double p =
      (std::exp((o.rate - o.dividend_yield) * dt) - std::exp(-h)) / (2 * std::sinh(h));
  const auto up = static_cast<double>(std::exp(-o.rate * dt) * p);
  const auto down = static_cast<double>(std::exp(-o.rate * dt) * (1 - p));

  std::vector<double> exercise(2 * static_cast<size_t>(steps) + 1);  // by level, from -steps
  for (int level = -steps; level <= steps; ++level) {
    const long double spot = std::min(o.spot * std::exp(h * level), 1e200L);
    exercise[level + steps] =
        static_cast<double>(std::max(o.call ? spot - o.strike : o.strike - spot, 0.0L));
  }
  std::vector<double> values(steps + 1);
  for (size_t j = 0; j < values.size(); ++j) values[j] = exercise[2 * j];
  for (int step = steps - 1; step >= 0; --step) {
    for (int j = 0; j <= step; ++j) {
      const double held = up * values[j + 1] + down * values[j];
      // Subnormal values would slow the loop a hundredfold.
      values[j] =
          std::max(held < 1e-200 ? 0 : held, o.american ? exercise[steps - step + 2 * j] : 0);
    }
  }
  return values[0];
}

std::vector<pricing::Option> OrdinaryBook(size_t rows, bool american, uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::vector<pricing::Option> book(rows);
  for (size_t row = 0; row < rows; ++row) {
    book[row] = {.american = american,
                 .call = row % 2 == 0,
                 .spot = 100,
                 .strike = between(70, 130),
                 .rate = between(0.01, 0.06),
                 .dividend_yield = between(0.005, 0.04),
                 .volatility = between(0.1, 0.6),
                 .expiry_years = between(7, 730) / 365};
  }
  return book;
}

}  // namespace warpcalc::reference
