#include "tests/reference/pricing.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace warpcalc::reference {
namespace {

// Any recombining tree, plainly. `leaf` values the nodes after `steps` steps.
template <class Leaf>
double RollBack(const pricing::Option& o, int steps, long double dt, long double u, long double d,
                long double p, Leaf leaf) {
  const long double discount = std::exp(-o.rate * dt);
  std::vector<long double> spots(steps + 1);
  std::vector<long double> values(steps + 1);
  for (int j = 0; j <= steps; ++j) spots[j] = o.spot * std::pow(u, j) * std::pow(d, steps - j);
  const auto or_exercise = [&](long double held, long double spot) {
    return o.american ? std::max(held, o.call ? spot - o.strike : o.strike - spot) : held;
  };
  for (int j = 0; j <= steps; ++j)
    values[j] = or_exercise(leaf(static_cast<double>(spots[j])), spots[j]);
  for (int step = steps - 1; step >= 0; --step) {
    for (int j = 0; j <= step; ++j)
      values[j] = or_exercise(discount * (p * values[j + 1] + (1 - p) * values[j]), spots[j] /= d);
  }
  return static_cast<double>(values[0]);
}

}  // namespace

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

double FullSmoothedTree(const pricing::Option& o, int steps) {
  const long double dt = static_cast<long double>(o.expiry_years) / steps;
  const long double u = std::exp(o.volatility * std::sqrt(dt));
  const long double p = (std::exp((o.rate - o.dividend_yield) * dt) - 1 / u) / (u - 1 / u);
  return RollBack(o, steps - 1, dt, u, 1 / u, p, [&](double spot) {
    return BlackScholes({false, o.call, spot, o.strike, o.rate, o.dividend_yield, o.volatility,
                         static_cast<double>(dt)});
  });
}

double FullLeisenReimerTree(const pricing::Option& o, int steps) {
  const long double n = steps;
  // The chance of a move up, and of a move down for -z.
  const auto chance = [&](long double z) {
    const long double tail =
        std::exp(-std::pow(z / (n + 1.0L / 3 + 0.1L / (n + 1)), 2) * (n + 1.0L / 6));
    const long double smaller = tail / (2 + 2 * std::sqrt(1 - tail));
    return z < 0 ? smaller : 1 - smaller;
  };
  const long double deviation = o.volatility * std::sqrt(o.expiry_years);
  const long double carry = (o.rate - o.dividend_yield) * o.expiry_years;
  const long double d1 = (std::log(o.spot / o.strike) + carry) / deviation + deviation / 2;
  const long double d2 = d1 - deviation;
  const long double growth = std::exp(carry / n);
  return RollBack(o, steps, o.expiry_years / n, growth * chance(d1) / chance(d2),
                  growth * chance(-d1) / chance(-d2), chance(d2), [&](double spot) {
                    return std::max(o.call ? spot - o.strike : o.strike - spot, 0.0);
                  });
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
