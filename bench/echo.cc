// warpcalc-echo: what gRPC alone costs. It sends items and spots straight back.
#include <grpcpp/grpcpp.h>

#include <deque>
#include <iostream>
#include <mutex>

#include "warpcalc/v1/service.grpc.pb.h"

namespace warpcalc::bench {
namespace {

using ScanReactor = grpc::ServerBidiReactor<v1::ScanStreamRequest, v1::ScanStreamResponse>;

// Reads a few messages ahead of its writes, as warpcalcd does.
class EchoReactor final : public ScanReactor {
 public:
  EchoReactor() { StartRead(&request_); }

 private:
  static constexpr size_t kMostReplies = 8;

  void OnReadDone(bool ok) override {
    std::unique_lock lock(mutex_);
    reading_ = false;
    ended_ |= !ok;
    if (ok) {
      replies_.emplace_back().mutable_batch()->mutable_items()->Swap(
          request_.mutable_batch()->mutable_items());
    }
    Advance(std::move(lock));
  }

  void OnWriteDone(bool ok) override {
    std::unique_lock lock(mutex_);
    writing_ = false;
    ended_ |= !ok;
    replies_.pop_front();
    Advance(std::move(lock));
  }

  void OnDone() override { delete this; }

  void Advance(std::unique_lock<std::mutex> lock) {
    const bool read = !reading_ && !ended_ && replies_.size() < kMostReplies;
    const v1::ScanStreamResponse* const reply =
        writing_ || replies_.empty() ? nullptr : &replies_.front();
    reading_ |= read;
    writing_ |= reply != nullptr;
    const bool finish = !reading_ && !writing_;
    lock.unlock();
    if (read) StartRead(&request_);
    if (reply != nullptr) StartWrite(reply);
    if (finish) Finish(grpc::Status::OK);
  }

  v1::ScanStreamRequest request_;
  std::mutex mutex_;  // guards the rest
  std::deque<v1::ScanStreamResponse> replies_;
  bool reading_ = true;
  bool writing_ = false;
  bool ended_ = false;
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
