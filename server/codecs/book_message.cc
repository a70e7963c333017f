#include "server/codecs/book_message.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gpu/core/column.h"
#include "gpu/core/error.h"

namespace warpcalc::server {

absl::Status BookMessage::Check() {
  const Columns& c = columns_;
  WARPCALC_RETURN_IF_ERROR(ReadSchedules());
  const bool several_schedules = schedule_ends_.size() > 2;
  const absl::StatusOr<uint32_t> rows =
      CountRows({{"style", std::ssize(c.style)},
                 {"type", std::ssize(c.type)},
                 {"spot", std::ssize(c.spot)},
                 {"strike", std::ssize(c.strike)},
                 {"rate", std::ssize(c.rate)},
                 {"dividend_yield", std::ssize(c.dividend_yield), /*required=*/false},
                 {c.given_name, std::ssize(c.given)},
                 {"expiry_years", std::ssize(c.expiry_years)},
                 {"dividends.schedule", c.dividends->schedule_size(), several_schedules}});
  if (!rows.ok()) return rows.status();
  rows_ = *rows;
  for (int row = 0; row < c.dividends->schedule_size(); ++row) {
    if (c.dividends->schedule(row) < schedule_ends_.size()) continue;
    return InvalidField(absl::StrCat("dividends.schedule[", row, "]"),
                        absl::StrCat(c.dividends->schedule(row)),
                        absl::StrCat("0 to ", schedule_ends_.size() - 1));
  }
  WARPCALC_RETURN_IF_ERROR(CheckEnums("style", c.style, *v1::OptionStyle_descriptor()));
  return CheckEnums("type", c.type, *v1::OptionType_descriptor());
}

absl::Status BookMessage::ReadSchedules() {
  const v1::Dividends& given = *columns_.dividends;
  const uint32_t count = given.years_size();
  if (given.amount_size() != given.years_size()) {
    return InvalidField("dividends.amount", absl::StrCat(given.amount_size(), " values"),
                        absl::StrCat(count, " as in years"));
  }
  std::span<const uint32_t> sizes = SpanOf(given.sizes());
  if (sizes.empty() && count > 0) sizes = {&count, 1};
  uint64_t total = 0;
  for (size_t i = 0; i < sizes.size(); total += sizes[i++]) {
    if (sizes[i] <= pricing::kMaxDividends) continue;
    return InvalidField(absl::StrCat("dividends.sizes[", i, "]"), absl::StrCat(sizes[i]),
                        absl::StrCat("at most ", pricing::kMaxDividends));
  }
  if (total != count) {
    return InvalidField("dividends.sizes", absl::StrCat("a total of ", total),
                        absl::StrCat(count, " as in years"));
  }

  schedule_ends_ = {0};
  int next = 0;
  for (const uint32_t size : sizes) {
    const size_t start = dividends_.size();
    for (uint32_t i = 0; i < size; ++i, ++next)
      dividends_.push_back({given.years(next), given.amount(next)});
    dividends_.resize(start + pricing::Tidy(std::span(dividends_).subspan(start)));
    schedule_ends_.push_back(dividends_.size());
  }
  return absl::OkStatus();
}

uint64_t BookMessage::bytes_per_row() const {
  const uint64_t schedules = 3 * (columns_.dividends->years_size() * sizeof(pricing::Dividend) +
                                  schedule_ends_.size() * sizeof(uint32_t));
  return sizeof(pricing::Option) + DivideRoundingUp(schedules, std::max(rows_, 1U));
}

pricing::Book BookMessage::Rows(Range rows) const {
  return {
      static_cast<uint32_t>(rows.count), [this, first = rows.first](uint32_t row) {
        const Columns& c = columns_;
        const auto at = [i = first + row]<class T>(std::span<const T> values) {
          return Column<T>(values)[i];
        };
        const std::span<const uint32_t> schedules = SpanOf(c.dividends->schedule());
        const size_t schedule = schedules.empty() ? schedule_ends_.size() - 1 : at(schedules);
        const uint32_t start = schedule == 0 ? 0 : schedule_ends_[schedule - 1];
        return pricing::Option{
            .american = at(c.style) == v1::OPTION_STYLE_AMERICAN,
            .call = at(c.type) == v1::OPTION_TYPE_CALL,
            .spot = at(c.spot),
            .strike = at(c.strike),
            .rate = at(c.rate),
            .dividend_yield = c.dividend_yield.empty() ? 0 : at(c.dividend_yield),
            .volatility = at(c.given),
            .expiry_years = at(c.expiry_years),
            .dividends = std::span(dividends_).subspan(start, schedule_ends_[schedule] - start)};
      }};
}

v1::PriceStatus ToProto(pricing::RowStatus status) {
  // Both enums list the causes in the same order.
  static_assert(static_cast<int>(pricing::RowStatus::kNotIdentifiable) + 1 == v1::PriceStatus_MAX);
  return static_cast<v1::PriceStatus>(static_cast<int>(status) + 1);
}

}  // namespace warpcalc::server
