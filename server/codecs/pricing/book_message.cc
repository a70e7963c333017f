#include "server/codecs/pricing/book_message.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gpu/core/error.h"

namespace warpcalc::server {
namespace {

static_assert(pricing::kEuropean == v1::OPTION_STYLE_EUROPEAN &&
              pricing::kAmerican == v1::OPTION_STYLE_AMERICAN);
static_assert(pricing::kCall == v1::OPTION_TYPE_CALL && pricing::kPut == v1::OPTION_TYPE_PUT);

template <class T>
absl::Status Keep(absl::StatusOr<pricing::OwnedTable<T>> read, std::span<const uint32_t> choice,
                  pricing::OwnedTable<T>& owned, pricing::Table<T>& table) {
  if (!read.ok()) return read.status();
  owned = *std::move(read);
  table = owned.With(choice);
  return absl::OkStatus();
}

absl::Status CheckNotBoth(const char* name, const Column<double>& flat, uint32_t curves) {
  if (flat.values.empty() || curves == 0) return absl::OkStatus();
  return InvalidField(name, absl::StrCat(flat.values.size(), " values"),
                      absl::StrCat("none beside ", name, "_curves"));
}

}  // namespace

absl::Status BookMessage::ReadTables(const v1::Dividends& dividends, const v1::Curves& rates,
                                     const v1::Curves& yields) {
  WARPCALC_RETURN_IF_ERROR(
      Keep(ReadSchedules(dividends), SpanOf(dividends.schedule()), dividends_, book_.dividends));
  WARPCALC_RETURN_IF_ERROR(Keep(ReadCurves("rate_curves", rates), SpanOf(rates.curve()),
                                rate_curves_, book_.rate_curves));
  return Keep(ReadCurves("dividend_yield_curves", yields), SpanOf(yields.curve()), yield_curves_,
              book_.yield_curves);
}

absl::Status BookMessage::ReadModel(v1::Model model) {
  WARPCALC_RETURN_IF_ERROR(
      CheckEnum("model", model, *v1::Model_descriptor(), Unspecified::kAllowed));
  if (model != v1::MODEL_UNSPECIFIED) book_.model = static_cast<pricing::Model>(model - 1);
  if (!pricing::IsOnFuture(book_.model) || yield_curves_.lists() == 0) return absl::OkStatus();
  return InvalidField(
      "dividend_yield_curves", absl::StrCat(yield_curves_.lists(), " curves"),
      absl::StrCat("none under ", v1::Model_Name(model), ": a future has no yield"));
}

absl::Status BookMessage::CheckUnusedColumns() const {
  const auto unused = [](const char* name, const Column<double>& column, const char* expected) {
    if (column.values.empty()) return absl::OkStatus();
    return InvalidField(name, absl::StrCat(column.values.size(), " values"), expected);
  };
  const pricing::BookView& b = book_;
  if (b.model == pricing::Model::kHeston)
    return unused("volatility", b.volatility, "none under MODEL_HESTON, which takes `variance`");
  for (const auto& [name, column] : {std::pair{"variance", b.variance},
                                     {"mean_reversion", b.mean_reversion},
                                     {"long_variance", b.long_variance},
                                     {"vol_of_variance", b.vol_of_variance},
                                     {"variance_correlation", b.variance_correlation}}) {
    WARPCALC_RETURN_IF_ERROR(unused(name, column, "none unless the model is MODEL_HESTON"));
  }
  return absl::OkStatus();
}

absl::Status BookMessage::Check(std::initializer_list<ColumnSize> columns) {
  const pricing::BookView& b = book_;
  WARPCALC_RETURN_IF_ERROR(CheckUnusedColumns());
  WARPCALC_RETURN_IF_ERROR(CheckNotBoth("rate", b.rate, rate_curves_.lists()));
  WARPCALC_RETURN_IF_ERROR(CheckNotBoth("dividend_yield", b.dividend_yield, yield_curves_.lists()));
  const absl::StatusOr<uint32_t> rows = CountRows(columns);
  if (!rows.ok()) return rows.status();
  book_.rows = *rows;
  static constexpr uint32_t kFirst = 1;
  pricing::BookView::Visit(
      book_, [](auto& /*column*/) {},
      [](auto& table) {
        if (table.choice.values.empty() && table.ends.size() == 2)
          table.choice.values = {&kFirst, 1};
      });
  WARPCALC_RETURN_IF_ERROR(CheckEnums("style", b.style.values, *v1::OptionStyle_descriptor()));
  return CheckEnums("type", b.type.values, *v1::OptionType_descriptor());
}

uint64_t BookMessage::bytes_per_row() const {
  // The tables are in the request, here, and perhaps in a search's probes.
  const uint64_t tables =
      3 * (book_.dividends.bytes() + book_.rate_curves.bytes() + book_.yield_curves.bytes());
  const int unused = book_.model == pricing::Model::kHeston ? 1 : pricing::BookView::kHestonColumns;
  return (pricing::BookView::kColumns - unused) * sizeof(double) +
         DivideRoundingUp(tables, std::max(book_.rows, 1U));
}

}  // namespace warpcalc::server
