#include "client/cpp/servers.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/client_unary_call.h>
#include <grpcpp/support/sync_stream.h>
#if __has_include(<grpcpp/impl/proto_utils.h>)
#include <grpcpp/impl/proto_utils.h>
#else
#include <grpcpp/impl/codegen/proto_utils.h>  // where gRPC 1.51 has it
#endif

#include <mutex>
#include <random>

#include "absl/strings/str_cat.h"
#include "client/cpp/addresses.h"
#include "client/cpp/credentials.h"
#include "client/cpp/failure.h"
#include "transport/unix_address.h"

namespace warpcalc::client {
namespace {

// Calls go through the functions that gRPC's generated stubs use, which take a method by its name.
// The public generic stub has no blocking calls.
using grpc::internal::BlockingUnaryCall;
using grpc::internal::ClientReaderWriterFactory;
using grpc::internal::RpcMethod;

constexpr const char* kService = "/warpcalc.v1.WarpcalcService/";
constexpr const char* kIdKey = "x-request-id";
constexpr int kMostConnections = 256;

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsOf(const Options& options) {
  if (!std::ranges::all_of(options.token, [](char c) { return c > ' ' && c <= '~'; }))
    return absl::InvalidArgumentError("a token is one word of printable ASCII");
  const absl::StatusOr<std::optional<Pem>> read = ReadPem(options);
  if (!read.ok()) return read.status();
  const std::optional<Pem>& pem = *read;
  if (!pem) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials({.pem_root_certs = pem->authorities,
                               .pem_private_key = pem->key,
                               .pem_cert_chain = pem->certificate});
}

grpc::ChannelArguments ChannelArguments(const std::string& address) {
  grpc::ChannelArguments arguments;
  // gRPC would send even these to https_proxy, which would look for the server on its own host.
  if (IsThisHost(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // The name that a certificate must have. gRPC's releases differ in their default.
  if (transport::IsUnix(address)) arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, "localhost");
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // or all channels share a connection
  arguments.SetLoadBalancingPolicyName("round_robin");
  // gRPC's hidden retries have no limit, and can spin on a connection that a server is closing.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetMaxReceiveMessageSize(-1);                      // the server bounds its replies
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5'000);  // the time to connect in
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1'000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1'000);
  // These find a server that has gone without a word. It takes one ping every 5 s.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 20'000);  // which a newer gRPC goes by
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return arguments;
}

// Made here, so that a call which the server never answers has one too.
std::string NewId() {
  static std::atomic<uint64_t> next = [] {
    std::random_device entropy;
    return std::uniform_int_distribution<uint64_t>()(entropy);
  }();
  return absl::StrCat(absl::Hex(next++, absl::kZeroPad16));
}

}  // namespace

struct Servers::Connection {
  std::string address;
  std::string target;  // the same, for gRPC
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  std::once_flag made;
  std::shared_ptr<grpc::Channel> channel;
};

class Servers::Context {
 public:
  Context(Servers& servers, const Route& route, const char* method)
      : servers_(servers),
        connection_(*servers.connections_[route.lane % servers.connections_.size()]),
        path_(absl::StrCat(kService, method)),
        stop_(route.stop),
        on_stop_(route.stop, [this] { context_.TryCancel(); }) {
    const std::string& token = servers.options_.token;
    if (!token.empty()) context_.AddMetadata("authorization", "Bearer " + token);
    context_.AddMetadata(kIdKey, id_);
    context_.set_deadline(route.deadline);
    std::call_once(connection_.made, [&] {
      connection_.channel = grpc::CreateCustomChannel(connection_.target, connection_.credentials,
                                                      ChannelArguments(connection_.address));
    });
  }

  grpc::Channel* channel() const { return connection_.channel.get(); }
  RpcMethod method(RpcMethod::RpcType type) const { return {path_.c_str(), type}; }
  grpc::ClientContext* get() { return &context_; }

  bool Note(bool reached) const {
    if (reached && !servers_.reached_) servers_.reached_ = true;
    return reached;
  }

  absl::Status Interpret(const grpc::Status& status) const {
    if (Note(status.ok())) return absl::OkStatus();
    if (stop_.stop_requested()) return absl::CancelledError("the operation was stopped");
    absl::Status error =
        ErrorOf({static_cast<absl::StatusCode>(status.error_code()), status.error_message(),
                 status.error_details(), connection_.address, Id()});
    Note(CauseOf(error) != Cause::kUnreached && !absl::IsDeadlineExceeded(error));
    return error;
  }

 private:
  // The server's word counts, since a proxy may have given the call another id.
  std::string Id() const {
    const auto& metadata = context_.GetServerTrailingMetadata();
    const auto found = metadata.find(kIdKey);
    return found == metadata.end() ? id_ : std::string(found->second.data(), found->second.size());
  }

  Servers& servers_;
  Connection& connection_;
  std::string path_;
  std::string id_ = NewId();
  grpc::ClientContext context_;
  std::stop_token stop_;
  std::stop_callback<std::function<void()>> on_stop_;
};

// On the wire, a call that streams only its replies is one that writes a single message.
class Servers::OpenStream final : public Stream {
 public:
  OpenStream(Servers& servers, const Route& route, const char* method)
      : context_(servers, route, method),
        stream_(ClientReaderWriterFactory<Message, Message>::Create(
            context_.channel(), context_.method(RpcMethod::BIDI_STREAMING), context_.get())) {}

  bool Write(const Message& message) override { return context_.Note(stream_->Write(message)); }
  void EndWrites() override { stream_->WritesDone(); }
  void WriteOnly(const Message& message) override { stream_->WriteLast(message, {}); }
  bool Read(Message& message) override { return context_.Note(stream_->Read(&message)); }
  absl::Status Finish() override { return context_.Interpret(stream_->Finish()); }

 private:
  Context context_;
  std::unique_ptr<grpc::ClientReaderWriter<Message, Message>> stream_;
};

Servers::Servers(const Options& options)
    : options_(options), addresses_(AddressesIn(options.address)) {
  const auto credentials = CredentialsOf(options);
  status_ = credentials.status();
  if (addresses_.empty()) status_ = absl::InvalidArgumentError("the server's address is empty");
  if (options.connections < 1 || options.connections > kMostConnections)
    status_ = absl::InvalidArgumentError("connections: expected 1 to 256");
  for (const std::string& address : addresses_) status_.Update(TargetOf(address).status());
  if (!status_.ok()) return;
  if (count() > 1) turn_ = std::random_device()();  // or every short-lived client takes the first
  for (size_t lane = 0; lane < count() * options.connections; ++lane) {
    Connection& connection = *connections_.emplace_back(std::make_unique<Connection>());
    connection.address = addresses_[lane % count()];
    connection.target = *TargetOf(connection.address);
    connection.credentials = *credentials;
  }
}

Servers::~Servers() = default;

absl::Status Servers::Call(const Route& route, const char* method, const Message& request,
                           Message& response) {
  Context context(*this, route, method);
  return context.Interpret(BlockingUnaryCall(
      context.channel(), context.method(RpcMethod::NORMAL_RPC), context.get(), request, &response));
}

std::unique_ptr<Stream> Servers::Open(const Route& route, const char* method) {
  return std::make_unique<OpenStream>(*this, route, method);
}

}  // namespace warpcalc::client
