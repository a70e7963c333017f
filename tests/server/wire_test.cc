// The server as stock gRPC clients see it.
#include <gmock/gmock.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <deque>
#include <future>
#include <random>
#include <thread>

#include "client/load/load.h"
#include "gpu/core/sizes.h"
#include "tests/server/server_test.h"
#include "warpcalc/v1/service.grpc.pb.h"

namespace warpcalc::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* kReflection = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
constexpr const char* kRequestBytes = R"(warpcalc_request_memory_bytes{state="in_use"})";

class Wire : public ServerTest {
 protected:
  std::shared_ptr<grpc::Channel> Channel() {
    return grpc::CreateChannel(server().address(), grpc::InsecureChannelCredentials());
  }

  // Sends the bytes as the call's only message.
  grpc::Status Call(const std::string& method, const std::string& bytes,
                    std::string* reply = nullptr,
                    grpc_compression_algorithm compression = GRPC_COMPRESS_NONE) {
    const grpc::Slice slice(bytes);
    const grpc::ByteBuffer request(&slice, 1);
    grpc::ByteBuffer response;
    grpc::ClientContext context;
    if (compression != GRPC_COMPRESS_NONE) context.set_compression_algorithm(compression);
    grpc::GenericStub stub(Channel());
    std::promise<grpc::Status> done;
    stub.UnaryCall(&context, method, {}, &request, &response,
                   [&](const grpc::Status& status) { done.set_value(status); });
    grpc::Status status = done.get_future().get();
    if (grpc::Slice whole; reply != nullptr && response.DumpToSingleSlice(&whole).ok())
      reply->assign(whole.begin(), whole.end());
    return status;
  }

  std::string Grpcurl(const std::string& method, const std::string& json) {
    Process grpcurl({"grpcurl", "-plaintext", "-d", json, server().address(),
                     "warpcalc.v1.WarpcalcService/" + method});
    grpcurl.Wait();
    std::string text = grpcurl.out() + grpcurl.err();
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n' || c == '\t'; });
    return text;
  }
};
INSTANTIATE_ON_DEVICES(Wire, "cpu", "cuda");

TEST_P(Wire, HealthSaysServingWithoutAToken) {
  const TemporaryFolder folder;
  Restart({"--token-file", folder.Write("tokens", "desk 0123456789abcdef\n")});
  std::string reply;
  EXPECT_TRUE(Call("/grpc.health.v1.Health/Check", "", &reply).ok());
  EXPECT_EQ(reply, "\x08\x01");
  EXPECT_TRUE(
      Call("/grpc.health.v1.Health/Check", "\x0A\x1Bwarpcalc.v1.WarpcalcService", &reply).ok());
}

TEST_P(Wire, ADamagedMessageIsAnErrorAndNotTheEndOfAStream) {
  for (const char* method :
       {"Price", "PriceStream", "ImpliedVol", "ImpliedVolStream", "Pi", "PiStream", "PiDigits",
        "PiDigitsStream", "Scan", "ScanStream", "Bigint", "BigintStream"}) {
    const grpc::Status status =
        Call(std::string("/warpcalc.v1.WarpcalcService/") + method, "\x0A\x7F");
    EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT)
        << method << ": " << status.error_message();
  }
}

// Protobuf's own writer puts each field once, in the fewest bytes.
TEST_P(Wire, AReplyWithRawItemsHasEachFieldOnce) {
  auto request =
      Parse<v1::ScanStreamRequest>("batch {settings {op: SCAN_OP_OR dtype: DATA_TYPE_U32}}");
  for (const size_t size : {0, 4, 124, 128, 1 << 20}) {
    const std::string items(size, '\x5A');
    request.mutable_batch()->mutable_items()->set_raw(items);
    std::string bytes;
    v1::ScanStreamResponse streamed;
    ASSERT_TRUE(
        Call("/warpcalc.v1.WarpcalcService/ScanStream", request.SerializeAsString(), &bytes).ok());
    ASSERT_TRUE(streamed.ParseFromString(bytes));
    EXPECT_EQ(bytes.size(), streamed.ByteSizeLong());
    v1::ScanResponse unary;
    ASSERT_TRUE(
        Call("/warpcalc.v1.WarpcalcService/Scan", request.batch().SerializeAsString(), &bytes)
            .ok());
    ASSERT_TRUE(unary.ParseFromString(bytes));
    EXPECT_EQ(bytes.size(), unary.ByteSizeLong());
    for (const v1::ScanResponse& reply : {streamed.batch(), unary}) {
      EXPECT_TRUE(reply.items().raw() == items);
      EXPECT_NE(reply.resume_token(), "");
      EXPECT_EQ(reply.usage().device(), device());
    }
  }
}

