#include <atomic>

#include "client/cpp/calls.h"
#include "client/cpp/pages.h"
#include "client/cpp/workloads/book.h"

namespace warpcalc::client {
namespace {

// A server that has no models skips that field of a request, and answers under Black-Scholes. Its
// replies are known by their naming no model.
class ModelCheck {
 public:
  void Asked(v1::Model model) {
    if (model > v1::MODEL_BLACK_SCHOLES) needs_models_ = true;
  }

  absl::Status Answered(v1::Model model) const {
    if (!needs_models_ || model != v1::MODEL_UNSPECIFIED) return absl::OkStatus();
    return absl::UnimplementedError("this model needs a newer release of the server");
  }

 private:
  std::atomic<bool> needs_models_ = false;
};

template <class Response, class Request>
absl::StatusOr<Response> CallWithModel(const Client& client, const char* method,
                                       const Request& request) {
  ModelCheck check;
  check.Asked(request.model());
  absl::StatusOr<Response> reply = CallUnary<Response>(client, method, request);
  if (!reply.ok()) return reply;
  if (absl::Status status = check.Answered(reply->model()); !status.ok()) return status;
  return reply;
}

template <class In, class Out, class Request, class Response>
absl::Status StreamWithModel(const Client& client, const char* method,
                             const Source<Request>& source, const Sink<Response>& sink) {
  ModelCheck check;
  const Source<Request> noting = [&](Request& request) {
    absl::StatusOr<bool> more = source(request);
    check.Asked(request.model());
    return more;
  };
  const Sink<Response> checking = [&](const Response& reply) {
    const absl::Status status = check.Answered(reply.model());
    return status.ok() ? sink(reply) : status;
  };
  return CallForEachChunk<In, Out>(client, method, noting, checking);
}

// One row takes the unary call, which starts no thread and costs a quarter as much.
template <class Request, class Response>
absl::Status AnswerRows(const Client& client,
                        absl::StatusOr<Response> (Client::*unary)(const Request&) const,
                        absl::Status (Client::*stream)(const Source<Request>&,
                                                       const Sink<Response>&) const,
                        size_t rows, const Source<Request>& source, const Sink<Response>& sink) {
  if (rows != 1) return (client.*stream)(source, sink);
  Request request;
  if (absl::Status status = source(request).status(); !status.ok()) return status;
  const absl::StatusOr<Response> reply = (client.*unary)(request);
  return reply.ok() ? sink(*reply) : reply.status();
}

}  // namespace

absl::StatusOr<v1::PriceResponse> Client::Price(const v1::PriceRequest& request) const {
  return CallWithModel<v1::PriceResponse>(*this, "Price", request);
}

absl::Status Client::PriceStream(const Source<v1::PriceRequest>& source,
                                 const Sink<v1::PriceResponse>& sink) const {
  return StreamWithModel<v1::PriceStreamRequest, v1::PriceStreamResponse>(*this, "PriceStream",
                                                                          source, sink);
}

absl::StatusOr<Prices> Price(const Client& client, const Book& book,
                             std::span<const double> volatility, const PriceSettings& settings) {
  std::vector columns = {ColumnOf("volatility", volatility, &v1::PriceRequest::mutable_volatility,
                                  /*required=*/book.model != v1::MODEL_HESTON)};
  const absl::StatusOr<size_t> rows = AddBook(book, columns);
  if (!rows.ok()) return rows.status();
  v1::PriceRequest request;
  request.set_model(book.model);
  request.set_method(settings.method);
  request.set_greeks(settings.greeks);
  if (settings.steps) request.set_steps(*settings.steps);

  Prices all;
  ReserveResults(all.price, *rows);
  ReserveResults(all.status, *rows);
  ReserveResults(all.method, *rows);
  for (auto* greek : {&all.delta, &all.gamma, &all.theta, &all.vega, &all.rho})
    ReserveResults(*greek, settings.greeks ? *rows : 0);
  const absl::Status status = AnswerRows<v1::PriceRequest, v1::PriceResponse>(
      client, &Client::Price, &Client::PriceStream, *rows, InChunks(columns, *rows, request),
      [&](const v1::PriceResponse& reply) {
        Append(reply.price(), all.price);
        Append(reply.delta(), all.delta);
        Append(reply.gamma(), all.gamma);
        Append(reply.theta(), all.theta);
        Append(reply.vega(), all.vega);
        Append(reply.rho(), all.rho);
        Append(reply.exercise_now(), all.exercise_now);
        Append(reply.status(), all.status);
        Append(reply.method(), all.method);
        Append(reply.usage(), all.usage);
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  return all;
}

absl::StatusOr<v1::ImpliedVolResponse> Client::ImpliedVol(
    const v1::ImpliedVolRequest& request) const {
  return CallWithModel<v1::ImpliedVolResponse>(*this, "ImpliedVol", request);
}

absl::Status Client::ImpliedVolStream(const Source<v1::ImpliedVolRequest>& source,
                                      const Sink<v1::ImpliedVolResponse>& sink) const {
  return StreamWithModel<v1::ImpliedVolStreamRequest, v1::ImpliedVolStreamResponse>(
      *this, "ImpliedVolStream", source, sink);
}

absl::StatusOr<Volatilities> ImpliedVol(const Client& client, const Book& book,
                                        std::span<const double> price) {
  std::vector columns = {ColumnOf("price", price, &v1::ImpliedVolRequest::mutable_price)};
  const absl::StatusOr<size_t> rows = AddBook(book, columns);
  if (!rows.ok()) return rows.status();
  v1::ImpliedVolRequest request;
  request.set_model(book.model);
  Volatilities all;
  ReserveResults(all.implied_volatility, *rows);
  ReserveResults(all.status, *rows);
  const absl::Status status = AnswerRows<v1::ImpliedVolRequest, v1::ImpliedVolResponse>(
      client, &Client::ImpliedVol, &Client::ImpliedVolStream, *rows,
      InChunks(columns, *rows, request), [&](const v1::ImpliedVolResponse& reply) {
        Append(reply.implied_volatility(), all.implied_volatility);
        Append(reply.status(), all.status);
        Append(reply.usage(), all.usage);
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  return all;
}

}  // namespace warpcalc::client
