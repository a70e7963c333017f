#include "client/cpp/calls.h"
#include "client/cpp/workloads/book.h"

namespace warpcalc::client {

absl::StatusOr<v1::PriceResponse> Client::Price(const v1::PriceRequest& request) const {
  return CallUnary<v1::PriceResponse>(*this, "Price", request);
}

absl::Status Client::PriceStream(const Source<v1::PriceRequest>& source,
                                 const Sink<v1::PriceResponse>& sink) const {
  return CallForEachChunk<v1::PriceStreamRequest, v1::PriceStreamResponse>(*this, "PriceStream",
                                                                           source, sink);
}

absl::StatusOr<Prices> Price(const Client& client, const Book& book,
                             std::span<const double> volatility, const PriceSettings& settings) {
  std::vector columns = {ColumnOf("volatility", volatility, &v1::PriceRequest::mutable_volatility)};
  const absl::StatusOr<size_t> rows = AddBook(book, columns);
  if (!rows.ok()) return rows.status();
  v1::PriceRequest request;
  request.set_method(settings.method);
  request.set_greeks(settings.greeks);
  if (settings.steps) request.set_steps(*settings.steps);

  Prices all;
  all.price.reserve(*rows);
  for (auto* greek : {&all.delta, &all.gamma, &all.theta, &all.vega, &all.rho})
    greek->reserve(settings.greeks ? *rows : 0);
  const absl::Status status =
      client.PriceStream(InChunks(columns, *rows, request), [&](const v1::PriceResponse& reply) {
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
  return CallUnary<v1::ImpliedVolResponse>(*this, "ImpliedVol", request);
}

absl::Status Client::ImpliedVolStream(const Source<v1::ImpliedVolRequest>& source,
                                      const Sink<v1::ImpliedVolResponse>& sink) const {
  return CallForEachChunk<v1::ImpliedVolStreamRequest, v1::ImpliedVolStreamResponse>(
      *this, "ImpliedVolStream", source, sink);
}

absl::StatusOr<Volatilities> ImpliedVol(const Client& client, const Book& book,
                                        std::span<const double> price) {
  std::vector columns = {ColumnOf("price", price, &v1::ImpliedVolRequest::mutable_price)};
  const absl::StatusOr<size_t> rows = AddBook(book, columns);
  if (!rows.ok()) return rows.status();
  Volatilities all;
  const absl::Status status =
      client.ImpliedVolStream(InChunks(columns, *rows), [&](const v1::ImpliedVolResponse& reply) {
        Append(reply.implied_volatility(), all.implied_volatility);
        Append(reply.status(), all.status);
        Append(reply.usage(), all.usage);
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  return all;
}

}  // namespace warpcalc::client