TEST_P(Wire, MessagesThatWouldExpandAreRefusedBeforeTheyDo) {
  Restart({"--host-memory", "256MiB"});
  const std::string scan = "/warpcalc.v1.WarpcalcService/Scan";
  const double idle = server().Metric("process_resident_memory_bytes");
  for (const auto compression : {GRPC_COMPRESS_GZIP, GRPC_COMPRESS_DEFLATE})
    EXPECT_EQ(Call(scan, std::string(300 << 20, '\0'), nullptr, compression).error_code(),
              grpc::UNIMPLEMENTED);
  // Empty unknown fields and groups, and then a packed column of zeros.
  std::vector<std::string> bombs;
  for (const std::string& unit : {std::string("\x7A\0", 2), std::string("\x7B\x7C")}) {
    for (bombs.push_back(unit); bombs.back().size() < 16 << 20;) bombs.back() += bombs.back();
  }
  bombs.push_back("\x22\x80\x80\x80\x0F" + std::string(30 << 20, '\0'));
  for (const std::string& bomb : bombs)
    EXPECT_THAT(Call(scan, bomb).error_message(), HasSubstr("host_memory: "));
  for (const char* method : {"/warpcalc.v1.WarpcalcService/GetInfo", kReflection})
    EXPECT_THAT(Call(method, bombs[0]).error_message(), HasSubstr("message_bytes: "));
  EXPECT_THAT(Call(scan, std::string(33 << 20, '\0')).error_message(), HasSubstr("33554432"));
  EXPECT_LT(server().Metric("process_resident_memory_bytes") - idle, 256 << 20);
}

TEST_P(Wire, AnOversizedMessageIsAnErrorAndNotTheEndOfAStream) {
  Restart({"--host-memory", "64MiB"});
  const uint64_t limit = client().GetInfo()->limits().message_bytes();
  const auto stub = v1::WarpcalcService::NewStub(Channel());
  grpc::ClientContext context;
  const auto stream = stub->ScanStream(&context);
  const auto small =
      Parse<v1::ScanStreamRequest>("batch {settings {op: 1 dtype: 2} items {ints: [1, 2, 3]}}");
  v1::ScanStreamResponse reply;
  ASSERT_TRUE(stream->Write(small) && stream->Read(&reply));
  EXPECT_THAT(reply.batch().items().ints(), ::testing::ElementsAre(1, 3, 6));

  v1::ScanStreamRequest oversized;
  oversized.mutable_batch()->mutable_items()->mutable_raw()->resize(limit);
  if (stream->Write(oversized) && stream->Write(small)) stream->WritesDone();
  EXPECT_FALSE(stream->Read(&reply));
  const grpc::Status status = stream->Finish();
  EXPECT_EQ(status.error_code(), grpc::RESOURCE_EXHAUSTED);
  EXPECT_THAT(status.error_message(), HasSubstr(std::to_string(limit)));
  EXPECT_TRUE(server().MetricBecomes(kRequestBytes, 0));
}

