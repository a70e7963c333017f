// warpcalc-echo: what gRPC alone costs. It sends each scan's items straight back, and prints its
// port.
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
  std::cout << port << '\n' << std::flush;
  server->Wait();
}
