// The options of a price or implied-volatility request, checked and ready to read by row.
#pragma once

#include <memory>

#include "gpu/core/error.h"
#include "server/codecs/common/columns.h"
#include "server/codecs/pricing/book_tables.h"

namespace warpcalc::server {

// The enums list the models in the same order, from 0 and from 1.
constexpr v1::Model ModelOnWire(pricing::Model model) {
  return static_cast<v1::Model>(static_cast<int>(model) + 1);
}
static_assert(ModelOnWire(pricing::Model::kHeston) == v1::Model_MAX);

class BookMessage {
 public:
  // `given` is the column in which the two requests differ. It stands in the book's `volatility`.
  template <class Request>
  static absl::StatusOr<std::shared_ptr<const BookMessage>> Read(
      std::shared_ptr<const Request> request, std::string_view given_name,
      const google::protobuf::RepeatedField<double>& given) {
    const Request& r = *request;
    const auto message = std::make_shared<BookMessage>();
    message->owner_ = std::move(request);
    WARPCALC_RETURN_IF_ERROR(
        message->ReadTables(r.dividends(), r.rate_curves(), r.dividend_yield_curves()));
    WARPCALC_RETURN_IF_ERROR(message->ReadModel(r.model()));
    pricing::BookView& book = message->book_;
    const bool heston = book.model == pricing::Model::kHeston;
    const v1::PriceRequest& h = *WithHestonColumns(&r);
    WARPCALC_RETURN_IF_ERROR(message->Check(
        {Bind("style", book.style, r.style()), Bind("type", book.type, r.type()),
         Bind("spot", book.spot, r.spot()), Bind("strike", book.strike, r.strike()),
         Bind("rate", book.rate, r.rate(), /*required=*/message->rate_curves_.lists() == 0),
         Bind("dividend_yield", book.dividend_yield, r.dividend_yield(), /*required=*/false),
         Bind(given_name, book.volatility, given, /*required=*/!heston),
         Bind("expiry_years", book.expiry_years, r.expiry_years()),
         Bind("variance", book.variance, h.variance(), heston),
         Bind("mean_reversion", book.mean_reversion, h.mean_reversion(), heston),
         Bind("long_variance", book.long_variance, h.long_variance(), heston),
         Bind("vol_of_variance", book.vol_of_variance, h.vol_of_variance(), heston),
         Bind("variance_correlation", book.variance_correlation, h.variance_correlation(), heston),
         ChoiceOf("dividends.schedule", book.dividends),
         ChoiceOf("rate_curves.curve", book.rate_curves),
         ChoiceOf("dividend_yield_curves.curve", book.yield_curves)}));
    return message;
  }

  // It borrows this message.
  const pricing::BookView& book() const { return book_; }
  bool has_curves() const { return rate_curves_.lists() + yield_curves_.lists() > 0; }
  // What a row of the message takes, its share of the tables included.
  uint64_t bytes_per_row() const;

 private:
  // A request for implied volatilities has none of them.
  static const v1::PriceRequest* WithHestonColumns(const v1::PriceRequest* r) { return r; }
  static const v1::PriceRequest* WithHestonColumns(const v1::ImpliedVolRequest* /*r*/) {
    return &v1::PriceRequest::default_instance();
  }

  template <class T>
  static ColumnSize Bind(std::string_view name, Column<T>& column,
                         const google::protobuf::RepeatedField<T>& field, bool required = true) {
    column = {SpanOf(field)};
    return {name, field.size(), required};
  }

  // Where a table has only one list, the rows' choice may be left out.
  template <class T>
  static ColumnSize ChoiceOf(std::string_view name, const pricing::Table<T>& table) {
    return {name, std::ssize(table.choice.values), /*required=*/table.ends.size() > 2};
  }

  absl::Status ReadTables(const v1::Dividends& dividends, const v1::Curves& rates,
                          const v1::Curves& yields);
  absl::Status ReadModel(v1::Model model);
  absl::Status CheckUnusedColumns() const;
  absl::Status Check(std::initializer_list<ColumnSize> columns);

  std::shared_ptr<const void> owner_;
  pricing::OwnedTable<pricing::Dividend> dividends_;
  pricing::OwnedTable<pricing::CurvePoint> rate_curves_;
  pricing::OwnedTable<pricing::CurvePoint> yield_curves_;
  pricing::BookView book_;
};

}  // namespace warpcalc::server
