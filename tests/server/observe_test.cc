// What an operator can see of the real process, and that looking cannot harm it.
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "server/net/socket.h"
#include "server/observe/call_id.h"
#include "tests/server/server_test.h"

namespace warpcalc::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::Not;
using ::testing::StartsWith;

std::string TokenOf(const std::string& name) {
  return absl::StrCat("0123456789abcdef-", std::hash<std::string>()(name));
}

std::string Series(const std::string& what, const std::string& client) {
  return "warpcalc_client_" + what + "_total{client=\"" + client + "\"}";
}

class Observe : public ::testing::Test {
 protected:
  RunningServer& Start(std::vector<std::string> flags,
                       const std::vector<std::string>& names = {"desk", "lab"}) {
    std::string tokens;
    for (const std::string& name : names) absl::StrAppend(&tokens, name, " ", TokenOf(name), "\n");
    flags.insert(flags.end(), {"--device", "cpu", "--log-format", "json", "--token-file",
                               folder_.Write("tokens", tokens)});
    server_ = std::make_unique<RunningServer>(flags);
    return *server_;
  }

  client::Client As(const std::string& name, double timeout_seconds = 120) {
    return client::Client({.address = server_->address(),
                           .timeout_seconds = timeout_seconds,
                           .token = TokenOf(name),
                           .retry_seconds = 0});
  }

  absl::Status Pi(const std::string& name, uint64_t samples) {
    return As(name).Pi(Parse<v1::PiRequest>(absl::StrCat("samples: ", samples))).status();
  }

  // Stops the server, and gives its log's lines for calls of a workload.
  std::vector<json> Lines(const std::string& workload) {
    EXPECT_EQ(server_->process().Terminate(), 0);
    std::vector<json> lines;
    for (const auto text : absl::StrSplit(server_->process().err(), '\n', absl::SkipEmpty())) {
      const json line = json::parse(std::string(text));
      if (line.value("workload", "") == workload) lines.push_back(line);
    }
    return lines;
  }

  static double Number(const json& line, const char* key) {
    return std::stod(line.value(key, "nan"));
  }

 private:
  TemporaryFolder folder_;
  std::unique_ptr<RunningServer> server_;
};

TEST_F(Observe, EachNamedClientHasItsDeviceTimeCallsAndRefusals) {
  const RunningServer& server = Start({"--workers", "1"});
  const double reported =
      As("desk").Pi(Parse<v1::PiRequest>("samples: 20000000")).value().usage().kernel_seconds();
  ASSERT_OK(Pi("lab", 1000));
  EXPECT_TRUE(absl::IsInvalidArgument(Pi("lab", 0)));
  EXPECT_TRUE(absl::IsResourceExhausted(Pi("lab", 1'000'000'000'000'000'000)));
  EXPECT_TRUE(absl::IsUnauthenticated(Pi("stranger", 1)));

  for (const auto& [client, calls, refusals] :
       {std::tuple("desk", 1, 0), {"lab", 3, 1}, {"(other)", 1, 1}}) {
    EXPECT_EQ(server.Metric(Series("requests", client)), calls) << client;
    EXPECT_EQ(server.Metric(Series("refusals", client)), refusals) << client;
  }
  EXPECT_NEAR(server.Metric(Series("device_seconds", "desk")), reported, 1e-6);
  EXPECT_GT(server.Metric(Series("device_seconds", "lab")), 0);
  EXPECT_EQ(server.Metric(Series("device_seconds", "(other)")), 0);
}

TEST_F(Observe, ClientsThatShareLaunchesAddUpToTheBusyTime) {
  const RunningServer& server = Start({"--workers", "2"});
  std::vector<std::jthread> callers;
  callers.reserve(16);
  for (int i = 0; i < 16; ++i) {
    callers.emplace_back([client = As(i % 2 == 0 ? "desk" : "lab")] {
      for (int call = 0; call < 20; ++call)
        ASSERT_OK(client.Pi(Parse<v1::PiRequest>("samples: 20000")).status());
    });
  }
  callers.clear();
  // A step's report may still be on its way when another step has ended its call.
  EXPECT_TRUE(Eventually([&] {
    const double busy = server.Metric("warpcalc_device_busy_seconds_total");
    return busy > 0 &&
           std::abs(server.MetricSum("warpcalc_client_device_seconds_total") - busy) < 1e-9;
  }));
}

