// A call's life, with a scripted client in place of gRPC and the real engine behind it.
#include "server/call/call.h"

#include <gmock/gmock.h>

#include "gpu/core/clock.h"
#include "gpu/core/error.h"
#include "server/memory/memory_guard.h"
#include "tests/support/counting_job.h"
#include "tests/support/fake_device.h"
#include "tests/support/rig.h"

namespace warpcalc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Message {
  int parts = 1;
  CountingJob::Options job;
  uint64_t bytes = 100;
  absl::Status accept;
  absl::Status encode;
  int more_tasks = 0;
  bool endless_on_host = false;
  uint64_t parsed_bytes = 0;
  std::shared_ptr<int> content;
};

struct NumberedPart final : server::Part {
  NumberedPart(int index, const Message& from) : number(index), message(from), job(from.job) {}

  uint64_t host_bytes() const override { return message.bytes; }
  bool WorkOnHost() override { return message.endless_on_host; }
  absl::StatusOr<Jobs> Prepare() override { return Jobs{&job}; }
  Jobs Continue() override {
    EXPECT_TRUE(job.IsRight());
    if (message.more_tasks-- == 0) return {};
    job = CountingJob(message.job);
    return {&job};
  }
  absl::Status Encode(const Usage& /*usage*/) override {
    EXPECT_EQ(message.more_tasks, -1);
    return message.encode;
  }

  int number;
  Message message;
  CountingJob job;
};

struct ScriptedCodec final : server::Codec {
  uint64_t message_bytes() const override { return delivered.bytes; }
  uint64_t MeasureMessage() override { return delivered.parsed_bytes; }
  absl::Status Accept() override { return (current = delivered).accept; }
  absl::StatusOr<std::unique_ptr<server::Part>> Next() override {
    if (current.parts-- == 0) return nullptr;
    return std::make_unique<NumberedPart>((*made)++, current);
  }

  Message delivered;
  Message current;
  std::shared_ptr<std::atomic<int>> made = std::make_shared<std::atomic<int>>();
};

class Client final : public server::Transport {
 public:
  Client(const server::Backend& backend, std::vector<Message> messages, bool reads_replies = true,
         double deadline = 1e18)
      : messages_(std::move(messages)), reads_replies_(reads_replies) {
    auto codec = std::make_unique<ScriptedCodec>();
    codec_ = codec.get();
    made_ = codec->made;
    call_ = std::make_shared<server::Call>(backend, std::move(codec), *this, 0, deadline);
    call_->Start();
  }

  void Abort() override { call_->OnWritten(false); }

  void Read() override {
    if (sent_ == messages_.size()) return call_->OnRead(nullptr);
    call_->OnRead([this] { codec_->delivered = std::move(messages_[sent_++]); });
  }

  void Write(server::Part& part) override {
    replies_.push_back(static_cast<NumberedPart&>(part).number);
    reads_replies_ ? call_->OnWritten(true) : stalled_.set_value();
  }

  void Finish(const absl::Status& status) override {
    std::exchange(finished_, {}).set_value(status);
  }

  server::Call& call() { return *call_; }
  int parts_made() const { return *made_; }
  void WaitUntilStalled() { stalled_future_.wait(); }
  absl::Status Wait() { return finished_future_.get(); }
  const std::vector<int>& replies() const { return replies_; }

 private:
  std::vector<Message> messages_;
  bool reads_replies_;
  size_t sent_ = 0;
  std::vector<int> replies_;
  std::promise<void> stalled_;
  std::future<void> stalled_future_ = stalled_.get_future();
  std::promise<absl::Status> finished_;
  std::future<absl::Status> finished_future_ = finished_.get_future();
  ScriptedCodec* codec_;
  std::shared_ptr<std::atomic<int>> made_;
  std::shared_ptr<server::Call> call_;
};