TEST_P(Wire, AnOversizedMessageNeverCountsAsOk) {
  Restart({"--host-memory", "64MiB"});
  const std::string oversized(9 * kMiB, '\0');
  for (int i = 0; i < 30; ++i) {
    for (const std::string method : {"Scan", "ScanStream"}) {
      EXPECT_EQ(Call("/warpcalc.v1.WarpcalcService/" + method, oversized).error_code(),
                grpc::RESOURCE_EXHAUSTED);
    }
  }
  EXPECT_TRUE(Eventually([&] { return server().MetricSum("warpcalc_requests_total") == 60; }));
  EXPECT_EQ(server().Metric(R"(warpcalc_requests_total{code="CANCELLED",workload="scan"})"), 60);
}

TEST_P(Wire, ACallReturnsTheIdThatTheLogHas) {
  Restart({"--access-log"});
  const auto id_of = [&](const std::string& key, const std::string& value, const char* request) {
    grpc::ClientContext context;
    context.AddMetadata(key, value);
    v1::PiResponse reply;
    v1::WarpcalcService::NewStub(Channel())->Pi(&context, Parse<v1::PiRequest>(request), &reply);
    const auto& trailers = context.GetServerTrailingMetadata();
    const auto found = trailers.find("x-request-id");
    const std::string id =
        found == trailers.end() ? "" : std::string(found->second.begin(), found->second.end());
    EXPECT_TRUE(server().Logs(": id=" + id + " "));
    return id;
  };
  const std::string trace(32, 'e');
  for (const char* request : {"samples: 1", "samples: 0"}) {
    EXPECT_EQ(id_of("x-request-id", "job-7", request), "job-7");
    EXPECT_EQ(id_of("traceparent", "00-" + trace + "-1234567890abcdef-01", request), trace);
    EXPECT_EQ(id_of("other", "1", request).size(), 16U);
  }
}

TEST_P(Wire, CallsCancelledAtAnyMomentHarmNoOther) {
  std::future<load::Outcome> others = std::async(std::launch::async, [&] {
    return load::Run({.options = {server().address()}, .size = 3, .seconds = 600, .calls = 2000})
        .value();
  });
  const auto stub = v1::WarpcalcService::NewStub(Channel());
  auto request = Parse<v1::ScanStreamRequest>("batch {settings {op: 1 dtype: 1}}");
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    request.mutable_batch()->mutable_items()->mutable_raw()->resize(size_t{8} << (random() % 18));
    grpc::ClientContext context;
    const auto stream = stub->ScanStream(&context);
    const std::jthread canceller([&, pause = std::chrono::microseconds(random() % 5000)] {
      std::this_thread::sleep_for(pause);
      context.TryCancel();
    });
    for (v1::ScanStreamResponse reply; stream->Write(request) && stream->Read(&reply);) {
    }
    EXPECT_EQ(stream->Finish().error_code(), grpc::CANCELLED);
  }
  EXPECT_EQ(others.get().total.right.count(), 2000U);
  EXPECT_TRUE(server().MetricBecomes(kRequestBytes, 0));
}

TEST_P(Wire, RepliesThatAreNeverReadCountAgainstTheirClient) {
  const TemporaryFolder folder;
  Restart({"--host-memory", "256MiB", "--token-file",
           folder.Write("tokens", "a aaaaaaaaaaaaaaaa\nb bbbbbbbbbbbbbbbb\n")});
  auto request = Parse<v1::ScanRequest>("settings {op: 1 dtype: 1 widen: true}");
  request.mutable_items()->mutable_raw()->resize(4 << 20);
  const auto scan_as = [&](char who) {
    return client::Client(
               {.address = server().address(), .token = std::string(16, who), .retry_seconds = 0})
        .Scan(request)
        .status();
  };
  grpc::ChannelArguments small_window;
  small_window.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  const auto channel = grpc::CreateCustomChannel(server().address(),
                                                 grpc::InsecureChannelCredentials(), small_window);
  const grpc::internal::RpcMethod as_stream("/warpcalc.v1.WarpcalcService/Scan",
                                            grpc::internal::RpcMethod::BIDI_STREAMING);
  using Factory = grpc::internal::ClientReaderWriterFactory<v1::ScanRequest, v1::ScanResponse>;
  std::deque<grpc::ClientContext> contexts(30);
  std::vector<std::unique_ptr<grpc::ClientReaderWriter<v1::ScanRequest, v1::ScanResponse>>> unread;
  for (grpc::ClientContext& context : contexts) {
    context.AddMetadata("authorization", "Bearer aaaaaaaaaaaaaaaa");
    unread.emplace_back(Factory::Create(channel.get(), as_stream, &context))->Write(request);
    while (server().MetricSum("warpcalc_requests_total") < static_cast<double>(unread.size()))
      std::this_thread::yield();
  }
  EXPECT_TRUE(absl::IsUnavailable(scan_as('a')));
  ASSERT_OK(scan_as('b'));
  for (grpc::ClientContext& context : contexts) context.TryCancel();
  while (!scan_as('a').ok()) std::this_thread::yield();
}