TEST_F(Observe, NamesAreBoundedAndCannotBreakAScrape) {
  std::vector<std::string> names = {"a\"b\\c", "z\xC3\xBCrich", "z\xFCrich\x1B"};
  while (names.size() < 260) names.push_back(std::to_string(names.size()));
  const RunningServer& server = Start({}, names);
  for (const std::string& name : names) ASSERT_OK(Pi(name, 1));
  for (const char* label : {R"(a\"b\\c)", "z\xC3\xBCrich", "z\xEF\xBF\xBDrich?", "255"})
    EXPECT_EQ(server.Metric(Series("requests", label)), 1) << label;
  EXPECT_EQ(server.Metric(Series("requests", "(other)")), 4);
}

TEST_F(Observe, NamesCanBeHidden) {
  const RunningServer& server = Start({"--hide-client-names"});
  ASSERT_OK(Pi("desk", 1000));
  EXPECT_THAT(server.Get("/metrics"), Not(HasSubstr("desk")));
  EXPECT_EQ(server.Metric(Series("requests", "(other)")), 1);
  EXPECT_GT(server.Metric(Series("device_seconds", "(other)")), 0);
}

TEST_F(Observe, FailedCallsAreLoggedAtALimitedRateAndQuickOnesNot) {
  RunningServer& server = Start({"--slow-call-seconds", "600"});
  ASSERT_OK(Pi("desk", 1));
  const client::Client lab = As("lab");
  int failed = 0;
  for (; failed < 300 || server.process().err().find("omitted") == std::string::npos; ++failed)
    ASSERT_FALSE(lab.Pi({}).ok());
  EXPECT_FALSE(Pi("desk", 1'000'000'000'000'000'000).ok());

  const std::vector<json> lines = Lines("pi");
  ASSERT_GT(lines.size(), 10U);
  EXPECT_LT(static_cast<double>(lines.size()), failed / 2);
  EXPECT_EQ(lines[0]["event"], "a call failed");
  EXPECT_EQ(lines[0]["client"], "lab");
  EXPECT_EQ(lines[0]["code"], "INVALID_ARGUMENT");
  EXPECT_THAT(lines[0].value("error", ""), StartsWith("samples: "));
  EXPECT_EQ(lines.back()["event"], "refused a call");
  EXPECT_EQ(lines.back()["client"], "desk");
}

TEST_F(Observe, ASlowCallSaysWhereItsTimeWent) {
  Start({"--slow-call-seconds", "0.2", "--workers", "1"});
  // The first waits for its client, and the second for the device.
  int sent = 0;
  ASSERT_OK(As("desk").ScanStream(
      [&](v1::ScanRequest& request) {
        if (sent > 0) std::this_thread::sleep_for(std::chrono::milliseconds(300));
        request = Parse<v1::ScanRequest>("settings {op: 1 dtype: 1}");
        request.mutable_items()->mutable_raw()->resize(4000);
        return sent++ < 2;
      },
      [](const v1::ScanResponse&) { return absl::OkStatus(); }));
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      As("lab", 1).Pi(Parse<v1::PiRequest>("samples: 20000000000")).status()));

  for (const auto& [workload, phase] :
       {std::pair("scan", "receive_seconds"), {"pi", "kernel_seconds"}}) {
    const std::vector<json> lines = Lines(workload);
    ASSERT_EQ(lines.size(), 1U);
    const json& line = lines[0];
    double sum = 0;
    for (const char* each :
         {"receive_seconds", "host_seconds", "queue_seconds", "kernel_seconds", "send_seconds"})
      sum += Number(line, each);
    EXPECT_NEAR(sum, Number(line, "seconds"), 1e-5) << line;
    EXPECT_GT(Number(line, phase), 0.2) << line;
  }
  const json slow = Lines("scan").at(0);
  EXPECT_EQ(slow["event"], "a call was slow");
  EXPECT_NEAR(Number(slow, "request_bytes"), 8000, 100);
  // Each reply's resume token also holds the unfinished tile.
  EXPECT_NEAR(Number(slow, "reply_bytes"), 8000 + 4000 + 8000, 1000);
}

TEST_F(Observe, TheAccessLogHasEveryCall) {
  Start({"--access-log"});
  const client::Client desk = As("desk");
  for (int i = 0; i < 100; ++i)
    EXPECT_EQ(desk.Pi(Parse<v1::PiRequest>(absl::StrCat("samples: ", i % 2))).ok(), i % 2 == 1);
  std::set<std::string> ids;
  for (const json& line : Lines("pi")) ids.insert(line.value("id", ""));
  EXPECT_EQ(ids.size(), 100U);
}

