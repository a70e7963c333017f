// Faults and shutdowns of the real server process, with calls open.
#include <future>
#include <thread>

#include "gpu/core/clock.h"
#include "tests/server/server_test.h"

namespace warpcalc::testing {
namespace {

using ::testing::HasSubstr;

// A stream that has had one reply and then sends nothing more.
class IdleStream {
 public:
  explicit IdleStream(const std::string& address) {
    status_ = std::async(std::launch::async, [this, address] {
      bool sent = false;
      return WithoutRetries(address).ScanStream(
          [&](v1::ScanRequest& request) {
            request = Parse<v1::ScanRequest>("settings {op: 1 dtype: 1} items {ints: 1}");
            if (sent) released_.get_future().wait();
            return !std::exchange(sent, true);
          },
          [&](const v1::ScanResponse&) {
            answered_.set_value();
            return absl::OkStatus();
          });
    });
    answered_.get_future().wait();
  }

  absl::Status End() {
    released_.set_value();
    return status_.get();
  }

 private:
  std::promise<void> answered_;
  std::promise<void> released_;
  std::future<absl::Status> status_;
};

class Fault : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { setenv("FAULT_FILE", folder_.Path("fault").c_str(), /*replace=*/1); }
  void Stage(const std::string& fault) { folder_.Write("fault", fault); }

 private:
  TemporaryFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(On, Fault, ::testing::Values("lost", "stall", "cuda"),
                         [](const auto& fault) { return fault.param; });

TEST_P(Fault, EndsEveryCallAndThenTheProcess) {
  const bool real = GetParam() == "cuda";
  RunningServer server({"--device", real ? "cuda" : "cpu", "--watchdog-seconds", "2"},
                       "warpcalcd-faulty");
  if (real && !server.started()) SKIP_WITHOUT_GPU(server.process().err());
  IdleStream idle(server.address());
  Stage(real ? "assert" : GetParam());

  const absl::Status status =
      WithoutRetries(server.address()).Pi(Parse<v1::PiRequest>("samples: 99999")).status();
  EXPECT_TRUE(absl::IsUnavailable(status)) << status;
  const double failed = Now();
  EXPECT_EQ(client::DetailOf(status).reason(), v1::ERROR_REASON_DEVICE_LOST);
  EXPECT_THAT(server.Get("/readyz"), ::testing::Not(HasSubstr("200 OK")));
  EXPECT_EQ(server.process().Wait(), 1);
  RecordProperty("seconds_to_exit", std::to_string(Now() - failed));
  const absl::Status bystander = idle.End();
  EXPECT_TRUE(absl::IsUnavailable(bystander));
  EXPECT_EQ(client::DetailOf(bystander).reason(), v1::ERROR_REASON_UNSPECIFIED);
  EXPECT_THAT(server.process().err(), HasSubstr("kernels=pi_plain"));
  EXPECT_THAT(server.process().err(), HasSubstr(real                   ? "CUDA error 710"
                                                : GetParam() == "lost" ? "a staged fault"
                                                                       : "stalled"));
}

TEST_F(Fault, ACallThatOnlyWaitedIsRefusedAsBusy) {
  RunningServer server({"--device", "cpu", "--workers", "1", "--watchdog-seconds", "2"},
                       "warpcalcd-faulty");
  Stage("stall");
  std::vector<std::future<absl::Status>> calls;
  calls.reserve(3);
  // Each fills a slice, so the one worker runs only one of them.
  for (int i = 0; i < 3; ++i) {
    calls.push_back(std::async(std::launch::async, [&] {
      return WithoutRetries(server.address())
          .Pi(Parse<v1::PiRequest>("samples: 1000000000"))
          .status();
    }));
  }
  int suspects = 0;
  for (std::future<absl::Status>& call : calls) {
    const absl::Status status = call.get();
    EXPECT_TRUE(absl::IsUnavailable(status)) << status;
    suspects += client::DetailOf(status).reason() == v1::ERROR_REASON_DEVICE_LOST ? 1 : 0;
  }
  EXPECT_EQ(suspects, 1);
}

TEST_F(Fault, ADeviceThatComputesWronglyNeverBecomesReady) {
  Stage("skip");
  RunningServer server({"--device", "cpu"}, "warpcalcd-faulty");
  EXPECT_FALSE(server.started());
  EXPECT_EQ(server.process().Wait(), 1);
  EXPECT_THAT(server.process().err(), HasSubstr("self-test"));
}

TEST(Watchdog, LeavesAFullQueueAlone) {
  RunningServer server({"--device", "cpu", "--workers", "1", "--watchdog-seconds", "2"});
  const client::Client client({server.address(), 4.0});
  const absl::Status status =
      client.PiStream(Parse<v1::PiRequest>("samples: 1000000000000000"),
                      [](const v1::PiResponse&) { return absl::OkStatus(); });
  EXPECT_TRUE(absl::IsDeadlineExceeded(status)) << status;
  EXPECT_EQ(server.process().Terminate(), 0);
}

TEST(Shutdown, LetsOpenCallsFinishAndTakesNoNewOnes) {
  RunningServer server({"--device", "cpu", "--drain-seconds", "600"});
  IdleStream open(server.address());
  std::future<int> exit =
      std::async(std::launch::async, [&] { return server.process().Terminate(); });
  while (WithoutRetries(server.address()).GetInfo().ok()) std::this_thread::yield();
  EXPECT_THAT(server.Get("/readyz"), HasSubstr("503"));
  ASSERT_OK(open.End());
  EXPECT_EQ(exit.get(), 0);
}

TEST(Shutdown, CancelsStalledStreamsAfterTheDrain) {
  RunningServer server({"--device", "cpu", "--drain-seconds", "0.1"});
  IdleStream never_writes(server.address());
  std::promise<void> stalled;
  std::promise<void> gone;
  const std::jthread never_reads([&] {
    bool first = true;
    const absl::Status status = WithoutRetries(server.address())
                                    .ScanStream(
                                        [](v1::ScanRequest& request) {
                                          request =
                                              Parse<v1::ScanRequest>("settings {op: 1 dtype: 1}");
                                          request.mutable_items()->mutable_raw()->resize(1 << 20);
                                          return true;
                                        },
                                        [&](const v1::ScanResponse&) {
                                          if (std::exchange(first, false)) {
                                            stalled.set_value();
                                            gone.get_future().wait();
                                          }
                                          return absl::OkStatus();
                                        });
    EXPECT_FALSE(status.ok());
  });
  stalled.get_future().wait();
  EXPECT_EQ(server.process().Terminate(), 0);
  EXPECT_THAT(server.process().err(), HasSubstr("all calls have ended"));
  gone.set_value();
  EXPECT_TRUE(absl::IsUnavailable(never_writes.End()));
}

}  // namespace
}  // namespace warpcalc::testing
