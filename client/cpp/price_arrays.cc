#include "client/cpp/columns.h"
#include "warpcalc/arrays.h"

namespace warpcalc::client {
namespace {

absl::StatusOr<size_t> CountRowsOf(const Book& book, ColumnSize given) {
  return CountRows({given,
                    {"style", book.style.size()},
                    {"type", book.type.size()},
                    {"spot", book.spot.size()},
                    {"strike", book.strike.size()},
                    {"rate", book.rate.size()},
                    {"dividend_yield", book.dividend_yield.size(), /*required=*/false},
                    {"expiry_years", book.expiry_years.size()},
                    {"dividends", book.dividends.size(), /*required=*/false}});
}

// Returns how many of the rows a message has room for.
size_t AddDividends(std::span<const std::vector<Dividend>> schedules, size_t rows,
                    v1::Dividends& to) {
  for (size_t row = 0; row < schedules.size(); ++row) {
    if (to.years_size() * sizeof(Dividend) > kBytesPerMessage / 2) return row;
    for (const Dividend& dividend : schedules[row]) {
      to.add_years(dividend.years);
      to.add_amount(dividend.amount);
    }
    to.add_sizes(schedules[row].size());
    to.add_schedule(to.sizes_size());
  }
  return rows;
}

// Fills in the rows from `next` on, and moves it past them.
template <class Request>
bool AddRows(const Book& book, std::span<const double> given, size_t rows, size_t& next,
             Request& request, google::protobuf::RepeatedField<double>& given_field) {
  size_t count = std::min(kRowsPerMessage, rows - next);
  count = AddDividends(Cut(book.dividends, next, count), count, *request.mutable_dividends());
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
