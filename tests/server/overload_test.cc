// The real server under more work, bytes and connections than it has room for.
#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>

#include "client/load/load.h"
#include "gpu/core/sizes.h"
#include "gpu/device/cuda_device.h"
#include "tests/server/server_test.h"
#include "tests/support/unread_streams.h"

namespace warpcalc::testing {
namespace {

using namespace std::chrono_literals;

constexpr const char* kResident = "process_resident_memory_bytes";

class Overload : public ServerTest {
 protected:
  load::Tally Drive(load::Plan plan) {
    plan.options.address = server().address();
    const load::Outcome outcome = load::Run(plan).value();
    EXPECT_EQ(outcome.first_failure, absl::OkStatus());
    EXPECT_GT(outcome.total.right.count(), 0U);
    return outcome.total;
  }

  // (2^(8 bytes) - 1)^2, which ends in a 1 and has twice the bytes.
  absl::Status Square(int64_t bytes) {
    auto request = Parse<v1::BigintRequest>("op: BIGINT_OP_MUL");
    request.mutable_a()->mutable_magnitudes()->assign(bytes, '\xFF');
    request.mutable_a()->add_sizes(bytes);
    *request.mutable_b() = request.a();
    const std::vector requests = {request};
    return client().BigintStream(Each(requests), [&](const v1::BigintResponse& reply) {
      EXPECT_TRUE(reply.result().magnitudes() ==
                  '\1' + std::string(bytes - 1, '\0') + '\xFE' + std::string(bytes - 1, '\xFF'));
      return absl::OkStatus();
    });
  }
};
INSTANTIATE_ON_DEVICES(Overload, "cpu", "cuda");

TEST_P(Overload, AClientWithOneCallGetsAsMuchAsOneWithTwelve) {
  const TemporaryFolder folder;
  Restart({"--token-file", folder.Write("tokens", "a aaaaaaaaaaaaaaaa\nb bbbbbbbbbbbbbbbb\n")});
  std::array<std::atomic<uint64_t>, 2> samples{};
  std::atomic<int> replies_to_one = 0;
  std::vector<std::jthread> calls;
  for (int call = 12; call >= 0; --call) {
    calls.emplace_back([&, who = std::min(call, 1)](const std::stop_token& stop) {
      uint64_t before = 0;
      client::Client({.address = server().address(), .token = std::string(16, "ab"[who])})
          .WithStop(stop)
          .PiStream(Parse<v1::PiRequest>("samples: 1000000000000000"),
                    [&](const v1::PiResponse& reply) {
                      samples[who] += reply.samples() - std::exchange(before, reply.samples());
                      replies_to_one += 1 - who;
                      return absl::OkStatus();
                    })
          .IgnoreError();
    });
  }
  while (replies_to_one < 36) std::this_thread::sleep_for(5ms);
  const double ratio = static_cast<double>(samples[1]) / static_cast<double>(samples[0]);
  EXPECT_GT(ratio, 0.5);
  EXPECT_LT(ratio, 2);
}

TEST_P(Overload, AnIdleServerUsesNoProcessor) {
  Restart({"--spin-seconds", "0.5"});
  Drive({.seconds = 600, .calls = 200});
  Drive({.mix = "price", .size = 1, .concurrency = 1, .seconds = 600, .calls = 200});
  double used = 1;
  for (int tries = 0; tries < 5 && used > 0.04; ++tries) {  // it first gives memory back
    const double before = server().process().CpuSeconds();
    std::this_thread::sleep_for(2s);
    used = server().process().CpuSeconds() - before;
  }
  EXPECT_LE(used, 0.04);
}

TEST_P(Overload, AFloodOfBytesStaysInsideTheMemoryBudgets) {
  Restart({"--host-memory", "512MiB", "--device-memory", "32MiB"});
  Drive({.seconds = 600, .calls = 200});
  const double idle = server().Metric(kResident);
  auto flood = std::async(std::launch::async, [&] {
    return Drive({.mix = "scan", .size = 1'000'000, .concurrency = 128, .seconds = 4});
  });
  do {
    EXPECT_LE(server().Metric(kResident) - idle, (512 + (on_gpu() ? 0 : 32)) * kMiB);
    EXPECT_LE(server().Metric(R"(warpcalc_device_memory_bytes{state="reserved"})"), 32 * kMiB);
  } while (flood.wait_for(10ms) != std::future_status::ready);
  EXPECT_GT(flood.get().refused.count(), 0U);
  std::this_thread::sleep_for(1s);
  EXPECT_EQ(Drive({.size = 100, .seconds = 600, .calls = 100}).right.count(), 100U);
}

// The benchmark light_call_beside_unread_streams times these calls.
TEST_P(Overload, UnreadStreamsLeaveMemoryAndAPlaceForALightClient) {
  const TemporaryFolder folder;
  Restart({"--host-memory", "2GiB", "--device-memory", "32MiB", "--token-file",
           folder.Write("tokens", UnreadStreams::TokenFile())});
  const client::Client light(
      {.address = server().address(), .token = UnreadStreams::LightToken(), .retry_seconds = 0});
  const auto request = Parse<v1::PriceRequest>(
      "style: 1 type: 1 spot: 100 strike: 95 rate: 0.05 volatility: 0.2 expiry_years: 1");
  const double alone = light.Price(request).value().price(0);
  const double idle = server().Metric(kResident);

  const UnreadStreams heavy(server().address());
  ASSERT_TRUE(server().MetricBecomes(R"(warpcalc_connections{state="in_use"})",
                                     UnreadStreams::kConnections + 1));
  for (int call = 0; call < 300; ++call) {
    const absl::StatusOr<v1::PriceResponse> reply = light.Price(request);
    ASSERT_OK(reply.status());
    EXPECT_EQ(reply->price(0), alone);
    ASSERT_LE(server().Metric(kResident) - idle, 2 * kGiB + 32 * kMiB);
    std::this_thread::sleep_for(10ms);
  }
  EXPECT_GT(server().Metric(R"(warpcalc_request_memory_bytes{state="in_use"})"), 512 * kMiB);
}

TEST_P(Overload, TheLargestRequestStillFitsAfterChurn) {
  Restart({"--device-memory", "64MiB"});
  int64_t largest = 0;
  for (int64_t step = 8 << 20; step >= 1 << 16; step /= 2) {
    const absl::Status status = Square(largest + step);
    ASSERT_TRUE(status.ok() || absl::IsResourceExhausted(status)) << status;
    if (status.ok()) largest += step;
  }
  ASSERT_GT(largest, 0);
  std::vector<std::jthread> churn;
  for (const uint64_t size : {1, 700, 90'000}) {
    churn.emplace_back([=, this] {
      Drive(
          {.mix = "price,scan", .size = size, .concurrency = 2, .seconds = 2, .cancel_share = 0.3});
    });
  }
  for (int64_t bytes = 100; bytes < largest; bytes += bytes / 2) ASSERT_OK(Square(bytes));
  churn.clear();
  ASSERT_OK(Square(largest));
}

TEST_P(Overload, LivesWhileAnotherProcessHasTheCardsMemory) {
  if (!on_gpu()) GTEST_SKIP() << "the engine's tests stage this on the fake device";
  {
    const std::unique_ptr<Device> card = OpenCudaDevice(0).value();
    ASSERT_OK(card->CreatePool(card->memory().total));
    std::vector<std::pair<std::byte*, uint64_t>> taken;
    for (uint64_t bytes = 16 * kGiB; bytes >= 16 * kMiB; bytes /= 4) {
      for (auto memory = card->Allocate(bytes); memory.ok(); memory = card->Allocate(bytes))
        taken.emplace_back(*memory, bytes);
    }
    const absl::Status status = Square(32 << 20);
    EXPECT_GT(client::DetailOf(status).retry_delay_ms(), 0U) << status;
    Drive({.mix = "pi,scan", .seconds = 600, .calls = 100});
    for (const auto& [memory, bytes] : taken) card->Free(memory, bytes);
  }
  ASSERT_OK(Square(32 << 20));
}

TEST_P(Overload, ConnectionsPastTheLimitAreClosed) {
  Restart({"--host-memory", "64MiB"});
  const client::Client earlier = client();
  const uint64_t limit = earlier.GetInfo()->limits().connections();
  const auto port = std::stoi(server().address().substr(server().address().rfind(':') + 1));
  std::vector<int> sockets(limit + 20);
  uint64_t greeted = 0;
  for (int& each : sockets) {
    each = Connect(port);
    ASSERT_GE(each, 0);
    char settings = 0;
    greeted += read(each, &settings, 1) == 1 ? 1 : 0;
  }
  EXPECT_EQ(greeted, limit - 1);
  EXPECT_EQ(server().Metric("warpcalc_connections_refused_total"), 21);
  EXPECT_EQ(server().Metric(R"(warpcalc_connections{state="in_use"})"), limit);
  EXPECT_TRUE(server().Logs("limit on connections: peer=127.0.0.1 limit=" + std::to_string(limit)));
  EXPECT_THAT(client().GetInfo().status().ToString(), ::testing::HasSubstr("limit on connections"));
  ASSERT_OK(earlier.GetInfo().status());
  for (const int each : sockets) close(each);
  EXPECT_TRUE(server().MetricBecomes(R"(warpcalc_connections{state="in_use"})", 1));
  ASSERT_OK(client::Client({server().address()}).GetInfo().status());
}

TEST_P(Overload, RepliesDoNotDependOnWhatWasInThePoolBefore) {
  Restart({"--workers", "1", "--device-memory", "8MiB"});
  // Failed rows and short results leave parts of their buffers unwritten.
  const auto replies = [&] {
    v1::BigintResponse integers = *client().Bigint(Parse<v1::BigintRequest>(
        R"(op: [7, 4, 2, 6, 8] a {text: "6"} b {text: "1,0,6,-1,0"} m {text: "0x)" +
        std::string(500, 'c') + R"("} result_form: INTEGER_FORM_BINARY)"));
    v1::PriceResponse prices = *client().Price(Parse<v1::PriceRequest>(
        "style: 2 type: 2 spot: [-1, 0, 90] strike: 95 rate: 0.1 volatility: 0.2 expiry_years: 1 "
        "greeks: true"));
    v1::ScanResponse sums = *client().Scan(Parse<v1::ScanRequest>(
        "settings {op: 1 dtype: 1 exclusive: true} items {ints: [1, 2, 3]}"));
    integers.clear_usage();
    integers.clear_conversion_seconds();
    prices.clear_usage();
    sums.clear_usage();
    return integers.SerializeAsString() + prices.SerializeAsString() + sums.SerializeAsString();
  };
  const std::string fresh = replies();
  for (const char secret : {'\x5A', '\xFF'}) {
    auto request = Parse<v1::ScanRequest>("settings {op: SCAN_OP_OR dtype: DATA_TYPE_U32}");
    request.mutable_items()->mutable_raw()->assign(16 * kMiB, secret);
    ASSERT_OK(client().Scan(request).status());
    EXPECT_EQ(replies(), fresh);
  }
}

// WARPCALC_SOAK_CALLS=1000000 makes it the full soak.
TEST_P(Overload, ASoakLeavesNothingBehind) {
  const char* const asked = std::getenv("WARPCALC_SOAK_CALLS");
  const uint64_t calls = asked != nullptr ? std::stoull(asked) : 10'000;
  load::Plan plan{.size = 3,
                  .concurrency = 32,
                  .seconds = 3600,
                  .calls = calls / 10,
                  .cancel_share = 0.05,
                  .reconnect_every = 500};
  const auto series = [&] { return std::ranges::count(server().Get("/metrics"), '\n'); };
  const auto series_at_first = series();
  Drive(plan);
  const double warm = server().Metric(kResident);
  plan.calls = calls;
  const load::Tally tally = Drive(plan);
  EXPECT_EQ(tally.right.count() + tally.refused.count() + tally.expired, calls);
  EXPECT_GT(tally.right.count(), calls / 10 * 9);
  EXPECT_GT(tally.expired, 0U);
  const double growth = server().Metric(kResident) - warm;
  RecordProperty("resident_growth", std::to_string(growth));
  EXPECT_LT(growth, 32 * kMiB);
  EXPECT_TRUE(server().MetricBecomes(R"(warpcalc_pinned_memory_bytes{state="in_use"})", 0));
  EXPECT_TRUE(server().MetricBecomes(R"(warpcalc_request_memory_bytes{state="in_use"})", 0));
  EXPECT_EQ(series(), series_at_first);
}

}  // namespace
}  // namespace warpcalc::testing
