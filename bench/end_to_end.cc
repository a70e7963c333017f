// Benchmarks through a real server, on loopback.
#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "gpu/core/clock.h"
#include "tests/reference/pde.h"
#include "tests/reference/pricing.h"
#include "tests/support/requests.h"
#include "tests/support/running_server.h"

namespace warpcalc::bench {
namespace {

// One stream, timed from options in memory to prices and Greeks in memory.
Result Book(Harness& /*harness*/) {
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
  for (size_t row = 0; row < kRows; row += 199'999)
    Require(std::fabs(columns[0][row] - reference::SolvePde(book[row]).price) < 1e-5, "a price");
  std::vector<double> seconds(kRuns);
  std::ranges::generate(seconds, run);
  std::ranges::sort(seconds);
  return {seconds[kRuns / 2], "s",
          absl::StrFormat("%.3f to %.3f", seconds.front(), seconds.back())};
}

}  // namespace

std::vector<Benchmark> EndToEndBenchmarks() {
  return {{"book_end_to_end", Book, /*needs_gpu=*/true}};
}

}  // namespace warpcalc::bench
