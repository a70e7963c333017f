// A batch of options as columns, in the host's memory or the device's. It borrows them.
#pragma once

#include "gpu/core/column.h"
#include "gpu/pricing/model/model.h"

namespace warpcalc::pricing {

// Lists that rows share, such as dividend schedules, and the one that each row has.
template <class T>
struct Table {
  std::span<const T> items;        // of all lists, end to end
  std::span<const uint32_t> ends;  // of each list among the items, after a 0 for the empty list
  Column<uint32_t> choice;

  uint64_t bytes() const { return items.size_bytes() + ends.size_bytes(); }

  WARPCALC_HD std::span<const T> operator[](uint64_t row) const {
    const uint32_t list = choice[row];
    return list == 0 ? items.first(0) : items.subspan(ends[list - 1], ends[list] - ends[list - 1]);
  }
};

// The values of the columns `style` and `type`.
inline constexpr int32_t kEuropean = 1;
inline constexpr int32_t kAmerican = 2;
inline constexpr int32_t kCall = 1;
inline constexpr int32_t kPut = 2;

struct BookView {
  uint32_t rows = 0;
  Column<int32_t> style;
  Column<int32_t> type;
  Column<double> spot;
  Column<double> strike;
  Column<double> rate;
  Column<double> dividend_yield;
  Column<double> volatility;  // or the quoted price, where the volatility is to be found
  Column<double> expiry_years;
  Table<Dividend> dividends;
  Table<CurvePoint> rate_curves;
  Table<CurvePoint> yield_curves;
  Model model = Model::kBlackScholes;
  // These are empty unless the model is Heston's, under which `volatility` is empty instead.
  Column<double> variance;
  Column<double> mean_reversion;
  Column<double> long_variance;
  Column<double> vol_of_variance;
  Column<double> variance_correlation;

  static constexpr int kHestonColumns = 5;
  static constexpr int kColumns = 8 + kHestonColumns;
  static constexpr int kTables = 3;

  // Calls column(Column&) and table(Table&) for each of those in turn.
  template <class Self, class ColumnVisitor, class TableVisitor>
  WARPCALC_HD static void Visit(Self& book, ColumnVisitor column, TableVisitor table) {
    column(book.style);
    column(book.type);
    column(book.spot);
    column(book.strike);
    column(book.rate);
    column(book.dividend_yield);
    column(book.volatility);
    column(book.expiry_years);
    column(book.variance);
    column(book.mean_reversion);
    column(book.long_variance);
    column(book.vol_of_variance);
    column(book.variance_correlation);
    table(book.dividends);
    table(book.rate_curves);
    table(book.yield_curves);
  }

  // An option on a future has its rate for its yield.
  WARPCALC_HD Option operator[](uint64_t row) const {
    Option o{style[row] == kAmerican,
             type[row] == kCall,
             spot[row],
             strike[row],
             rate[row],
             dividend_yield[row],
             volatility[row],
             expiry_years[row],
             dividends[row],
             rate_curves[row],
             yield_curves[row]};
    if (IsOnFuture(model)) {
      o.dividend_yield = o.rate;
      o.yield_curve = o.rate_curve;
    }
    return o;
  }

  WARPCALC_HD Heston HestonAt(uint64_t row) const {
    return {variance[row], mean_reversion[row], long_variance[row], vol_of_variance[row],
            variance_correlation[row]};
  }

  // The first thing in a row that the model has no place for.
  WARPCALC_HD RowStatus CheckAgainstModel(uint64_t row) const {
    if (model == Model::kBlackScholes) return RowStatus::kOk;
    if (!IsLognormal(model) && style[row] == kAmerican) return RowStatus::kAmericanNotInModel;
    if (const Schedule paid = dividends[row]; !paid.empty() && paid[0].years <= expiry_years[row])
      return RowStatus::kDividendsNotInModel;
    if (IsOnFuture(model) && dividend_yield[row] != 0 && dividend_yield[row] != rate[row])
      return RowStatus::kYieldNotInModel;
    return RowStatus::kOk;
  }

  BookView Rows(uint64_t first, uint64_t count) const {
    BookView view = *this;
    view.rows = static_cast<uint32_t>(count);
    const auto cut = [&](auto& column) { column = column.Rows(first, count); };
    Visit(view, cut, [&](auto& table) { cut(table.choice); });
    return view;
  }
};

}  // namespace warpcalc::pricing
