// The options of a price or implied-volatility request, checked and ready to read by row.
#pragma once

#include <memory>
#include <vector>

#include "gpu/pricing/pricer.h"
#include "server/codecs/columns.h"
#include "warpcalc/v1/pricing.pb.h"

namespace warpcalc::server {

class BookMessage {
 public:
  // The columns that the two requests share, and the one in which they differ.
  struct Columns {
    std::span<const int> style, type;
    std::span<const double> spot, strike, rate, dividend_yield, expiry_years;
    const v1::Dividends* dividends;
    std::string_view given_name;
    std::span<const double> given;
  };

  template <class Request>
  static absl::StatusOr<std::shared_ptr<const BookMessage>> Read(
      std::shared_ptr<const Request> request, std::string_view given_name,
      std::span<const double> given) {
    const Request& r = *request;
    const auto book = std::make_shared<BookMessage>();
    book->owner_ = std::move(request);
    book->columns_ = {SpanOf(r.style()),
                      SpanOf(r.type()),
                      SpanOf(r.spot()),
                      SpanOf(r.strike()),
                      SpanOf(r.rate()),
                      SpanOf(r.dividend_yield()),
                      SpanOf(r.expiry_years()),
                      &r.dividends(),
                      given_name,
                      given};
    if (absl::Status status = book->Check(); !status.ok()) return status;
    return book;
  }

  uint32_t rows() const { return rows_; }
  // What a row of the message takes, its share of the dividends included.
  uint64_t bytes_per_row() const;

  // Each row's volatility is its value in the given column. The book borrows this.
  pricing::Book Rows(Range rows) const;

 private:
  absl::Status Check();
  absl::Status ReadSchedules();

  std::shared_ptr<const void> owner_;
  Columns columns_{};
  uint32_t rows_ = 0;
  std::vector<pricing::Dividend> dividends_;
  std::vector<uint32_t> schedule_ends_;  // in dividends_, from schedule 0, which is empty
};

v1::PriceStatus ToProto(pricing::RowStatus status);

}  // namespace warpcalc::server
