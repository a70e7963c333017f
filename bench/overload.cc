// A real server at its capacity, past it, and at ten times the usual size.
#include <algorithm>
#include <cmath>
#include <future>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "client/load/load.h"
#include "gpu/core/clock.h"
#include "gpu/pi/job.h"
#include "gpu/scan/job.h"
#include "tests/reference/pricing.h"
#include "tests/support/process.h"
#include "tests/support/requests.h"
#include "tests/support/running_server.h"
#include "tests/support/unread_streams.h"

namespace warpcalc::bench {
namespace {

using testing::RunningServer;

constexpr const char* kResident = "process_resident_memory_bytes";

load::Outcome Drive(const RunningServer& server, load::Plan plan) {
  plan.options.address = server.address();
  const absl::StatusOr<load::Outcome> outcome = load::Run(plan);
  Require(outcome.ok() && outcome->first_failure.ok(),
          (outcome.ok() ? outcome->first_failure : outcome.status()).ToString());
  return *outcome;
}

double Goodput(const load::Outcome& outcome) {
  return static_cast<double>(outcome.total.right.count()) / outcome.seconds;
}

// The most right answers a second that any of several numbers of callers gets.
double Capacity(const RunningServer& server, load::Plan plan) {
  double most = 0;
  plan.seconds = 0.5;
  for (const int callers : {4, 16, 64}) {
    plan.concurrency = callers;
    most = std::max(most, Goodput(Drive(server, plan)));
  }
  return most;
}

// Runs the plan, and gives the most resident memory that the server gained meanwhile.
std::pair<load::Outcome, double> DriveAndWatch(const RunningServer& server,
                                               const load::Plan& plan) {
  const double idle = server.Metric(kResident);
  double peak = idle;
  auto outcome = std::async(std::launch::async, [&] { return Drive(server, plan); });
  while (outcome.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
    peak = std::max(peak, server.Metric(kResident));
  return {outcome.get(), peak - idle};
}

// Calls of tens of milliseconds, with a deadline of one second.
Result GoodputAtTwice(Harness& /*harness*/) {
  const RunningServer server({"--device", "cuda"});
  Result worst{1e9, "ratio", ""};
  for (const auto& [mix, size] : {std::pair("pi", 10'000'000U), std::pair("bigint", 20'000U)}) {
    load::Plan plan{.mix = mix, .size = size, .concurrency = 16, .seconds = 2};
    const double peak = Goodput(Drive(server, plan));
    plan.options.timeout_seconds = 1;
    plan.concurrency = 256;
    plan.seconds = 4;
    plan.rate = 2 * peak;
    const load::Outcome twice = Drive(server, plan);
    worst.value = std::min(worst.value, Goodput(twice) / peak);
    absl::StrAppendFormat(&worst.note, "%s %.0f of %.0f/s, refusals in %.1f ms; ", mix,
                          Goodput(twice), peak, 1e3 * twice.total.refused.Quantile(0.5));
  }
  return worst;
}

// The share of --host-memory that it takes.
Result MemoryAtTenTimes(Harness& /*harness*/) {
  Result worst{0, "ratio", ""};
  for (const auto& [mix, size] : {std::pair("scan", 500'000U), std::pair("bigint", 20'000U)}) {
    const RunningServer server({"--device", "cuda", "--host-memory", "512MiB"});
    const double idle = server.Metric(kResident);
    const double capacity = Capacity(server, {.mix = mix, .size = size});
    const double warm = server.Metric(kResident);
    const auto [flood, growth] = DriveAndWatch(
        server,
        {.mix = mix, .size = size, .concurrency = 256, .rate = 10 * capacity, .seconds = 3});
    std::this_thread::sleep_for(std::chrono::seconds(1));
    worst.value = std::max(worst.value, (warm + growth - idle) / (512 * kMiB));
    absl::StrAppendFormat(&worst.note, "%s %.0f/s before, %.0f during, %.0f a second after; ", mix,
                          capacity, Goodput(flood), Capacity(server, {.mix = mix, .size = size}));
  }
  return worst;
}

// The worst workload's time, over ten times its time at a tenth of the size.
Result TenTimesTheSize(Harness& /*harness*/) {
  Result worst{0, "ratio", ""};
  for (const auto& [mix, size] : std::map<std::string, uint64_t>{{"price", 100'000},
                                                                 {"implied-vol", 100'000},
                                                                 {"pi", 10'000'000},
                                                                 {"scan", 400'000},
                                                                 {"bigint", 20'000}}) {
    std::vector<std::pair<load::Outcome, double>> runs;
    for (const uint64_t times : {1, 10}) {
      runs.push_back(DriveAndWatch(
          RunningServer({"--device", "cuda"}),
          {.mix = mix, .size = times * size, .concurrency = 1, .seconds = 60, .calls = 5}));
    }
    const double ratio =
        runs[1].first.total.right.Quantile(0.5) / runs[0].first.total.right.Quantile(0.5);
    worst.value = std::max(worst.value, ratio / 10);
    absl::StrAppendFormat(&worst.note, "%s %.1fx, %.0f to %.0f MiB; ", mix, ratio,
                          runs[0].second / kMiB, runs[1].second / kMiB);
  }
  return worst;
}

// Through a server, over the same work's kernels alone; the worst of six workloads.
Result LoneJob(Harness& harness) {
  const RunningServer server({"--device", "cuda"});
  const client::Client client({server.address()});
  Result worst{1e9, "ratio", ""};
  const auto compare = [&](const char* name, double kernel_rate, double units, auto run) {
    Require(run().ok(), name);
    const double start = Now();
    Require(run().ok(), name);
    const double ratio = units / (Now() - start) / kernel_rate;
    worst.value = std::min(worst.value, ratio);
    absl::StrAppendFormat(&worst.note, "%s %.2g; ", name, ratio);
  };
  const auto rate_of = [&](const std::vector<Benchmark>& all, const std::string& name) {
    return std::ranges::find(all, name, &Benchmark::name)->run(harness).value;
  };
  const auto ignore = [](const auto&) { return absl::OkStatus(); };

  constexpr uint64_t kSamples = uint64_t{1} << 36;
  pi::HitCount count({1, 0, kSamples - 1});
  v1::PiRequest run;
  run.set_samples(16 * kSamples);
  compare("pi", kSamples / harness.Measure({&count}, [] {}), 16 * kSamples,
          [&] { return client.PiStream(run, ignore); });

  const std::vector powers(32, testing::BigintRowsOf(v1::BIGINT_OP_MODEXP, 4'000, 512));
  compare("modexp_4096", rate_of(BigintBenchmarks(), "modexp_4096"), 32 * 4'000,
          [&] { return client.BigintStream(testing::Each(powers), ignore); });

  const std::vector products(256, testing::BigintRowsOf(v1::BIGINT_OP_MUL, 4'000, 256));
  compare("mul_2048", rate_of(BigintBenchmarks(), "mul_2048"), 256 * 4'000,
          [&] { return client.BigintStream(testing::Each(products), ignore); });

  std::vector books(256, testing::PriceRequestOf(reference::OrdinaryBook(32'768, true, 1)));
  const auto price = [&] { return client.PriceStream(testing::Each(books), ignore); };
  compare("auto_american", rate_of(PricingBenchmarks(), "price_auto_american"), 256 * 32'768,
          price);
  for (v1::PriceRequest& request : books) request.set_method(v1::PRICING_METHOD_CRR);
  compare("crr_american", rate_of(PricingBenchmarks(), "price_crr_american"), 256 * 32'768, price);

  const std::vector<std::byte> items(512 * kMiB, std::byte{1});
  std::vector<std::byte> sums(items.size());
  scan::Scanner scanner({.type = scan::ItemType::kF32});
  scanner.Begin({.items = items, .results = sums});
  v1::ScanRequest stretch;
  stretch.mutable_settings()->set_op(v1::SCAN_OP_SUM);
  stretch.mutable_settings()->set_dtype(v1::DATA_TYPE_F32);
  stretch.mutable_items()->mutable_raw()->assign(2 * kMiB, 1);
  const std::vector stretches(256, stretch);
  compare("scan_f32", 1 / harness.Measure({&scanner}, [] {}), 1,
          [&] { return client.ScanStream(testing::Each(stretches), ignore); });
  return worst;
}

// The slowest of a light client's one-row calls as heavy clients arrive. It has a process of its
// own, or it would queue behind them in this one's gRPC.
Result BesideUnreadStreams(Harness& harness) {
  const testing::TemporaryFolder folder;
  const std::string tokens = folder.Write("tokens", testing::UnreadStreams::TokenFile());
  const std::string token = folder.Write("token", testing::UnreadStreams::LightToken());
  Result worst{0, "s", ""};
  for (const char* budget : {"1GiB", "2GiB", "4GiB"}) {
    const RunningServer server({"--device", harness.on_gpu() ? "cuda" : "cpu", "--host-memory",
                                budget, "--token-file", tokens});
    testing::Process light({"warpcalc", "load", "--server", server.address(), "--token-file", token,
                            "--mix", "price", "--rate", "50", "--seconds", "8", "--json"});
    Require(server.MetricBecomes(R"(warpcalc_connections{state="in_use"})", 1), "the light client");
    const testing::UnreadStreams heavy(server.address());
    Require(light.Wait() == 0, light.err());
    const nlohmann::json tally = nlohmann::json::parse(light.out());
    Require(tally.at("refused") == 0 && tally.at("expired") == 0, light.out());
    const double slowest = tally.at("max_seconds");
    Require(server.Metric(R"(warpcalc_request_memory_bytes{state="in_use"})") > 256 * kMiB,
            "the heavy clients' load");
    worst.value = std::max(worst.value, slowest);
    absl::StrAppendFormat(&worst.note, "%.0f ms at %s; ", 1e3 * slowest, budget);
  }
  return worst;
}

}  // namespace

std::vector<Benchmark> OverloadBenchmarks() {
  return {{"lone_job_vs_kernel", LoneJob, /*needs_gpu=*/true},
          {"goodput_at_twice_capacity", GoodputAtTwice, /*needs_gpu=*/true},
          {"memory_at_ten_times_capacity", MemoryAtTenTimes, /*needs_gpu=*/true},
          {"time_at_ten_times_the_size", TenTimesTheSize, /*needs_gpu=*/true},
          {"light_call_beside_unread_streams", BesideUnreadStreams}};
}

}  // namespace warpcalc::bench
