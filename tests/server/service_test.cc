// The server as its operator sees it: start-up, metrics, load and shutdown.
#include <gmock/gmock.h>

#include <cmath>
#include <future>
#include <thread>

#include "server/config/config.h"
#include "tests/reference/pi.h"
#include "tests/server/server_test.h"

namespace warpcalc::testing {
namespace {

using ::testing::HasSubstr;

v1::PiRequest PiRequestFor(uint64_t samples) {
  v1::PiRequest request;
  request.set_samples(samples);
  return request;
}

TEST(Start, RefusesBadSettingsByName) {
  for (const auto& [flag, value] :
       std::vector<std::pair<std::string, std::string>>{{"--listen", "nowhere"},
                                                        {"--http-listen", "127.0.0.1:70000"},
                                                        {"--device", "tpu"},
                                                        {"--device", "cuda:-1"},
                                                        {"--device-memory", "lots"},
                                                        {"--device-memory", "1KiB"},
                                                        {"--host-memory", "1"},
                                                        {"--host-memory", "1.2.3GB"},
                                                        {"--host-memory", "4GiBs"},
                                                        {"--spin-seconds", "nan"},
                                                        {"--spin-seconds", "2"},
                                                        {"--workers", "0"}}) {
    Process server({"warpcalcd", flag, value});
    EXPECT_EQ(server.Wait(), 2);
    EXPECT_THAT(server.err(), HasSubstr(flag));
  }
}

TEST(Start, ReadsSizesWithUnits) {
  for (const auto& [text, bytes] :
       std::vector<std::pair<std::string, uint64_t>>{{"1.5GiB", 1'610'612'736},
                                                     {"2 GB", 2'000'000'000},
                                                     {"64Mi", 67'108'864},
                                                     {"100000000", 100'000'000}}) {
    const std::array words = {"warpcalcd", "--host-memory", text.c_str()};
    EXPECT_EQ(
        std::get<server::Config>(server::ParseCommandLine(words.size(), words.data())).host_memory,
        bytes);
  }
}

TEST(Start, NeverFallsBackToTheCpuSilently) {
  RunningServer insisting({"--device", "cuda:999"});
  EXPECT_EQ(insisting.process().Wait(), 1);
  EXPECT_THAT(insisting.process().err(), HasSubstr("no usable GPU"));

  RunningServer automatic({});
  const std::string device = client::Client({automatic.address()}).GetInfo().value().device();
  EXPECT_THAT(automatic.process().err(),
              HasSubstr(device == "cpu" ? "computing on the CPU" : "device=cuda:0"));
}

using Service = ServerTest;
INSTANTIATE_ON_DEVICES(Service, "cpu", "cuda");

TEST_P(Service, ASecondServerCannotShareEitherPort) {
  const std::string http = "127.0.0.1:" + std::to_string(server().http_port());
  EXPECT_EQ(Process({"warpcalcd", "--device", "cpu", "--listen", server().address(),
                     "--http-listen", "127.0.0.1:0"})
                .Wait(),
            1);
  EXPECT_EQ(
      Process({"warpcalcd", "--device", "cpu", "--listen", "127.0.0.1:0", "--http-listen", http})
          .Wait(),
      1);
}

TEST_P(Service, AnswersProbes) {
  EXPECT_THAT(server().Get("/livez"), HasSubstr("200 OK"));
  EXPECT_THAT(server().Get("/readyz"), HasSubstr("200 OK"));
  EXPECT_THAT(server().Get("/other"), HasSubstr("404"));
}

TEST_P(Service, MetricsExistFromTheStartAndFollowTheWork) {
  const auto series_count = [&] { return std::ranges::count(server().Get("/metrics"), '\n'); };
  const auto before = series_count();
  const v1::PiResponse response = client().Pi(PiRequestFor(50'000'000)).value();
  EXPECT_FALSE(client().Pi(PiRequestFor(0)).ok());
  EXPECT_EQ(series_count(), before);

  EXPECT_EQ(server().Metric(R"(warpcalc_requests_total{code="OK",workload="pi"})"), 1);
  EXPECT_EQ(server().Metric(R"(warpcalc_requests_total{code="INVALID_ARGUMENT",workload="pi"})"),
            1);
  EXPECT_EQ(server().Metric(R"(warpcalc_requests_total{code="OK",workload="scan"})"), 0);
  EXPECT_EQ(server().Metric(R"(warpcalc_request_duration_seconds_count{workload="pi"})"), 2);
  EXPECT_EQ(server().Metric(R"(warpcalc_queue_duration_seconds_count{workload="pi"})"), 1);
  EXPECT_EQ(server().Metric("warpcalc_queued_work_seconds"), 0);
  EXPECT_EQ(server().Metric(R"(warpcalc_pinned_memory_bytes{state="in_use"})"), 0);
  EXPECT_NEAR(server().Metric("warpcalc_device_busy_seconds_total"),
              response.usage().kernel_seconds(), 1e-6);
  for (const char* series : {R"(warpcalc_kernel_duration_seconds_sum{kernel="pi_plain"})",
                             R"(warpcalc_slice_jobs_count{kernel="pi_plain"})",
                             R"(warpcalc_transfer_bytes_total{direction="upload"})",
                             R"(warpcalc_transfer_duration_seconds_count{direction="download"})",
                             R"(warpcalc_device_memory_bytes{state="limit"})",
                             R"(warpcalc_device_memory_bytes{state="free"})",
                             R"(warpcalc_device_memory_bytes{state="total"})",
                             R"(warpcalc_pinned_memory_bytes{state="limit"})",
                             "process_start_time_seconds", "process_resident_memory_bytes"}) {
    EXPECT_GT(server().Metric(series), 0) << series;
  }
  EXPECT_THAT(server().Get("/metrics"),
              HasSubstr("warpcalc_build_info{device=\"" + device() + "\""));
}

TEST_P(Service, ADeadlineOrCancellationStopsTheWork) {
  const v1::PiRequest minutes = PiRequestFor(on_gpu() ? 300'000'000'000'000 : 300'000'000'000);
  EXPECT_TRUE(
      absl::IsDeadlineExceeded(client::Client({server().address(), 1.0}).Pi(minutes).status()));
  EXPECT_TRUE(absl::IsAborted(
      client().PiStream(minutes, [](const v1::PiResponse&) { return absl::AbortedError(""); })));
  EXPECT_TRUE(
      server().MetricBecomes(R"(warpcalc_request_duration_seconds_count{workload="pi"})", 2));
  EXPECT_EQ(server().Metric(R"(warpcalc_requests_total{code="OK",workload="pi"})"), 0);
  EXPECT_EQ(server().Metric("warpcalc_queued_work_seconds"), 0);
}

TEST_P(Service, InfoCallsAreAnsweredWhileEndlessWorkRuns) {
  std::promise<void> running;
  std::atomic<bool> enough = false;
  const std::jthread bulk([&] {
    bool first = true;
    EXPECT_TRUE(
        absl::IsAborted(client().PiStream(PiRequestFor(UINT64_MAX), [&](const v1::PiResponse&) {
          if (std::exchange(first, false)) running.set_value();
          return enough ? absl::AbortedError("") : absl::OkStatus();
        })));
  });
  running.get_future().wait();
  std::vector<std::jthread> callers(16);
  for (std::jthread& caller : callers) {
    caller = std::jthread([connection = client()] {
      for (uint64_t samples = 1; samples <= 40; ++samples) {
        const v1::PiResponse response = connection.Pi(PiRequestFor(samples * 97)).value();
        EXPECT_EQ(response.hits(), reference::CountHits(response.seed(), 0, samples * 97));
      }
    });
  }
  callers.clear();
  enough = true;
}

}  // namespace
}  // namespace warpcalc::testing
