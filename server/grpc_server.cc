#include "server/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>

#include "server/codecs/bigint_codec.h"
#include "server/codecs/pi_codec.h"
#include "server/codecs/price_codec.h"
#include "server/codecs/scan_codec.h"
#include "server/grpc_transport.h"
#include "warpcalc/v1/service.grpc.pb.h"

namespace warpcalc::server {
namespace {

using Context = grpc::CallbackServerContext;
using Bytes = grpc::ByteBuffer;
using Generated = v1::WarpcalcService;

// The workloads' methods take bytes, which their codecs parse.
template <template <class> class Method, template <class> class... Rest>
struct WithMethods {
  using Type = Method<typename WithMethods<Rest...>::Type>;
};
template <template <class> class Method>
struct WithMethods<Method> {
  using Type = Method<Generated::Service>;
};
using ServiceBase = WithMethods<
    Generated::WithCallbackMethod_GetInfo, Generated::WithRawCallbackMethod_Price,
    Generated::WithRawCallbackMethod_PriceStream, Generated::WithRawCallbackMethod_ImpliedVol,
    Generated::WithRawCallbackMethod_ImpliedVolStream, Generated::WithRawCallbackMethod_Pi,
    Generated::WithRawCallbackMethod_PiStream, Generated::WithRawCallbackMethod_Scan,
    Generated::WithRawCallbackMethod_ScanStream, Generated::WithRawCallbackMethod_Bigint,
    Generated::WithRawCallbackMethod_BigintStream>::Type;

class Service final : public ServiceBase {
 public:
  Service(const CallEnvironment& environment, v1::GetInfoResponse info)
      : environment_(environment), info_(std::move(info)) {}

  grpc::ServerUnaryReactor* GetInfo(Context* context, const v1::GetInfoRequest* /*request*/,
                                    v1::GetInfoResponse* response) override {
    const absl::Status status = environment_.gate.Enter(*context).status();
    if (status.ok()) *response = info_;
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(ToGrpc(status, *context));
    return reactor;
  }

  grpc::ServerUnaryReactor* Price(Context* context, const Bytes* request,
                                  Bytes* response) override {
    return Begin<UnaryTransport<PriceCodec>>(Workload::kPrice, *context, *request, *response);
  }

  TwoWayReactor* PriceStream(Context* context) override {
    return Begin<TwoWayTransport<PriceCodec>>(Workload::kPrice, *context);
  }

  grpc::ServerUnaryReactor* ImpliedVol(Context* context, const Bytes* request,
                                       Bytes* response) override {
    return Begin<UnaryTransport<ImpliedVolCodec>>(Workload::kImpliedVol, *context, *request,
                                                  *response);
  }

  TwoWayReactor* ImpliedVolStream(Context* context) override {
    return Begin<TwoWayTransport<ImpliedVolCodec>>(Workload::kImpliedVol, *context);
  }

  grpc::ServerUnaryReactor* Pi(Context* context, const Bytes* request, Bytes* response) override {
    return Begin<UnaryTransport<PiCodec>>(Workload::kPi, *context, *request, *response);
  }

  ReplyStreamReactor* PiStream(Context* context, const Bytes* request) override {
    return Begin<ReplyStreamTransport<PiCodec>>(Workload::kPi, *context, *request);
  }

  grpc::ServerUnaryReactor* Scan(Context* context, const Bytes* request, Bytes* response) override {
    return Begin<UnaryTransport<ScanCodec>>(Workload::kScan, *context, *request, *response);
  }

  TwoWayReactor* ScanStream(Context* context) override {
    return Begin<TwoWayTransport<ScanCodec>>(Workload::kScan, *context);
  }

  grpc::ServerUnaryReactor* Bigint(Context* context, const Bytes* request,
                                   Bytes* response) override {
    return Begin<UnaryTransport<BigintCodec>>(Workload::kBigint, *context, *request, *response);
  }

  TwoWayReactor* BigintStream(Context* context) override {
    return Begin<TwoWayTransport<BigintCodec>>(Workload::kBigint, *context);
  }

 private:
  template <class TransportType, class... Arguments>
  TransportType* Begin(Workload workload, Arguments&... arguments) {
    auto* const transport = new TransportType(environment_, workload, arguments...);
    transport->Start();
    return transport;
  }

  CallEnvironment environment_;
  v1::GetInfoResponse info_;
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

class RunningServer final : public GrpcServer {
 public:
  RunningServer(const Access& access, const Backend& backend, Metrics& metrics,
                const DeviceInfo& device, const v1::GetInfoResponse& info)
      : gate_(access), service_({backend, gate_, metrics, device}, info) {}

  bool Listen(const std::string& address, const Access::Tls& tls) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, CredentialsOf(tls), &port_);
    // By default a second server would share the port, and half of the calls, with the first.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(static_cast<int>(kMaxMessageBytes));
    builder.RegisterService(&service_);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return false;
    server_->GetHealthCheckService()->SetServingStatus(v1::WarpcalcService::service_full_name(),
                                                       true);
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
  Service service_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const std::string& address, const Access& access, const Backend& backend, Metrics& metrics,
    const DeviceInfo& device, const v1::GetInfoResponse& info) {
  auto server = std::make_unique<RunningServer>(access, backend, metrics, device, info);
  if (!server->Listen(address, access.tls())) {
    return absl::UnavailableError(
        "--listen: cannot listen on " + address + "; is the port taken?" +
        (access.tls().key.empty()
             ? ""
             : " Are --tls-cert, --tls-key and --tls-client-ca matching PEM files?"));
  }
  return server;
}

bool IsGrpcOutdated() {
  constexpr int kFirstCheckedMinor = 83;
  const std::string version = grpc::Version();
  return version.starts_with("1.") && std::stoi(version.substr(2)) < kFirstCheckedMinor;
}

}  // namespace warpcalc::server
