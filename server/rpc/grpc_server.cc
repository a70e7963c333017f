#include "server/rpc/grpc_server.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>

#include "server/codecs/workloads.h"
#include "server/rpc/grpc_transport.h"
#include "server/rpc/info_call.h"
#include "server/rpc/reflection.h"
#include "server/rpc/tls_credentials.h"

namespace warpcalc::server {
namespace {

// Gives each call its reactor. A generated service would parse a request before any check.
class Router final : public grpc::CallbackGenericService {
 public:
  Router(const CallEnvironment& environment, const v1::GetInfoResponse& info)
      : environment_(environment) {
    AddInfo(PathOf("GetInfo"), "info", /*streaming=*/false,
            [bytes = info.SerializeAsString()](const std::string&) { return bytes; });
    for (const std::string version : {"v1", "v1alpha"}) {
      AddInfo("/grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo",
              "reflection",
              /*streaming=*/true, Reflect);
    }
    for (const Workload& workload : Workloads()) {
      Add(PathOf(workload.method), workload, Messages::kOneEachWay);
      Add(PathOf(workload.method) + "Stream", workload, workload.stream);
    }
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

  void AddInfo(const std::string& path, const char* name, bool streaming,
               const InfoCall::Answer& answer) {
    routes_[path] = [=, this](auto& context) {
      return new InfoCall(environment_.gate, context, name, streaming, answer);
    };
  }

  void Add(const std::string& path, const Workload& workload, Messages messages) {
    routes_[path] = [this, &workload, messages](auto& context) {
      return new GrpcTransport(environment_, workload, messages, context);
    };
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
  explicit RunningServer(const Dependencies& with)
      : credentials_(CredentialsOf(with.access)),
        log_(with.config),
        gate_(with.access, with.metrics.clients(), log_, with.info.limits().open_calls()),
        router_({with.backend, gate_, with.guard, with.metrics, with.device,
                 with.info.limits().message_bytes()},
                with.info) {}

  absl::Status Listen(const Dependencies& with) {
    Address address = with.config.listen;
    if (address.host == "0.0.0.0") address.host = "[::]";  // to gRPC, either stands for both
    absl::StatusOr<Listener> listener = Listener::Open("--listen", address);
    if (!listener.ok()) return listener.status();
    port_ = listener->port();

    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials_);
    SetLimits(with.config, with.info.limits(), builder);
    builder.RegisterCallbackGenericService(&router_);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return absl::InternalError("gRPC did not start");
    server_->GetHealthCheckService()->SetServingStatus(kServiceName, true);
    accepting_ =
        with.connections.Accept(*std::move(listener), [this](int listening, int connected) {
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

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const Dependencies& with) {
  auto server = std::make_unique<RunningServer>(with);
  WARPCALC_RETURN_IF_ERROR(server->Listen(with));
  return server;
}

bool IsGrpcOutdated() {
  constexpr int kFirstCheckedMinor = 83;
  const std::string version = grpc::Version();
  return version.starts_with("1.") && std::stoi(version.substr(2)) < kFirstCheckedMinor;
}

}  // namespace warpcalc::server
