#include "client/cpp/servers.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <random>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/addresses.h"
#include "client/cpp/failure.h"
#include "warpcalc/v1/service.grpc.pb.h"

namespace warpcalc::client {
namespace {

using Stub = v1::WarpcalcService::Stub;

constexpr const char* kIdKey = "x-request-id";
constexpr int kMostConnections = 256;

auto MethodFor(const v1::GetInfoRequest*) { return &Stub::GetInfo; }
auto MethodFor(const v1::PriceRequest*) { return &Stub::Price; }
auto MethodFor(const v1::ImpliedVolRequest*) { return &Stub::ImpliedVol; }
auto MethodFor(const v1::PiRequest*) { return &Stub::Pi; }
auto MethodFor(const v1::ScanRequest*) { return &Stub::Scan; }
auto MethodFor(const v1::BigintRequest*) { return &Stub::Bigint; }
auto MethodFor(const v1::PriceStreamRequest*) { return &Stub::PriceStream; }
auto MethodFor(const v1::ImpliedVolStreamRequest*) { return &Stub::ImpliedVolStream; }
auto MethodFor(const v1::ScanStreamRequest*) { return &Stub::ScanStream; }
auto MethodFor(const v1::BigintStreamRequest*) { return &Stub::BigintStream; }

// With credentials that it cannot use, gRPC 1.83's round_robin keeps a call waiting for ever. The
// default policy is left with no address instead, before it would try this one, which is no socket.
bool IsUsable(const grpc::SslCredentialsOptions& pem) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(10));
  v1::GetInfoResponse info;
  const grpc::Status status = Stub(grpc::CreateChannel("unix:/dev/null", grpc::SslCredentials(pem)))
                                  .GetInfo(&context, {}, &info);
  return absl::AsciiStrToLower(status.error_message()).find("empty address list") ==
         std::string::npos;
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsOf(const Options& options) {
  if (!std::ranges::all_of(options.token, [](char c) { return c > ' ' && c <= '~'; }))
    return absl::InvalidArgumentError("a token is one word of printable ASCII");
  bool tls = options.tls;
  grpc::SslCredentialsOptions pem;
  for (const auto& [path, text] : {std::pair(options.tls_ca, &pem.pem_root_certs),
                                   {options.tls_cert, &pem.pem_cert_chain},
                                   {options.tls_key, &pem.pem_private_key}}) {
    if (path.empty()) continue;
    std::ostringstream content;
    if (!(content << std::ifstream(path).rdbuf()))
      return absl::InvalidArgumentError("cannot read " + path);
    *text = std::move(content).str();
    tls = true;
  }
  if (options.tls_cert.empty() != options.tls_key.empty())
    return absl::InvalidArgumentError("a client's certificate and its key go together");
  if (!tls) return grpc::InsecureChannelCredentials();
  if (IsUsable(pem)) return grpc::SslCredentials(pem);
  if (!options.tls_key.empty() && IsUsable({.pem_root_certs = pem.pem_root_certs})) {
    return absl::InvalidArgumentError(options.tls_cert + " and " + options.tls_key +
                                      " are not a PEM certificate and its unencrypted key");
  }
  return absl::InvalidArgumentError(
      options.tls_ca.empty()
          ? "this system has no TLS authorities; install ca-certificates, or name a file of them"
          : options.tls_ca + " holds no PEM certificate");
}

grpc::ChannelArguments ChannelArguments(const std::string& address) {
  grpc::ChannelArguments arguments;
  // gRPC would send even these to https_proxy, which would look for the server on its own host.
  if (IsThisHost(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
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
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  std::once_flag made;
  std::unique_ptr<Stub> stub;
};

class Servers::Context {
 public:
  Context(Servers& servers, const Route& route)
      : servers_(servers),
        connection_(*servers.connections_[route.lane % servers.connections_.size()]),
        stop_(route.stop),
        on_stop_(route.stop, [this] { context_.TryCancel(); }) {
    const std::string& token = servers.options_.token;
    if (!token.empty()) context_.AddMetadata("authorization", "Bearer " + token);
    context_.AddMetadata(kIdKey, id_);
    context_.set_deadline(route.deadline);
    std::call_once(connection_.made, [&] {
      connection_.stub = v1::WarpcalcService::NewStub(grpc::CreateCustomChannel(
          connection_.address, connection_.credentials, ChannelArguments(connection_.address)));
    });
  }

  Stub& stub() const { return *connection_.stub; }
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
  std::string id_ = NewId();
  grpc::ClientContext context_;
  std::stop_token stop_;
  std::stop_callback<std::function<void()>> on_stop_;
};

template <class In, class Out>
class Servers::OpenStream final : public Stream<In, Out> {
 public:
  OpenStream(Servers& servers, const Route& route) : context_(servers, route) {
    if constexpr (kTwoWay)
      stream_ = (context_.stub().*MethodFor(static_cast<In*>(nullptr)))(context_.get());
  }

  bool Write(const In& message) override {
    if constexpr (kTwoWay) {
      return context_.Note(stream_->Write(message));
    } else {
      stream_ = context_.stub().PiStream(context_.get(), message);
      return true;
    }
  }

  void EndWrites() override {
    if constexpr (kTwoWay) stream_->WritesDone();
  }

  bool Read(Out& message) override { return context_.Note(stream_->Read(&message)); }
  absl::Status Finish() override { return context_.Interpret(stream_->Finish()); }

 private:
  // Otherwise the call starts with its one request.
  static constexpr bool kTwoWay = !std::is_same_v<In, v1::PiStreamRequest>;

  Context context_;
  std::unique_ptr<
      std::conditional_t<kTwoWay, grpc::ClientReaderWriter<In, Out>, grpc::ClientReader<Out>>>
      stream_;
};

Servers::Servers(const Options& options)
    : options_(options), addresses_(AddressesIn(options.address)) {
  const auto credentials = CredentialsOf(options);
  status_ = credentials.status();
  if (addresses_.empty()) status_ = absl::InvalidArgumentError("the server's address is empty");
  if (options.connections < 1 || options.connections > kMostConnections)
    status_ = absl::InvalidArgumentError("connections: expected 1 to 256");
  if (!status_.ok()) return;
  if (count() > 1) turn_ = std::random_device()();  // or every short-lived client takes the first
  for (size_t lane = 0; lane < count() * options.connections; ++lane) {
    Connection& connection = *connections_.emplace_back(std::make_unique<Connection>());
    connection.address = addresses_[lane % count()];
    connection.credentials = *credentials;
  }
}

Servers::~Servers() = default;

template <class Request, class Response>
absl::Status Servers::Call(const Route& route, const Request& request, Response& response) {
  Context context(*this, route);
  return context.Interpret(
      (context.stub().*MethodFor(&request))(context.get(), request, &response));
}

template <class In, class Out>
std::unique_ptr<Stream<In, Out>> Servers::Open(const Route& route) {
  return std::make_unique<OpenStream<In, Out>>(*this, route);
}

template absl::Status Servers::Call(const Route&, const v1::GetInfoRequest&, v1::GetInfoResponse&);
#define WARPCALC_INSTANTIATE(Name)                                                    \
  template absl::Status Servers::Call(const Route&, const v1::Name##Request&,         \
                                      v1::Name##Response&);                           \
  template std::unique_ptr<Stream<v1::Name##StreamRequest, v1::Name##StreamResponse>> \
  Servers::Open(const Route&)
WARPCALC_INSTANTIATE(Price);
WARPCALC_INSTANTIATE(ImpliedVol);
WARPCALC_INSTANTIATE(Pi);
WARPCALC_INSTANTIATE(Scan);
WARPCALC_INSTANTIATE(Bigint);

}  // namespace warpcalc::client
