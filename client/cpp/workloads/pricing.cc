#include "client/cpp/calls.h"
#include "client/cpp/columns.h"
#include "client/cpp/tables.h"
#include "warpcalc/arrays.h"

namespace warpcalc::client {
namespace {

// A row shares the schedule or curve of the row before it if they are equal.
template <class Table>
bool IsNew(std::span<const Table> tables, size_t row) {
  return row == 0 || (row < tables.size() && tables[row] != tables[row - 1]);
}

using client::ColumnOf;

// A column of dividend schedules or of curves.
template <class Point, class Request, class Tables>
Column<Request> ColumnOf(const char* name, std::span<const std::vector<Point>> values,
                         Tables* (Request::*field)(), bool required) {
  const auto pack = [=](Chunk chunk, Request& request) {
    Tables& tables = *(request.*field)();
    const auto rows = chunk.Of(values);
    uint32_t place = 0;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (IsNew(rows, row)) place = AddTable(rows[row], tables);
      PlacesOf(tables).Add(place);
    }
  };
  return {name, values.size(), required, pack,
          [=](size_t row) { return IsNew(values, row) ? values[row].size() * sizeof(Point) : 0; }};
}

// Adds the book's columns to a workload's own, and returns how many rows they have.
template <class Request>
absl::StatusOr<size_t> AddBook(const Book& book, std::vector<Column<Request>>& columns) {
  if (!book.rate.empty() && !book.rate_curves.empty())
    return absl::InvalidArgumentError("give either rate or rate_curves");
  if (!book.dividend_yield.empty() && !book.dividend_yield_curves.empty())
    return absl::InvalidArgumentError("give either dividend_yield or dividend_yield_curves");
  internal::VisitColumns<Request>(book,
                                  [&](const char* name, auto values, auto field, bool required) {
                                    columns.push_back(ColumnOf(name, values, field, required));
                                  });
  return CountRows(columns);
}

}  // namespace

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
