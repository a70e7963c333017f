// warpcalc-echo: what gRPC alone costs. It sends items and spots straight back.
#include <grpcpp/grpcpp.h>

#include <iostream>

#include "warpcalc/v1/service.grpc.pb.h"

namespace warpcalc::bench {
namespace {

using ScanReactor = grpc::ServerBidiReactor<v1::ScanStreamRequest, v1::ScanStreamResponse>;

class EchoReactor final : public ScanReactor {
 public:
  EchoReactor() { StartRead(&request_); }

 private:
  void OnReadDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::OK);
    response_.mutable_batch()->mutable_items()->Swap(request_.mutable_batch()->mutable_items());
    StartWrite(&response_);
  }
  void OnWriteDone(bool ok) override { ok ? StartRead(&request_) : Finish(grpc::Status::OK); }
  void OnDone() override { delete this; }

  v1::ScanStreamRequest request_;
  v1::ScanStreamResponse response_;
};

class Echo final : public v1::WarpcalcService::CallbackService {
  grpc::ServerUnaryReactor* Price(grpc::CallbackServerContext* context,
                                  const v1::PriceRequest* request,
                                  v1::PriceResponse* response) override {
    *response->mutable_price() = request->spot();
    grpc::ServerUnaryReactor* const reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

  ScanReactor* ScanStream(grpc::CallbackServerContext* /*context*/) override {
    return new EchoReactor;
  }
};

}  // namespace
}  // namespace warpcalc::bench

int main() {
  warpcalc::bench::Echo echo;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
      .RegisterService(&echo);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return 1;
  std::cerr << "ready: grpc=127.0.0.1:" + std::to_string(port) +
                   " workers=0\n";  // as warpcalcd does
  server->Wait();
}