class CallTest : public ::testing::Test {
 protected:
  static constexpr uint64_t kBytes = 7 * kMiB;
  static constexpr CountingJob::Options kEndless{
      .units = 1000, .unit_seconds = 1e-3, .rounds = 10'000};

  void TearDown() override { ASSERT_OK(admission_.Admit(0, kBytes).status()); }

  server::Admission admission_{"places", 100, kBytes / 7 * 8};
  server::HostPool pool_{2};
  Rig rig_{std::make_unique<FakeDevice>()};
  server::ReadTurns read_turns_;
  server::Backend backend_{rig_.engine(), admission_, pool_, read_turns_};
};

TEST_F(CallTest, AnswersInOrderWhateverFinishesFirst) {
  Client client(backend_, {{.job = {.units = 300, .unit_seconds = 1e-2}},
                           {.parts = 3, .more_tasks = 2},
                           {.job = {.units = 0}},
                           {.bytes = kMiB}});
  ASSERT_OK(client.Wait());
  EXPECT_THAT(client.replies(), ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST_F(CallTest, AnEmptyStreamEndsWell) {
  Client client(backend_, {});
  ASSERT_OK(client.Wait());
  EXPECT_THAT(client.replies(), IsEmpty());
}

TEST_F(CallTest, SendsEarlierRepliesBeforeRefusingAMessage) {
  Client client(backend_, {{.parts = 2}, {.accept = InvalidField("x", "1", "2")}, {}});
  EXPECT_TRUE(absl::IsInvalidArgument(client.Wait()));
  EXPECT_THAT(client.replies(), ElementsAre(0, 1));
}

TEST_F(CallTest, TheEarliestFailureWinsAndCancelsWhatFollows) {
  Client client(backend_, {{},
                           {.encode = absl::OutOfRangeError("")},
                           {.job = kEndless},
                           {.accept = InvalidField("x", "1", "2")}});
  EXPECT_TRUE(absl::IsOutOfRange(client.Wait()));
  EXPECT_THAT(client.replies(), ElementsAre(0));
}

TEST_F(CallTest, AStreamWaitsForItsOwnRoomButNotForOthers) {
  Client patient(backend_, {{.parts = 5, .bytes = kBytes}});
  ASSERT_OK(patient.Wait());
  EXPECT_EQ(patient.replies().size(), 5U);

  const auto taken = admission_.Admit(0, kBytes);
  EXPECT_TRUE(absl::IsUnavailable(Client(backend_, {{.bytes = kMiB}}).Wait()));
  EXPECT_TRUE(absl::IsResourceExhausted(Client(backend_, {{.bytes = kBytes + 1}}).Wait()));
}

TEST_F(CallTest, AClientThatNeverReadsHoldsOnlyAFewParts) {
  Client client(backend_, {{.parts = 1'000'000}}, /*reads_replies=*/false);
  client.WaitUntilStalled();
  client.call().OnCancelled();
  client.call().OnWritten(false);
  EXPECT_TRUE(absl::IsCancelled(client.Wait()));
  EXPECT_LE(client.parts_made(), 5);
}

TEST_F(CallTest, AMessageIsAdmittedBeforeItIsParsedAndCountsBesideItsParts) {
  const Message parsed{.accept = absl::InternalError("parsed"), .parsed_bytes = kBytes + 1};
  EXPECT_TRUE(absl::IsResourceExhausted(Client(backend_, {parsed}).Wait()));
  EXPECT_TRUE(absl::IsResourceExhausted(
      Client(backend_, {{.bytes = 2 * kMiB, .parsed_bytes = kBytes - kMiB}}).Wait()));
  Client patient(backend_, std::vector(5, Message{.parts = 2, .parsed_bytes = kBytes - kMiB}));
  ASSERT_OK(patient.Wait());
  EXPECT_EQ(patient.replies().size(), 10U);
}

// Its message never finishes arriving.
struct SlowSender final : server::Transport {
  SlowSender(const server::Backend& backend, ClientId client)
      : call(std::make_shared<server::Call>(backend, std::make_unique<ScriptedCodec>(), *this,
                                            client, 1e18)) {
    call->Start();
  }
  void Read() override {}
  void Write(server::Part& /*part*/) override {}
  void Abort() override {}
  void Finish(const absl::Status& status) override {
    retry_delay_ms = DetailOf(status).retry_delay_ms;
  }

  std::atomic<uint64_t> retry_delay_ms = 0;
  std::shared_ptr<server::Call> call;
};

TEST_F(CallTest, AFinishedCallHoldsNoMessageHoweverLongItLives) {
  for (const Message& kind : {Message{},
                              {.accept = absl::InvalidArgumentError("unfit")},
                              {.parsed_bytes = 2 * kBytes},
                              {.bytes = 2 * kBytes}}) {
    std::vector messages = {kind};
    const std::weak_ptr content = messages[0].content = std::make_shared<int>();
    Client client(backend_, std::move(messages));
    client.Wait().IgnoreError();
    EXPECT_TRUE(content.expired());
  }

  const SlowSender refused(backend_, 1);
  refused.call->Shed();
  auto late = std::make_shared<int>();
  refused.call->OnRead([late] { ADD_FAILURE() << "delivered after the end"; });
  EXPECT_EQ(late.use_count(), 1);
}

TEST_F(CallTest, TheGuardShedsTheNewestReceiversOfTheClientWithMost) {
  std::deque<SlowSender> senders;
  for (const ClientId client : {1, 1, 1, 1, 1, 1, 1, 2}) senders.emplace_back(backend_, client);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));  // past the age of a small message
  const auto open = [&] {
    return std::ranges::count_if(senders,
                                 [](const auto& each) { return each.retry_delay_ms == 0; });
  };
  std::atomic<bool> filled = false;
  {
    server::MemoryGuard guard(6 * kMiB, {[&] { return filled ? open() * kMiB - 1 : 0; }, [] {}});
    for (SlowSender& sender : senders) guard.Add(sender.call);
    filled = true;
    while (open() > 2) std::this_thread::yield();
  }
  EXPECT_EQ(senders.front().retry_delay_ms, 0U);
  EXPECT_EQ(senders.back().retry_delay_ms, 0U);
}

TEST_F(CallTest, WorkOnTheHostTakesTurnsAndCanBeCancelled) {
  std::deque<Client> hogs;
  for (int i = 0; i < 3; ++i)
    hogs.emplace_back(backend_, std::vector<Message>{{.bytes = kMiB, .endless_on_host = true}});
  ASSERT_OK(Client(backend_, {{.bytes = kMiB}}).Wait());
  for (Client& hog : hogs) {
    hog.call().OnCancelled();
    EXPECT_TRUE(absl::IsCancelled(hog.Wait()));
  }
}

TEST_F(CallTest, CancellationAndDeadlinesEndLongWork) {
  Client cancelled(backend_, {{.parts = 9, .job = kEndless}});
  Client late(backend_, {{.job = kEndless}}, /*reads_replies=*/true, Now());
  Client restless(backend_, {{.more_tasks = 1'000'000'000}});
  restless.call().OnCancelled();
  EXPECT_TRUE(absl::IsCancelled(restless.Wait()));
  cancelled.call().OnCancelled();
  EXPECT_TRUE(absl::IsCancelled(cancelled.Wait()));
  EXPECT_TRUE(absl::IsDeadlineExceeded(late.Wait()));
  EXPECT_EQ(rig_.engine().stats().device_bytes_in_use, 0U);
}

}  // namespace
}  // namespace warpcalc::testing
