#include "client/load/cases.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

namespace warpcalc::load {
namespace {

using client::Client;
using Random = std::mt19937_64;

// `check(reply, next)` looks at the reply for the units from `next` on, and moves that past them.
template <class Request, class Response, class Check>
Case Checked(absl::StatusOr<Response> (Client::*unary)(const Request&) const, auto stream,
             bool streams, Request request, uint64_t units, Check check) {
  return [=, request = std::move(request)](const Client& client) {
    uint64_t next = 0;
    const auto take = [&](const Response& reply) {
      return check(reply, next) ? absl::OkStatus() : absl::DataLossError("a wrong answer");
    };
    absl::Status status;
    if (streams) {
      const auto once = [&, sent = false](Request& to) mutable {
        if (!sent) to = request;
        return !std::exchange(sent, true);
      };
      status = std::invoke(stream, client, once, take);
    } else {
      const absl::StatusOr<Response> reply = (client.*unary)(request);
      status = reply.ok() ? take(*reply) : reply.status();
    }
    return status.ok() && next != units ? absl::DataLossError("a lost reply") : status;
  };
}

auto CloseTo(std::vector<double> expected, double tolerance, auto column_of) {
  return [=, expected = std::move(expected)](const auto& reply, uint64_t& next) {
    return std::ranges::all_of(column_of(reply), [&](double value) {
      const size_t row = next++;
      return row < expected.size() && std::fabs(value - expected[row]) < tolerance;
    });
  };
}

constexpr double kSpot = 100;
constexpr double kRate = 0.03;

// A European call with a year to run, by Black and Scholes's formula.
double CallPrice(double spot, double strike, double sigma) {
  const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const double d = (std::log(spot / strike) + kRate) / sigma + sigma / 2;
  return spot * normal(d) - strike * std::exp(-kRate) * normal(d - sigma);
}

template <class Request>
Request Options(uint64_t rows, Random& random, std::vector<double>& volatilities,
                std::vector<double>& prices) {
  Request request;
  request.add_style(v1::OPTION_STYLE_EUROPEAN);
  request.add_type(v1::OPTION_TYPE_CALL);
  request.add_spot(kSpot);
  request.add_rate(kRate);
  request.add_expiry_years(1);
  for (uint64_t row = 0; row < rows; ++row) {
    const double strike = std::uniform_real_distribution(80.0, 120.0)(random);
    volatilities.push_back(std::uniform_real_distribution(0.1, 0.6)(random));
    prices.push_back(CallPrice(kSpot, strike, volatilities.back()));
    request.add_strike(strike);
  }
  return request;
}

Case PriceCase(uint64_t rows, Random& random, bool streams) {
  std::vector<double> volatilities;
  std::vector<double> prices;
  auto request = Options<v1::PriceRequest>(rows, random, volatilities, prices);
  request.mutable_volatility()->Add(volatilities.begin(), volatilities.end());
  return Checked(&Client::Price, &Client::PriceStream, streams, request, rows,
                 CloseTo(prices, 1e-9, [](const auto& reply) -> auto& { return reply.price(); }));
}

Case ImpliedVolCase(uint64_t rows, Random& random, bool streams) {
  std::vector<double> volatilities;
  std::vector<double> prices;
  auto request = Options<v1::ImpliedVolRequest>(rows, random, volatilities, prices);
  request.mutable_price()->Add(prices.begin(), prices.end());
  return Checked(&Client::ImpliedVol, &Client::ImpliedVolStream, streams, request, rows,
                 CloseTo(volatilities, 1e-7,
                         [](const auto& reply) -> auto& { return reply.implied_volatility(); }));
}

// Long and short calls in one group, under three scenarios. Each reply's sums are checked against
// those of its own run of rows.
Case RiskCase(uint64_t rows, Random& random, bool streams) {
  static constexpr std::pair<double, double> kShocks[] = {{-0.1, 0.05}, {0, -0.05}, {0.1, 0}};
  std::vector<double> volatilities;
  std::vector<double> prices;
  v1::RiskRequest request;
  v1::PriceRequest& options = *request.mutable_options() =
      Options<v1::PriceRequest>(rows, random, volatilities, prices);
  options.mutable_volatility()->Add(volatilities.begin(), volatilities.end());
  request.mutable_scenarios()->set_count(std::size(kShocks));
  for (const auto& [spot_return, vol_shift] : kShocks) {
    request.mutable_scenarios()->add_spot_return(spot_return);
    request.mutable_scenarios()->add_vol_shift(vol_shift);
  }
  std::vector<std::array<double, std::size(kShocks)>> pnl(rows);
  for (int row = 0; row < options.strike_size(); ++row) {
    request.add_quantity(std::uniform_real_distribution(-10.0, 10.0)(random));
    for (int scenario = 0; const auto& [spot_return, vol_shift] : kShocks) {
      const double shocked =
          CallPrice(kSpot * (1 + spot_return), options.strike(row), volatilities[row] + vol_shift);
      pnl[row][scenario++] = request.quantity(row) * (shocked - prices[row]);
    }
  }
  const auto check = [pnl = std::move(pnl)](const v1::RiskResponse& reply, uint64_t& next) {
    const uint64_t first = std::exchange(next, next + reply.rows());
    if (next > pnl.size() || reply.pnl_size() != std::ssize(kShocks)) return false;
    for (int scenario = 0; scenario < reply.pnl_size(); ++scenario) {
      double sum = 0;
      for (uint64_t row = first; row < next; ++row) sum += pnl[row][scenario];
      if (!(std::fabs(reply.pnl(scenario) - sum) < 1e-8 * reply.rows())) return false;
    }
    return true;
  };
  return Checked(&Client::Risk, &Client::RiskStream, streams, request, rows, check);
}

// Calls that are simulated in spite of their formula, from which each must lie within its error.
Case SimulateCase(uint64_t rows, Random& random, bool streams) {
  std::vector<double> volatilities;
  std::vector<double> prices;
  v1::SimulateRequest request;
  *request.mutable_options() = Options<v1::PriceRequest>(rows, random, volatilities, prices);
  request.mutable_options()->mutable_volatility()->Add(volatilities.begin(), volatilities.end());
  request.set_paths(1024);
  request.set_seed(random());
  request.set_always_simulate(true);
  const auto check = [prices = std::move(prices)](const v1::SimulateResponse& reply,
                                                  uint64_t& next) {
    if (reply.standard_error_size() != reply.price_size()) return false;
    for (int row = 0; row < reply.price_size(); ++row, ++next) {
      // The error is an estimate too, so the margin is wide enough for millions of rows.
      const double margin = 10 * reply.standard_error(row) + 0.05;
      if (next >= prices.size() || !(std::fabs(reply.price(row) - prices[next]) < margin))
        return false;
    }
    return true;
  };
  const auto stream = [](const Client& client, const auto& source, const auto& sink) {
    return client.SimulateStream(source, sink);
  };
  return Checked(&Client::Simulate, stream, streams, request, rows, check);
}

// The estimate must be within six deviations of pi, and the hits the same every time.
Case PiCase(uint64_t thousands, Random& random, bool streams) {
  const uint64_t samples = 1000 * thousands;
  v1::PiRequest request;
  request.set_samples(samples);
  request.set_seed(random());
  return [=, known = std::make_shared<std::atomic<uint64_t>>(0)](const Client& client) {
    absl::StatusOr<v1::PiResponse> reply = streams ? v1::PiResponse() : client.Pi(request);
    const auto keep = [&](const v1::PiResponse& so_far) { return (reply = so_far).status(); };
    if (absl::Status status = streams ? client.PiStream(request, keep) : reply.status();
        !status.ok())
      return status;
    const uint64_t before = known->exchange(reply->hits());
    const bool right = reply->samples() == samples && (before == 0 || before == reply->hits()) &&
                       std::fabs(reply->estimate() - std::numbers::pi) < 10 / std::sqrt(samples);
    return right ? absl::OkStatus() : absl::DataLossError("a wrong answer");
  };
}

// The answer is `bytes`, in the field that `bytes_of` gives.
auto SameAs(std::string bytes, auto bytes_of) {
  return [=, bytes = std::move(bytes)](const auto& reply, uint64_t& next) {
    const std::string& got = bytes_of(reply);
    return bytes.compare(std::exchange(next, next + got.size()), got.size(), got) == 0;
  };
}

Case ScanCase(uint64_t items, Random& random, bool streams) {
  v1::ScanRequest request;
  request.mutable_settings()->set_op(v1::SCAN_OP_SUM);
  request.mutable_settings()->set_dtype(v1::DATA_TYPE_U64);
  std::string sums;
  for (uint64_t i = 0, sum = 0; i < items; ++i) {
    const uint64_t item = random() >> 32;
    sum += item;
    request.mutable_items()->mutable_raw()->append(reinterpret_cast<const char*>(&item),
                                                   sizeof item);
    sums.append(reinterpret_cast<const char*>(&sum), sizeof sum);
  }
  return Checked(&Client::Scan, &Client::ScanStream, streams, request, sums.size(),
                 SameAs(sums, [](const auto& reply) -> auto& { return reply.items().raw(); }));
}

// By Fermat's little theorem a^p is a, modulo the prime p = 2^1279 - 1.
Case BigintCase(uint64_t rows, Random& random, bool streams) {
  constexpr int kBytes = 160;
  v1::BigintRequest request;
  request.add_op(v1::BIGINT_OP_MODEXP);
  request.mutable_m()->set_magnitudes(std::string(kBytes - 1, '\xFF') + '\x7F');
  request.mutable_m()->add_sizes(kBytes);
  *request.mutable_b() = request.m();
  std::string& bases = *request.mutable_a()->mutable_magnitudes();
  for (uint64_t row = 0; row < rows; ++row) {
    for (int i = 0; i < kBytes; ++i)
      bases += static_cast<char>(i + 1 < kBytes ? random() : 1 + random() % 64);
    request.mutable_a()->add_sizes(kBytes);
  }
  return Checked(
      &Client::Bigint, &Client::BigintStream, streams, request, bases.size(),
      SameAs(bases, [](const auto& reply) -> auto& { return reply.result().magnitudes(); }));
}

struct Workload {
  std::string_view name;
  Case (*make)(uint64_t size, Random& random, bool streams);
};

// The default mix, the help and the messages all read this table.
constexpr Workload kWorkloads[] = {{"price", PriceCase},  {"implied-vol", ImpliedVolCase},
                                   {"risk", RiskCase},    {"simulate", SimulateCase},
                                   {"pi", PiCase},        {"scan", ScanCase},
                                   {"bigint", BigintCase}};

}  // namespace

bool IsWorkload(std::string_view name) {
  return std::ranges::count(kWorkloads, name, &Workload::name) > 0;
}

std::string WorkloadNames(std::string_view between, std::string_view before_last) {
  std::string names;
  for (const Workload& workload : kWorkloads) {
    if (!names.empty()) names += &workload + 1 == std::end(kWorkloads) ? before_last : between;
    names += workload.name;
  }
  return names;
}

Case MakeCase(std::string_view workload, uint64_t size, uint64_t seed) {
  Random random(seed);
  return std::ranges::find(kWorkloads, workload, &Workload::name)
      ->make(size, random, seed % 2 == 1);
}

}  // namespace warpcalc::load
