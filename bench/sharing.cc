// Small calls and cancellations on a real server, alone and behind other work.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "gpu/core/clock.h"
#include "tests/reference/pricing.h"
#include "tests/support/requests.h"
#include "tests/support/running_server.h"

namespace warpcalc::bench {
namespace {

constexpr pricing::Option kOption{false, true, 100, 95, 0.05, 0.01, 0.2, 1};

// The sorted seconds of each call that `callers` make for a while, over at most eight connections.
std::vector<double> InfoCalls(const std::string& address, int callers, double seconds,
                              bool prices) {
  const v1::PriceRequest request = testing::PriceRequestOf({&kOption, 1});
  const double expected = prices ? reference::BlackScholes(kOption) : kOption.spot;
  std::vector<client::Client> connections;
  connections.reserve(8);
  while (std::ssize(connections) < std::min(callers, 8))
    connections.emplace_back(client::Options{address});
  std::vector<std::vector<double>> times(callers);
  std::atomic<bool> right = true;
  std::vector<std::jthread> threads(callers);
  const double from = Now() + 0.2;  // once warm
  for (int i = 0; i < callers; ++i) {
    threads[i] = std::jthread([&, i] {
      for (double start = 0; (start = Now()) < from + seconds;) {
        const absl::StatusOr<v1::PriceResponse> reply = connections[i % 8].Price(request);
        if (start > from) times[i].push_back(Now() - start);
        if (!reply.ok() || std::fabs(reply->price(0) - expected) > 1e-10) right = false;
      }
    });
  }
  threads.clear();
  std::vector<double> all;
  for (const std::vector<double>& each : times) all.insert(all.end(), each.begin(), each.end());
  Require(right && !all.empty(), "a small call");
  std::ranges::sort(all);
  return all;
}

Result AgainstEcho(int callers) {
  const testing::RunningServer server({"--device", "cuda"});
  const testing::RunningServer echo({}, "warpcalc-echo");
  Require(server.started() && echo.started(), "the servers' start");
  const std::vector<double> theirs = InfoCalls(echo.address(), callers, 2, /*prices=*/false);
  const std::vector<double> ours = InfoCalls(server.address(), callers, 2, /*prices=*/true);
  if (callers > 1) {
    return {static_cast<double>(ours.size()) / static_cast<double>(theirs.size()), "ratio",
            absl::StrFormat("%d calls/s; echo %d", ours.size() / 2, theirs.size() / 2)};
  }
  const double own = ours[ours.size() / 2];
  const double bare = theirs[theirs.size() / 2];
  return {own / bare, "ratio", absl::StrFormat("%.0f us; echo %.0f us", 1e6 * own, 1e6 * bare)};
}

// Makes a client whose calls end at the deadline.
using Connect = std::function<client::Client()>;
// Work that goes on until then.
using Bulk = std::function<absl::Status(const Connect&)>;

template <class Request, class Response, class... Defaulted>
Bulk Endless(absl::Status (client::Client::*stream)(const client::Source<Request>&,
                                                    const client::Sink<Response>&,
                                                    const Defaulted&...) const,
             const Request& request) {
  return [=](const Connect& connect) {
    return (connect().*stream)(
        [&](Request& next) {
          next = request;
          return true;
        },
        [](const Response&) { return absl::OkStatus(); }, Defaulted()...);
  };
}

std::vector<std::pair<std::string, Bulk>> BulkWork() {
  v1::PriceRequest trees = testing::PriceRequestOf(reference::OrdinaryBook(50'000, true, 1));
  trees.set_method(v1::PRICING_METHOD_CRR);
  trees.set_steps(8192);
  v1::ScanRequest scan;
  scan.mutable_settings()->set_op(v1::SCAN_OP_XOR);
  scan.mutable_settings()->set_dtype(v1::DATA_TYPE_U64);
  scan.mutable_items()->mutable_raw()->assign(2 * kMiB, 'x');
  v1::PiRequest pi;
  pi.set_samples(42'000'000'000'000);
  v1::PiDigitsRequest digits;
  digits.set_digits(10'000'000);
  v1::RiskRequest risk;
  *risk.mutable_options() = testing::PriceRequestOf(reference::OrdinaryBook(20'000, true, 1));
  risk.add_quantity(1);
  risk.mutable_scenarios()->set_count(10'000);
  for (int i = 1; i <= 10'000; ++i) risk.mutable_scenarios()->add_vol_shift(1e-5 * i);
  v1::SimulateRequest billion;
  *billion.mutable_options() = testing::PriceRequestOf(reference::OrdinaryBook(1, false, 1));
  billion.add_product(v1::PRODUCT_ASIAN_ARITHMETIC);
  billion.add_dates(252);
  v1::SimulateRequest many = billion;
  billion.set_paths(1'000'000'000);
  *many.mutable_options() = testing::PriceRequestOf(reference::OrdinaryBook(50'000, false, 1));
  many.set_paths(1000);
  return {{"price", Endless(&client::Client::PriceStream, trees)},
          {"risk", Endless(&client::Client::RiskStream, risk)},
          {"billion paths", Endless(&client::Client::SimulateStream, billion)},
          {"many Asians", Endless(&client::Client::SimulateStream, many)},
          {"pi", [pi](const Connect& connect) { return connect().Pi(pi).status(); }},
          {"digits",
           [digits](const Connect& connect) {
             absl::Status status;
             while (status.ok()) status = connect().PiDigits(digits).status();
             return status;
           }},
          {"scan", Endless(&client::Client::ScanStream, scan)},
          {"modexp", Endless(&client::Client::BigintStream,
                             testing::BigintRowsOf(v1::BIGINT_OP_MODEXP, 20'000, 512))},
          {"mul", Endless(&client::Client::BigintStream,
                          testing::BigintRowsOf(v1::BIGINT_OP_MUL, 1, 32 << 20))}};
}

// Runs each kind of work for two seconds while `measure` runs, and gives the worst figure.
Result WorstUnder(
    int callers,
    const std::function<double(const testing::RunningServer&, double deadline)>& measure) {
  constexpr double kSeconds = 2;
  const testing::RunningServer server({"--device", "cuda"});
  Require(server.started(), "the server's start");
  Result worst{0, "s", "ms:"};
  for (const auto& [name, bulk] : BulkWork()) {
    const double deadline = Now() + kSeconds;
    std::vector<absl::Status> statuses(name == "pi" ? 1 : callers);
    std::vector<std::jthread> threads;
    threads.reserve(statuses.size());
    for (absl::Status& status : statuses)
      threads.emplace_back([&] {
        status = bulk([&] {
          return client::Client({.address = server.address(),
                                 .timeout_seconds = std::max(deadline - Now(), 1e-6),
                                 .connections = 1});
        });
      });
    const double seconds = measure(server, deadline);
    threads.clear();
    for (const absl::Status& status : statuses)
      Require(absl::IsDeadlineExceeded(status), name + ": " + status.ToString());
    worst.value = std::max(worst.value, seconds);
    absl::StrAppendFormat(&worst.note, " %s %.1f", name, 1e3 * seconds);
  }
  return worst;
}

Result UnderLoad(Harness& /*harness*/) {
  return WorstUnder(3, [](const testing::RunningServer& server, double deadline) {
    const std::vector<double> times =
        InfoCalls(server.address(), 1, deadline - Now() - 0.3, /*prices=*/true);
    return times[times.size() * 99 / 100];
  });
}

// From the deadline until the server holds no memory for any call, on the host or on the card.
Result CancelToIdle(Harness& /*harness*/) {
  return WorstUnder(1, [](const testing::RunningServer& server, double deadline) {
    const auto is_busy = [&] {
      return server.Metric(R"(warpcalc_request_memory_bytes{state="in_use"})") > 0 ||
             server.Metric(R"(warpcalc_device_memory_bytes{state="in_use"})") > 0;
    };
    const auto sleep_until = [](double time) {
      std::this_thread::sleep_for(std::chrono::duration<double>(time - Now()));
    };
    sleep_until(deadline - 0.2);
    while (!is_busy()) Require(Now() < deadline, "there was no work to cancel");
    sleep_until(deadline);
    while (is_busy()) Require(Now() < deadline + 10, "the work goes on");
    return Now() - deadline;
  });
}

}  // namespace

std::vector<Benchmark> SharingBenchmarks() {
  return {
      {"small_call_latency_vs_echo", [](Harness&) { return AgainstEcho(1); }, /*needs_gpu=*/true},
      {"small_call_rate_vs_echo", [](Harness&) { return AgainstEcho(64); }, /*needs_gpu=*/true},
      {"small_call_p99_under_load", UnderLoad, /*needs_gpu=*/true},
      {"cancel_to_idle", CancelToIdle, /*needs_gpu=*/true}};
}

}  // namespace warpcalc::bench
