// Benchmarks through a real server, on loopback.
#include <algorithm>
#include <cmath>

#include <numbers>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "gpu/core/bytes.h"
#include "gpu/core/clock.h"
#include "tests/reference/pde.h"
#include "tests/reference/pricing.h"
#include "tests/support/requests.h"
#include "tests/support/running_server.h"

namespace warpcalc::bench {
namespace {

// The columns are the price and the five Greeks. The rows are drawn independently, so the first of
// them are a random sample.
void CheckSample(const std::vector<pricing::Option>& book,
                 const std::vector<std::vector<double>>& columns) {
  const std::vector sample(book.begin(), book.begin() + 1000);
  const auto prices = reference::SolveToJudge(sample, columns[0], 1e-5);
  const auto greeks = reference::SolveAllForGreeks(sample);
  for (size_t row = 0; row < sample.size(); ++row) {
    const auto require = [&](size_t column, const reference::Estimate& expected, double bound) {
      Require(std::fabs(columns[column][row] - expected.value) <= bound + expected.uncertainty,
              absl::StrFormat("column %d of row %d", column, row));
    };
    require(0, prices[row], 1e-5 * sample[row].strike / 100);
    for (size_t i = 0; const reference::Estimate& greek : greeks[row]) {
      require(1 + i, greek, reference::BoundOfGreek(i, sample[row], greek.value));
      ++i;
    }
  }
}

// One stream, timed from options in memory to prices and Greeks in memory.
Result WholeBook(Harness& /*harness*/) {
  constexpr size_t kRows = 1'000'000;
  constexpr size_t kRowsPerMessage = 32'768;
  constexpr int kRuns = 5;
  const std::vector<pricing::Option> book = reference::OrdinaryBook(kRows, true, 1);
  const testing::RunningServer server({"--device", "cuda"});
  Require(server.started(), "the server's start");
  const client::Client client({server.address()});

  std::vector<std::vector<double>> columns(6, std::vector<double>(kRows));
  const auto run = [&] {
    const double start = Now();
    size_t sent = 0;
    ptrdiff_t received = 0;
    const absl::Status status = client.PriceStream(
        [&](v1::PriceRequest& request) {
          request = testing::PriceRequestOf(
              std::span(book).subspan(sent, std::min(kRowsPerMessage, kRows - sent)));
          request.set_greeks(true);
          sent += request.spot_size();
          return request.spot_size() > 0;
        },
        [&](const v1::PriceResponse& r) {
          auto to = columns.begin();
          for (const auto* from :
               {&r.price(), &r.delta(), &r.gamma(), &r.theta(), &r.vega(), &r.rho()})
            std::ranges::copy(*from, (to++)->begin() + received);
          received += r.price_size();
          return absl::OkStatus();
        });
    Require(status.ok() && received == kRows, status.ToString());
    return Now() - start;
  };

  run();
  for (const std::vector<double>& column : columns)
    Require(std::ranges::all_of(column, [](double x) { return std::isfinite(x); }), "a NaN");
  CheckSample(book, columns);
  std::vector<double> seconds(kRuns);
  std::ranges::generate(seconds, run);
  std::ranges::sort(seconds);
  return {seconds[kRuns / 2], "s",
          absl::StrFormat("%.3f to %.3f", seconds.front(), seconds.back())};
}

// Bytes a second each way, for 1 GiB of 64-bit integers in messages of 1 MiB.
double StreamRate(const std::string& address, bool sums) {
  constexpr uint64_t kMessages = 1024;
  std::vector<int64_t> items(kMiB / sizeof(int64_t));
  int64_t total = 0;
  for (int64_t next = 0; int64_t& item : items) total += item = ++next * 7919 % 1001;
  int64_t sent = 0;
  int64_t received = 0;
  const double start = Now();
  const absl::Status status = client::Client({address}).ScanStream(
      [&](v1::ScanRequest& request) {
        request.mutable_settings()->set_op(v1::SCAN_OP_SUM);
        request.mutable_settings()->set_dtype(v1::DATA_TYPE_I64);
        request.mutable_items()->mutable_raw()->assign(reinterpret_cast<const char*>(items.data()),
                                                       kMiB);
        return sent++ < int64_t{kMessages};
      },
      [&](const v1::ScanResponse& response) {
        const std::span<const std::byte> raw = std::as_bytes(std::span(response.items().raw()));
        const int64_t last = sums ? (received + 1) * total : items.back();
        ++received;
        return raw.size() == kMiB && Load<int64_t>(raw.last(sizeof last)) == last
                   ? absl::OkStatus()
                   : absl::InternalError("a reply");
      });
  Require(status.ok() && received == kMessages, status.ToString());
  return kMessages * kMiB / (Now() - start);
}

Result StreamAgainstEcho(Harness& harness) {
  const testing::RunningServer server({"--device", harness.on_gpu() ? "cuda" : "cpu"});
  const testing::RunningServer echo({}, "warpcalc-echo");
  Require(server.started() && echo.started(), "the servers' start");
  const double theirs = Median([&] { return StreamRate(echo.address(), /*sums=*/false); });
  const double ours = Median([&] { return StreamRate(server.address(), /*sums=*/true); });
  return {ours / theirs, "ratio",
          absl::StrFormat("%.2f GB/s each way; echo %.2f", ours / 1e9, theirs / 1e9)};
}

// The median over seeds, each a unary call.
Result SobolToTarget(Harness& /*harness*/) {
  const testing::RunningServer server({"--device", "cuda"});
  Require(server.started(), "the server's start");
  const client::Client client({server.address()});
  v1::PiRequest request;
  request.set_method(v1::PI_METHOD_SOBOL);
  request.set_target_error(1e-7);
  std::vector<double> seconds;
  for (uint64_t seed = 0; seed < 21; ++seed) {
    request.set_seed(seed);
    const double start = Now();
    const v1::PiResponse run = client.Pi(request).value_or(v1::PiResponse());
    seconds.push_back(Now() - start);
    Require(run.high() - run.low() <= 2e-7 && std::fabs(run.estimate() - std::numbers::pi) < 3e-7,
            "the estimate");
  }
  std::ranges::sort(seconds);
  return {seconds[seconds.size() / 2], "s",
          absl::StrFormat("%.3f to %.3f", seconds.front(), seconds.back())};
}

}  // namespace

std::vector<Benchmark> EndToEndBenchmarks() {
  return {{"book_end_to_end", WholeBook, /*needs_gpu=*/true},
          {"scan_stream_vs_echo", StreamAgainstEcho},
          {"pi_sobol_to_1e-7", SobolToTarget, /*needs_gpu=*/true}};
}

}  // namespace warpcalc::bench