TEST_P(Wire, AnAbandonedBatchGivesWayToOthers) {
  const TemporaryFolder folder;
  Restart({"--host-memory", "64MiB", "--token-file",
           folder.Write("tokens", "a aaaaaaaaaaaaaaaa\nb bbbbbbbbbbbbbbbb\n")});
  const auto stub = v1::WarpcalcService::NewStub(Channel());
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer aaaaaaaaaaaaaaaa");
  const auto abandoned = stub->BigintStream(&context);
  auto piece = Parse<v1::BigintStreamRequest>("batch {op: 1} more: true");
  piece.mutable_batch()->mutable_a()->set_text(std::string(kMiB, '1'));
  for (int i = 0; i < 13; ++i) ASSERT_TRUE(abandoned->Write(piece));
  while (server().Metric(kRequestBytes) < 26 * kMiB) std::this_thread::yield();

  auto request = Parse<v1::ScanRequest>("settings {op: 1 dtype: 1}");
  request.mutable_items()->mutable_raw()->resize(4 * kMiB);
  const auto scan = [&](double retry_seconds) {
    return client::Client({.address = server().address(),
                           .timeout_seconds = 120,
                           .token = std::string(16, 'b'),
                           .retry_seconds = retry_seconds})
        .Scan(request)
        .status();
  };
  ExpectRefusal(scan(0), absl::StatusCode::kUnavailable, "host_memory");
  ASSERT_OK(scan(30));
  EXPECT_THAT(abandoned->Finish().error_message(), HasSubstr("stalled"));
}

TEST_P(Wire, OpenCallsAndQueuedWorkAreLimited) {
  Restart({"--host-memory", "64MiB", "--workers", "1"});
  const uint64_t limit = client().GetInfo()->limits().open_calls();
  const auto stub = v1::WarpcalcService::NewStub(Channel());
  std::deque<grpc::ClientContext> contexts(limit);
  std::vector<std::unique_ptr<
      grpc::ClientReaderWriterInterface<v1::ScanStreamRequest, v1::ScanStreamResponse>>>
      open;
  open.reserve(limit);
  for (grpc::ClientContext& context : contexts) open.push_back(stub->ScanStream(&context));
  while (client().GetInfo().ok()) std::this_thread::yield();
  ExpectRefusal(client().GetInfo().status(), absl::StatusCode::kUnavailable, "open_calls");
  for (grpc::ClientContext& context : contexts) context.TryCancel();
  while (server().MetricSum("warpcalc_requests_total") < static_cast<double>(limit))
    std::this_thread::yield();

  auto request = Parse<v1::PiRequest>("samples: 1000000000000000000");
  const uint64_t seconds = client::DetailOf(client().Pi(request).status()).needed();
  request.set_samples(request.samples() / seconds * 1000);
  const std::jthread first([&](const std::stop_token& stop) {
    EXPECT_TRUE(absl::IsCancelled(client().WithStop(stop).Pi(request).status()));
  });
  while (server().Metric("warpcalc_queued_work_seconds") == 0) std::this_thread::yield();
  // Far from work_seconds, even if a held-up slice has made the device seem slower.
  v1::PiRequest second = request;
  second.set_samples(request.samples() / 100);
  ExpectRefusal(client().Pi(second).status(), absl::StatusCode::kUnavailable, "queued_seconds");
}

