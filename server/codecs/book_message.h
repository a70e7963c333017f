// The options of a price or implied-volatility request, checked and ready to read by row.
#pragma once

#include <memory>

#include "server/codecs/book_tables.h"
#include "server/codecs/columns.h"

namespace warpcalc::server {

class BookMessage {
 public:
  // `given` is the column in which the two requests differ. It stands in the book's `volatility`.
  template <class Request>
  static absl::StatusOr<std::shared_ptr<const BookMessage>> Read(
      std::shared_ptr<const Request> request, std::string_view given_name,
      std::span<const double> given) {
    const Request& r = *request;
    const auto message = std::make_shared<BookMessage>();
    message->owner_ = std::move(request);
    message->book_ = {.style = {SpanOf(r.style())},
                      .type = {SpanOf(r.type())},
                      .spot = {SpanOf(r.spot())},
                      .strike = {SpanOf(r.strike())},
                      .rate = {SpanOf(r.rate())},
                      .dividend_yield = {SpanOf(r.dividend_yield())},
                      .volatility = {given},
                      .expiry_years = {SpanOf(r.expiry_years())}};
    absl::Status status =
        message->ReadTables(r.dividends(), r.rate_curves(), r.dividend_yield_curves());
    if (status.ok()) status = message->CheckColumns(given_name);
    if (!status.ok()) return status;
    return message;
  }

  // It borrows this message.
  const pricing::Book& book() const { return book_; }
  bool has_curves() const { return rate_curves_.lists() + yield_curves_.lists() > 0; }
  // What a row of the message takes, its share of the tables included.
  uint64_t bytes_per_row() const;

 private:
  absl::Status ReadTables(const v1::Dividends& dividends, const v1::Curves& rates,
                          const v1::Curves& yields);
  absl::Status CheckColumns(std::string_view given_name);

  std::shared_ptr<const void> owner_;
  pricing::OwnedTable<pricing::Dividend> dividends_;
  pricing::OwnedTable<pricing::CurvePoint> rate_curves_;
  pricing::OwnedTable<pricing::CurvePoint> yield_curves_;
  pricing::Book book_;
};

}  // namespace warpcalc::server
