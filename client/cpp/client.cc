#include "warpcalc/client.h"

#include "client/cpp/fan_out.h"
#include "client/cpp/streams.h"
#include "client/cpp/workloads/fragments.h"

namespace warpcalc::client {
namespace {

template <class Response, class Request>
absl::StatusOr<Response> Unary(const Operation& operation, const Request& request) {
  Servers& servers = operation.servers();
  if (!servers.status().ok()) return servers.status();
  Response response;
  const absl::Status status = operation.Retry(servers.NextServer(), [&](const Route& route, bool&) {
    return servers.Call(route, request, response);
  });
  if (!status.ok()) return status;
  return response;
}

// Each request has a streaming call of its own, which takes any size and can be made again.
template <class In, class Out, class Request, class Response>
absl::Status Batches(Operation&& operation, const Source<Request>& source,
                     const Sink<Response>& sink) {
  const auto ask = [&](size_t lane, Request& request, std::vector<Response>& replies) {
    In message;
    message.mutable_batch()->Swap(&request);
    return operation.Retry(lane, [&](const Route& route, bool&) {
      replies.clear();
      const auto stream = operation.servers().Open<In, Out>(route);
      WriteInParts<In>(message, [&](const In& part) { return stream->Write(part); });
      stream->EndWrites();
      for (Out reply, whole; stream->Read(reply);) {
        if (JoinParts(reply, whole)) replies.push_back(std::move(*whole.mutable_batch()));
      }
      return stream->Finish();
    });
  };
  return FanOut<Request, Response>(operation, source, ask).Run(sink);
}

}  // namespace

Client::Client(const Options& options)
    : servers_(std::make_shared<Servers>(options)), timeout_seconds_(options.timeout_seconds) {}

Client Client::WithTimeout(double seconds) const {
  Client copy = *this;
  copy.timeout_seconds_ = seconds;
  return copy;
}

Client Client::WithStop(std::stop_token stop) const {
  Client copy = *this;
  copy.stop_ = std::move(stop);
  return copy;
}

Operation Client::Begin() const { return {*servers_, timeout_seconds_, stop_}; }

absl::StatusOr<v1::GetInfoResponse> Client::GetInfo() const {
  return Unary<v1::GetInfoResponse>(Begin(), v1::GetInfoRequest());
}

absl::StatusOr<v1::PriceResponse> Client::Price(const v1::PriceRequest& request) const {
  return Unary<v1::PriceResponse>(Begin(), request);
}

absl::StatusOr<v1::ImpliedVolResponse> Client::ImpliedVol(
    const v1::ImpliedVolRequest& request) const {
  return Unary<v1::ImpliedVolResponse>(Begin(), request);
}

absl::StatusOr<v1::PiResponse> Client::Pi(const v1::PiRequest& request) const {
  return Unary<v1::PiResponse>(Begin(), request);
}

absl::StatusOr<v1::ScanResponse> Client::Scan(const v1::ScanRequest& request) const {
  return Unary<v1::ScanResponse>(Begin(), request);
}

absl::StatusOr<v1::BigintResponse> Client::Bigint(const v1::BigintRequest& request) const {
  return Unary<v1::BigintResponse>(Begin(), request);
}

absl::Status Client::PriceStream(const Source<v1::PriceRequest>& source,
                                 const Sink<v1::PriceResponse>& sink) const {
  return Batches<v1::PriceStreamRequest, v1::PriceStreamResponse>(Begin(), source, sink);
}

absl::Status Client::ImpliedVolStream(const Source<v1::ImpliedVolRequest>& source,
                                      const Sink<v1::ImpliedVolResponse>& sink) const {
  return Batches<v1::ImpliedVolStreamRequest, v1::ImpliedVolStreamResponse>(Begin(), source, sink);
}

absl::Status Client::BigintStream(const Source<v1::BigintRequest>& source,
                                  const Sink<v1::BigintResponse>& sink) const {
  return Batches<v1::BigintStreamRequest, v1::BigintStreamResponse>(Begin(), source, sink);
}

absl::Status Client::PiStream(const v1::PiRequest& request,
                              const Sink<v1::PiResponse>& sink) const {
  Operation operation = Begin();
  return StreamPi(operation, request, sink);
}

absl::Status Client::ScanStream(const Source<v1::ScanRequest>& source,
                                const Sink<v1::ScanResponse>& sink) const {
  Operation operation = Begin();
  return StreamScan(operation, source, sink);
}

}  // namespace warpcalc::client
