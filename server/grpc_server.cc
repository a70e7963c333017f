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

namespace warpcalc::server {
namespace {

// Gives each call its reactor. A generated service would parse a request before any check.
class Router final : public grpc::CallbackGenericService {
 public:
  Router(const CallEnvironment& environment, const v1::GetInfoResponse& info)
      : environment_(environment) {
    AddSmall(PathOf("GetInfo"), /*streaming=*/false,
             [bytes = info.SerializeAsString()](const std::string&) { return bytes; });
    for (const std::string version : {"v1", "v1alpha"}) {
      AddSmall("/grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo",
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

  void AddSmall(const std::string& path, bool streaming, const SmallCall::Answer& answer) {
    routes_[path] = [=, this](auto& context) {
      return new SmallCall(environment_.gate, context, streaming, answer);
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

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Access::Tls& tls) {
  if (tls.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                            : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.client_ca;
  options.pem_key_cert_pairs.push_back({tls.key, tls.certificate});
  return grpc::SslServerCredentials(options);
}

// gRPC does not say whether it was the port or the files that kept it from listening.
bool CanListenWith(const Access::Tls& tls) {
  grpc::CallbackGenericService nothing;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", CredentialsOf(tls));
  return builder.RegisterCallbackGenericService(&nothing).BuildAndStart() != nullptr;
}

absl::Status WhyNotListening(const std::string& address, const Access::Tls& tls) {
  if (tls.key.empty() || CanListenWith(tls))
    return absl::UnavailableError("--listen: cannot listen on " + address + "; is the port taken?");
  return absl::InvalidArgumentError(
      CanListenWith({.certificate = tls.certificate, .key = tls.key})
          ? "--tls-client-ca: expected PEM certificates"
          : "--tls-cert and --tls-key: expected a PEM certificate and its unencrypted key");
}

void SetLimits(const GrpcServer::Listener& listener, const v1::Limits& limits,
               grpc::ServerBuilder& builder) {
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
  // gRPC widens each call's window to megabytes, and fills it before a call can be refused. A small
  // budget has no room for that.
  if (limits.host_memory() < 2 * kGiB) set(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  set(GRPC_ARG_MAX_CONCURRENT_STREAMS, limits.calls_per_connection());
  set("grpc.max_allowed_incoming_connections", limits.connections());  // unknown to an old gRPC
  // Connections that say nothing, have no calls or whose other end is gone give up their places.
  set(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  set(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 600'000);
  set(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  set(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  set(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  if (listener.max_connection_seconds > 0)
    set(GRPC_ARG_MAX_CONNECTION_AGE_MS, 1e3 * listener.max_connection_seconds);
}

class RunningServer final : public GrpcServer {
 public:
  RunningServer(const Access& access, const Backend& backend, MemoryGuard& guard, Metrics& metrics,
                const DeviceInfo& device, const v1::GetInfoResponse& info)
      : gate_(access, info.limits().open_calls()),
        router_({backend, gate_, guard, metrics, device, info.limits().message_bytes()}, info) {}

  bool Listen(const Listener& listener, const v1::Limits& limits, const Access::Tls& tls) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    builder.AddListeningPort(listener.address, CredentialsOf(tls), &port_);
    // By default a second server would share the port, and half of the calls, with the first.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    SetLimits(listener, limits, builder);
    builder.RegisterCallbackGenericService(&router_);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return false;
    server_->GetHealthCheckService()->SetServingStatus(kServiceName, true);
    return true;
  }

  int port() const override { return port_; }

  void Shutdown(double grace_seconds) override {
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() +
                      std::chrono::duration_cast<std::chrono::milliseconds>(
                          std::chrono::duration<double>(grace_seconds)));
  }

 private:
  Gate gate_;
  Router router_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const Listener& listener, const Access& access, const Backend& backend, MemoryGuard& guard,
    Metrics& metrics, const DeviceInfo& device, const v1::GetInfoResponse& info) {
  auto server = std::make_unique<RunningServer>(access, backend, guard, metrics, device, info);
  if (!server->Listen(listener, info.limits(), access.tls()))
    return WhyNotListening(listener.address, access.tls());
  return server;
}

bool IsGrpcOutdated() {
  constexpr int kFirstCheckedMinor = 83;
  const std::string version = grpc::Version();
  return version.starts_with("1.") && std::stoi(version.substr(2)) < kFirstCheckedMinor;
}

}  // namespace warpcalc::server
