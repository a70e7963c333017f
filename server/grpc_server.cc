#include "server/grpc_server.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>

#include "server/codecs/bigint_codec.h"
#include "server/codecs/pi_codec.h"
#include "server/codecs/price_codec.h"
#include "server/codecs/scan_codec.h"
#include "server/grpc_transport.h"
#include "server/reflection.h"
#include "server/small_call.h"
#include "server/tls_credentials.h"

namespace warpcalc::server {
namespace {

// Gives each call its reactor. A generated service would parse a request before any check.
class Router final : public grpc::CallbackGenericService {
 public:
  Router(const CallEnvironment& environment, const v1::GetInfoResponse& info)
      : environment_(environment) {
    AddSmall(PathOf("GetInfo"), "info", /*streaming=*/false,
             [bytes = info.SerializeAsString()](const std::string&) { return bytes; });
    for (const std::string version : {"v1", "v1alpha"}) {
      AddSmall("/grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo",
               "reflection",
               /*streaming=*/true, Reflect);
    }
    Add<PriceCodec>("Price", Workload::kPrice, Messages::kManyEachWay);
    Add<ImpliedVolCodec>("ImpliedVol", Workload::kImpliedVol, Messages::kManyEachWay);
    Add<PiCodec>("Pi", Workload::kPi, Messages::kManyReplies);
    Add<ScanCodec>("Scan", Workload::kScan, Messages::kManyEachWay);
    Add<BigintCodec>("Bigint", Workload::kBigint, Messages::kManyEachWay);
  }

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    const auto route = routes_.find(context->method());
    return route == routes_.end() ? CallbackGenericService::CreateReactor(context)
                                  : route->second(*context);
  }

 private:
  static std::string PathOf(const std::string& method) {
    return "/" + std::string(kServiceName) + "/" + method;
  }

  void AddSmall(const std::string& path, const char* name, bool streaming,
                const SmallCall::Answer& answer) {
    routes_[path] = [=, this](auto& context) {
      return new SmallCall(environment_.gate, context, name, streaming, answer);
    };
  }

  template <class CodecType>
  void Add(const std::string& method, Workload workload, Messages in_stream) {
    const std::string path = PathOf(method);
    for (const auto& route :
         {std::pair(path, Messages::kOneEachWay), std::pair(path + "Stream", in_stream)}) {
      routes_[route.first] = [=, this, messages = route.second](auto& context) {
        return new GrpcTransport<CodecType>(environment_, workload, messages, context);
      };
    }
  }

  CallEnvironment environment_;
  std::map<std::string,
           std::function<grpc::ServerGenericBidiReactor*(grpc::CallbackServerContext&)>>
      routes_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const LiveAccess& access) {
  if (access.current()->tls().certificate.empty()) return grpc::InsecureServerCredentials();
  return std::make_shared<TlsCredentials<>>(access);
}

void SetLimits(const Config& config, const v1::Limits& limits, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes()));
  // A last resort, since gRPC keeps to it by closing anyone's connections. It counts more than
  // is resident, and MemoryGuard must act first.
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(4 * limits.host_memory()));
  // gRPC would expand a message outside any budget.
  for (const auto algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP})
    builder.SetCompressionAlgorithmSupportStatus(algorithm, false);
  const auto set = [&](const char* name, auto value) {
    builder.AddChannelArgument(name, static_cast<int>(value));
  };
  set(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // gRPC would widen each call's window to megabytes, and fill it before the call has its turn to
  // read or can be refused.
  set(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  set(GRPC_ARG_MAX_CONCURRENT_STREAMS, limits.calls_per_connection());
  // Connections that say nothing, have no calls or whose other end is gone give up their places.
  set(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  set(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 600'000);
  set(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  set(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  set(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  if (config.max_connection_seconds > 0)
    set(GRPC_ARG_MAX_CONNECTION_AGE_MS, 1e3 * config.max_connection_seconds);
}

class RunningServer final : public GrpcServer {
 public:
  explicit RunningServer(const Parts& parts)
      : credentials_(CredentialsOf(parts.access)),
        log_(parts.config),
        gate_(parts.access, parts.metrics.clients(), log_, parts.info.limits().open_calls()),
        router_({parts.backend, gate_, parts.guard, parts.metrics, parts.device,
                 parts.info.limits().message_bytes()},
                parts.info) {}

  absl::Status Listen(const Parts& parts) {
    Address address = parts.config.listen;
    if (address.host == "0.0.0.0") address.host = "[::]";  // to gRPC, either stands for both
    absl::StatusOr<Listener> listener = Listener::Open("--listen", address);
    if (!listener.ok()) return listener.status();
    port_ = listener->port();

    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials_);
    SetLimits(parts.config, parts.info.limits(), builder);
    builder.RegisterCallbackGenericService(&router_);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return absl::InternalError("gRPC did not start");
    server_->GetHealthCheckService()->SetServingStatus(kServiceName, true);
    accepting_ =
        parts.connections.Accept(*std::move(listener), [this](int listening, int connected) {
          Acceptor::NewConnectionParameters connection{.listener_fd = listening, .fd = connected};
          acceptor_->HandleNewConnection(&connection);
        });
    return absl::OkStatus();
  }

  int port() const override { return port_; }

  void Shutdown(double grace_seconds) override {
    accepting_ = {};
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() +
                      std::chrono::duration_cast<std::chrono::milliseconds>(
                          std::chrono::duration<double>(grace_seconds)));
  }

 private:
  using Acceptor = grpc::experimental::ExternalConnectionAcceptor;

  std::shared_ptr<grpc::ServerCredentials> credentials_;
  CallLog log_;
  Gate gate_;
  Router router_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Acceptor> acceptor_;
  std::jthread accepting_;  // last, so that it is joined first
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const Parts& parts) {
  auto server = std::make_unique<RunningServer>(parts);
  WARPCALC_RETURN_IF_ERROR(server->Listen(parts));
  return server;
}

bool IsGrpcOutdated() {
  constexpr int kFirstCheckedMinor = 83;
  const std::string version = grpc::Version();
  return version.starts_with("1.") && std::stoi(version.substr(2)) < kFirstCheckedMinor;
}

}  // namespace warpcalc::server