TEST(CallId, ComesFromTheCallerIfItIsFit) {
  const std::string trace = "0123456789abcdef0123456789abcdef";
  const std::string traceparent = "00-" + trace + "-fedcba9876543210-01";
  EXPECT_EQ(server::CallId("job-7", traceparent), "job-7");
  for (const std::string& unfit : {std::string(), std::string("a b"), std::string(129, 'a')})
    EXPECT_EQ(server::CallId(unfit, traceparent), trace);
  for (const std::string& unfit :
       {traceparent.substr(1), "00-" + std::string(32, '0') + "-fedcba9876543210-01"})
    EXPECT_THAT(server::CallId("", unfit), MatchesRegex("[0-9a-f]{16}"));
}

// Sends the bytes, and then nothing.
server::Socket Hold(int port, const std::string& bytes) {
  server::Socket socket(Connect(port));
  EXPECT_EQ(send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  return socket;
}

bool IsOpen(const server::Socket& socket) {
  pollfd polled{.fd = socket.get(), .events = POLLIN};
  return poll(&polled, 1, 0) == 0;
}

TEST(Http, ProbesAndShutdownDoNotWaitForStalledClients) {
  RunningServer server({"--device", "cpu", "--drain-seconds", "600"});
  std::vector<server::Socket> stalled;
  for (int i = 0; i < 150; ++i) {
    for (const char* bytes : {"GET /metrics HTTP/1.1\r\n\r\n", "", "GET /metrics HTTP/1.1\r\nHo"})
      stalled.push_back(Hold(server.http_port(), bytes));
  }
  for (const char* probe : {"/livez", "/readyz?verbose"})
    EXPECT_THAT(server.Get(probe), StartsWith("HTTP/1.1 200 OK"));
  EXPECT_TRUE(IsOpen(stalled.back())) << "the probes waited for it to time out";
  server.process().Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] {
    send(stalled.back().get(), "o", 1, MSG_NOSIGNAL);  // so that it never times out
    return server.process().HasExited();
  }));
}

TEST(Http, OtherRequestsGetTheirOwnStatus) {
  const RunningServer server({"--device", "cpu"});
  EXPECT_THAT(server.Send("HEAD /livez HTTP/1.0\n\n"),
              MatchesRegex("HTTP/1.1 200 OK.*Content-Length: 3\r\n.*\r\n\r\n"));
  EXPECT_THAT(server.Send("POST /livez HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(server.Send("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(server.Get("/" + std::string(100'000, 'a')), StartsWith("HTTP/1.1 431"));
}

// The server's log goes to a pipe, of which only the first line is read.
class PipedLog : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string path = folder_.Path("log");
    ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0);
    server_ = std::make_unique<Process>(std::vector<std::string>{
        "sh", "-c",
        R"(exec "$0" --device cpu --listen 127.0.0.1:0 --http-listen 127.0.0.1:0 --access-log \
             --drain-seconds 600 2>"$1")",
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("warpcalcd"), path});
    pipe_ = server::Socket(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const std::string ready = ReadUntil("\n");
    const size_t start = ready.find("127.");
    address_ = ready.substr(start, ready.find(' ', start) - start);
  }

  std::string ReadUntil(const std::string& end) {
    std::string text;
    for (char next = 0; !text.ends_with(end) && read(pipe_.get(), &next, 1) == 1;) text += next;
    return text;
  }

  void Call(int times) {
    const client::Client client({address_, 60.0});
    for (int i = 0; i < times; ++i) ASSERT_TRUE(absl::IsInvalidArgument(client.Pi({}).status()));
  }

  TemporaryFolder folder_;
  std::unique_ptr<Process> server_;
  server::Socket pipe_{-1};
  std::string address_;
};

TEST_F(PipedLog, AStalledReaderHoldsUpNeitherCallsNorTheShutdown) {
  Call(500);
  server_->Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return server_->HasExited(); }));
  EXPECT_EQ(server_->Wait(), 0);
}

TEST_F(PipedLog, AReaderThatCatchesUpHearsOfDroppedLines) {
  Call(4500);
  EXPECT_THAT(ReadUntil("dropped="), ::testing::EndsWith("not read in time: dropped="));
}

TEST_F(PipedLog, AReaderThatLeavesDoesNotEndTheServer) {
  pipe_ = server::Socket(-1);
  Call(20);
  EXPECT_EQ(server_->Terminate(), 0);
}

}  // namespace
}  // namespace warpcalc::testing