TEST_P(Wire, HealthTurnsToNotServingAtShutdown) {
  RunningServer stopping({"--device", GetParam(), "--drain-seconds", "600"});
  const auto channel = grpc::CreateChannel(stopping.address(), grpc::InsecureChannelCredentials());
  grpc::ClientContext context;
  const std::unique_ptr<grpc::ClientReader<v1::ErrorStatus>> watch(
      grpc::internal::ClientReaderFactory<v1::ErrorStatus>::Create(
          channel.get(),
          {"/grpc.health.v1.Health/Watch", grpc::internal::RpcMethod::SERVER_STREAMING}, &context,
          v1::GetInfoRequest()));
  v1::ErrorStatus health;  // its first field is a number too: 1 for SERVING, 2 for NOT_SERVING
  EXPECT_TRUE(watch->Read(&health) && health.code() == 1);
  auto exit = std::async(std::launch::async, [&] { return stopping.process().Terminate(); });
  EXPECT_TRUE(watch->Read(&health) && health.code() == 2);
  context.TryCancel();
  EXPECT_EQ(exit.get(), 0);
}

TEST_P(Wire, ACallWithNoMessageOrNoSuchMethodIsAnError) {
  grpc::ClientContext context;
  const auto channel = Channel();
  const std::unique_ptr<grpc::ClientReaderWriter<v1::PiRequest, v1::PiResponse>> call(
      grpc::internal::ClientReaderWriterFactory<v1::PiRequest, v1::PiResponse>::Create(
          channel.get(),
          {"/warpcalc.v1.WarpcalcService/Pi", grpc::internal::RpcMethod::BIDI_STREAMING},
          &context));
  call->WritesDone();
  EXPECT_EQ(call->Finish().error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_EQ(Call("/warpcalc.v1.WarpcalcService/Tau", "").error_code(), grpc::UNIMPLEMENTED);
}

TEST_P(Wire, LargeResultsArriveInMessagesThatAStockClientAccepts) {
  const auto stub = v1::WarpcalcService::NewStub(Channel());
  constexpr int kRows = 3000;
  v1::BigintStreamRequest request;
  request.mutable_batch()->add_op(v1::BIGINT_OP_MUL);
  request.mutable_batch()->mutable_a()->set_text("1" + std::string(4000, '0'));
  std::string factors = "1";
  for (int row = 2; row <= kRows; ++row) factors += "," + std::to_string(row);
  request.mutable_batch()->mutable_b()->set_text(factors);

  grpc::ClientContext context;
  const auto stream = stub->BigintStream(&context);
  ASSERT_TRUE(stream->Write(request) && stream->WritesDone());
  uint64_t rows = 0;
  int replies = 0;
  for (v1::BigintStreamResponse reply; stream->Read(&reply); ++replies) {
    EXPECT_EQ(reply.first_row(), rows);
    EXPECT_TRUE(reply.batch().result().text().starts_with(std::to_string(rows + 1) +
                                                          std::string(4000, '0') + ","));
    rows += reply.batch().status_size();
  }
  EXPECT_TRUE(stream->Finish().ok());
  EXPECT_EQ(rows, uint64_t{kRows});
  EXPECT_GE(replies, 3);
}

TEST_P(Wire, OneLongValueGoesBothWaysInMessagesThatAStockClientAccepts) {
  const auto stub = v1::WarpcalcService::NewStub(Channel());
  const std::string digits(size_t{3} << 20, '7');
  for (const bool cut_short : {false, true}) {
    grpc::ClientContext context;
    const auto stream = stub->BigintStream(&context);
    stream->Write(Parse<v1::BigintStreamRequest>(
        "batch {op: 3 a {text: '0'} b {text: '-1'} result_form: 3} more: true"));
    stream->Write(Parse<v1::BigintStreamRequest>("batch {a {text: 'x'} b {text: '6'}} more: true"));
    for (int i = 0; i < 3; ++i) {
      v1::BigintStreamRequest request;
      request.mutable_batch()->mutable_a()->set_text(digits);
      request.set_more(i < 2 || cut_short);
      stream->Write(request);
    }
    stream->WritesDone();
    std::string text;
    v1::BigintStreamResponse reply;
    while (stream->Read(&reply)) {
      text += reply.batch().result().text();
      EXPECT_EQ(reply.more(), !text.ends_with("70"));
    }
    EXPECT_EQ(stream->Finish().error_code(), cut_short ? grpc::INVALID_ARGUMENT : grpc::OK);
    EXPECT_TRUE(text == (cut_short ? "" : "-0x" + std::string(3 * digits.size(), '7') + "0"));
  }
}

TEST_P(Wire, AValueThatIsTooLongIsRefusedByItsSizeAlone) {
  grpc::ClientContext context;
  const auto stream = v1::WarpcalcService::NewStub(Channel())->BigintStream(&context);
  stream->Write(Parse<v1::BigintStreamRequest>("batch {op: 3 b {sizes: 200000000}} more: true"));
  const grpc::Status status = stream->Finish();
  EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(status.error_message(), HasSubstr("b.sizes: got at least 1600000000 bits"));
}

TEST_P(Wire, GrpcurlCallsEveryWorkloadAndHealthThroughReflection) {
  if (Process({"grpcurl", "-version"}).Wait() == Process::kNotFound)
    GTEST_SKIP() << "grpcurl is not installed";
  EXPECT_THAT(
      Grpcurl(
          "Price",
          R"({"style": ["OPTION_STYLE_AMERICAN"], "type": ["OPTION_TYPE_PUT"], "spot": [50], "strike": [100],
                                   "rate": [0.05], "volatility": [0.2], "expiry_years": [1]})"),
      HasSubstr(R"("price":[50],"status":["PRICE_STATUS_OK"])"));
  EXPECT_THAT(
      Grpcurl(
          "Risk",
          R"({"options": {"style": [2], "type": [2], "spot": [50], "strike": [100], "rate": [0.05],
                          "volatility": [0.2], "expiry_years": [1]},
              "quantity": [2], "scenarios": {"count": 1, "spot_return": [-0.5]}})"),
      HasSubstr(R"("value":[100],"pnl":[50])"));
  EXPECT_THAT(Grpcurl("Pi", R"({"samples": 1000000, "seed": 1})"), HasSubstr(R"("estimate":3.14)"));
  EXPECT_THAT(
      Grpcurl(
          "ScanStream",
          R"({"batch": {"settings": {"op": "SCAN_OP_SUM", "dtype": "DATA_TYPE_F64"}, "items": {"floats": [1, 2]}}}
                                       {"batch": {"items": {"floats": [3.5]}}})"),
      HasSubstr(R"("first_item":"2","batch":{"items":{"floats":[6.5]})"));
  EXPECT_THAT(
      Grpcurl(
          "Bigint",
          R"({"op": ["BIGINT_OP_MODEXP"], "a": {"text": "2,3"}, "b": {"text": "10"}, "m": {"text": "1001"}})"),
      HasSubstr(R"("text":"23,991")"));
  Process list({"grpcurl", "-plaintext", server().address(), "describe"});
  EXPECT_EQ(list.Wait(), 0) << list.err();
  EXPECT_THAT(list.out(), HasSubstr("rpc BigintStream"));
  Process health({"grpcurl", "-plaintext", server().address(), "grpc.health.v1.Health/Check"});
  EXPECT_EQ(health.Wait(), 0) << health.err();
  EXPECT_THAT(health.out(), HasSubstr(R"("status": "SERVING")"));
  EXPECT_THAT(Grpcurl("Pi", "{}"), HasSubstr(R"(warpcalc.v1.ErrorDetail","field":"samples")"));
}

}  // namespace
}  // namespace warpcalc::testing
