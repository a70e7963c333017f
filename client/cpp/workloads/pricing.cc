#include "client/cpp/columns.h"
#include "warpcalc/arrays.h"

namespace warpcalc::client {
namespace {

absl::StatusOr<size_t> CountRowsOf(const Book& book, ColumnSize given) {
  if (!book.rate.empty() && !book.rate_curves.empty())
    return absl::InvalidArgumentError("give either rate or rate_curves");
  if (!book.dividend_yield.empty() && !book.dividend_yield_curves.empty())
    return absl::InvalidArgumentError("give either dividend_yield or dividend_yield_curves");
  return CountRows(
      {given,
       {"style", book.style.size()},
       {"type", book.type.size()},
       {"spot", book.spot.size()},
       {"strike", book.strike.size()},
       {"rate", book.rate.size(), /*required=*/book.rate_curves.empty()},
       {"dividend_yield", book.dividend_yield.size(), /*required=*/false},
       {"expiry_years", book.expiry_years.size()},
       {"dividends", book.dividends.size(), /*required=*/false},
       {"rate_curves", book.rate_curves.size(), /*required=*/false},
       {"dividend_yield_curves", book.dividend_yield_curves.size(), /*required=*/false}});
}

// A row shares the schedule or curve of the row before it if they are equal.
template <class Table>
bool IsNew(std::span<const Table> tables, size_t row) {
  return row == 0 || tables[row] != tables[row - 1];
}

// How many of the rows a message has room for, given their schedules or curves.
template <class Table>
size_t RowsThatFit(std::span<const Table> tables, size_t rows) {
  size_t bytes = 0;
  for (size_t row = 0; row < tables.size(); ++row) {
    if (bytes > kBytesPerMessage / 2) return row;
    if (IsNew(tables, row)) bytes += std::span(tables[row]).size_bytes();
  }
  return rows;
}

template <class Table, class Message>
void AddTables(std::span<const Table> tables, Message& to,
               google::protobuf::RepeatedField<double>& values,
               google::protobuf::RepeatedField<uint32_t>& places) {
  for (size_t row = 0; row < tables.size(); ++row) {
    if (IsNew(tables, row)) {
      for (const auto& [years, value] : tables[row]) {
        to.add_years(years);
        values.Add(value);
      }
      to.add_sizes(tables[row].size());
    }
    places.Add(to.sizes_size());
  }
}

// Fills in the rows from `next` on, and moves it past them.
template <class Request>
bool AddRows(const Book& book, std::span<const double> given, size_t rows, size_t& next,
             Request& request, google::protobuf::RepeatedField<double>& given_field) {
  size_t count = std::min(kRowsPerMessage, rows - next);
  count = RowsThatFit(Cut(book.dividends, next, count), count);
  count = RowsThatFit(Cut(book.rate_curves, next, count), count);
  count = RowsThatFit(Cut(book.dividend_yield_curves, next, count), count);
  v1::Dividends& dividends = *request.mutable_dividends();
  AddTables(Cut(book.dividends, next, count), dividends, *dividends.mutable_amount(),
            *dividends.mutable_schedule());
  const auto add_curves = [&](auto column, v1::Curves& to) {
    AddTables(Cut(column, next, count), to, *to.mutable_rate(), *to.mutable_curve());
  };
  if (!book.rate_curves.empty()) add_curves(book.rate_curves, *request.mutable_rate_curves());
  if (!book.dividend_yield_curves.empty())
    add_curves(book.dividend_yield_curves, *request.mutable_dividend_yield_curves());
  const auto add = [&](auto column, auto& field) {
    const auto values = Cut(column, next, count);
    field.Add(values.begin(), values.end());
  };
  add(book.style, *request.mutable_style());
  add(book.type, *request.mutable_type());
  add(book.spot, *request.mutable_spot());
  add(book.strike, *request.mutable_strike());
  add(book.rate, *request.mutable_rate());
  add(book.dividend_yield, *request.mutable_dividend_yield());
  add(book.expiry_years, *request.mutable_expiry_years());
  add(given, given_field);
  next += count;
  return count > 0;
}

}  // namespace

absl::StatusOr<Prices> Price(const Client& client, const Book& book,
                             std::span<const double> volatility, const PriceSettings& settings) {
  const absl::StatusOr<size_t> rows = CountRowsOf(book, {"volatility", volatility.size()});
  if (!rows.ok()) return rows.status();
  Prices all;
  all.price.reserve(*rows);
  for (auto* greek : {&all.delta, &all.gamma, &all.theta, &all.vega, &all.rho})
    greek->reserve(settings.greeks ? *rows : 0);
  size_t next = 0;
  const absl::Status status = client.PriceStream(
      [&](v1::PriceRequest& request) {
        request.set_method(settings.method);
        request.set_greeks(settings.greeks);
        if (settings.steps) request.set_steps(*settings.steps);
        return AddRows(book, volatility, *rows, next, request, *request.mutable_volatility());
      },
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

absl::StatusOr<Volatilities> ImpliedVol(const Client& client, const Book& book,
                                        std::span<const double> price) {
  const absl::StatusOr<size_t> rows = CountRowsOf(book, {"price", price.size()});
  if (!rows.ok()) return rows.status();
  Volatilities all;
  size_t next = 0;
  const absl::Status status = client.ImpliedVolStream(
      [&](v1::ImpliedVolRequest& request) {
        return AddRows(book, price, *rows, next, request, *request.mutable_price());
      },
      [&](const v1::ImpliedVolResponse& reply) {
        Append(reply.implied_volatility(), all.implied_volatility);
        Append(reply.status(), all.status);
        Append(reply.usage(), all.usage);
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  return all;
}

}  // namespace warpcalc::client
