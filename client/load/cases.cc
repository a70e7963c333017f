#include "client/load/cases.h"

#include <algorithm>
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
Case Checked(absl::StatusOr<Response> (Client::*unary)(const Request&) const,
             absl::Status (Client::*stream)(const client::Source<Request>&,
                                            const client::Sink<Response>&) const,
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
      status = (client.*stream)(once, take);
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

// European calls, by Black and Scholes's formula.
template <class Request>
Request Options(uint64_t rows, Random& random, std::vector<double>& volatilities,
                std::vector<double>& prices) {
  constexpr double kSpot = 100;
  constexpr double kRate = 0.03;
  Request request;
  request.add_style(v1::OPTION_STYLE_EUROPEAN);
  request.add_type(v1::OPTION_TYPE_CALL);
  request.add_spot(kSpot);
  request.add_rate(kRate);
  request.add_expiry_years(1);
  const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  for (uint64_t row = 0; row < rows; ++row) {
    const double strike = std::uniform_real_distribution(80.0, 120.0)(random);
    const double sigma =
        volatilities.emplace_back(std::uniform_real_distribution(0.1, 0.6)(random));
    const double d = (std::log(kSpot / strike) + kRate) / sigma + sigma / 2;
    prices.push_back(kSpot * normal(d) - strike * std::exp(-kRate) * normal(d - sigma));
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
constexpr Workload kWorkloads[] = {{"price", PriceCase},
                                   {"implied-vol", ImpliedVolCase},
                                   {"pi", PiCase},
                                   {"scan", ScanCase},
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
