#include "tests/support/unread_streams.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "gpu/core/sizes.h"
#include "warpcalc/client.h"

namespace warpcalc::testing {
namespace {

constexpr int kHeavyClients = 4;
constexpr int kStreamsPerConnection = 2;

std::string TokenOf(int client) { return "0123456789abcdef-" + std::to_string(client); }

// Serialized once, so that the writers leave the processors to the server.
grpc::ByteBuffer Message(bool first) {
  v1::ScanStreamRequest message;
  v1::ScanRequest& request = *message.mutable_batch();
  if (first) {
    request.mutable_settings()->set_op(v1::SCAN_OP_SUM);
    request.mutable_settings()->set_dtype(v1::DATA_TYPE_I64);
  }
  request.mutable_items()->mutable_raw()->resize(2 * kMiB);
  const grpc::Slice bytes(message.SerializeAsString());
  return {&bytes, 1};
}

void WriteUntilStopped(const std::stop_token& stop, const std::shared_ptr<grpc::Channel>& channel,
                       const std::string& token) {
  static const grpc::ByteBuffer first = Message(/*first=*/true);
  static const grpc::ByteBuffer later = Message(/*first=*/false);
  grpc::CompletionQueue queue;
  const auto succeeds = [&] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer " + token);
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  const auto stream = grpc::GenericStub(channel).PrepareCall(
      &context, "/warpcalc.v1.WarpcalcService/ScanStream", &queue);
  stream->StartCall(&queue);
  for (const grpc::ByteBuffer* next = &first; succeeds(); next = &later)
    stream->Write(*next, &queue);
}

}  // namespace

std::string UnreadStreams::TokenFile() {
  std::string text = "light " + TokenOf(kHeavyClients) + "\n";
  for (int client = 0; client < kHeavyClients; ++client)
    text += "heavy" + std::to_string(client) + " " + TokenOf(client) + "\n";
  return text;
}

std::string UnreadStreams::LightToken() { return TokenOf(kHeavyClients); }

UnreadStreams::UnreadStreams(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  for (int connection = 0; connection < kConnections; ++connection) {
    const std::shared_ptr<grpc::Channel> channel =
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
    for (int stream = 0; stream < kStreamsPerConnection; ++stream)
      writers_.emplace_back(WriteUntilStopped, channel, TokenOf(connection % kHeavyClients));
  }
}

}  // namespace warpcalc::testing
