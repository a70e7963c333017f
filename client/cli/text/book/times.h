#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "client/cli/text/book/row.h"
#include "client/cli/text/book/settings.h"
#include "client/cli/text/book/symbols.h"
#include "client/cli/text/calendar.h"
#include "client/cli/text/sheet/cells.h"

namespace warpcalc::cli {

// Reads each row's expiry, dividends and dates, as years from the day of its valuation. That day is
// the row's own quote date, or else --as-of, and is looked at only if the row has a date to count
// to.
class BookTimes {
 public:
  BookTimes(Sheet& sheet, Cells& cells, const BookSettings& settings);

  // The sheet's header has been read. `symbol` is the column of contracts' symbols, if any.
  absl::Status Start(std::optional<size_t> symbol);
  // Whether a column, a flag or the symbols give the expiry.
  absl::Status CheckHasExpiry() const;
  bool needs_symbol() const { return symbol_column_.has_value(); }
  // `contract` is what the row's symbol names, if anything.
  absl::Status Read(const std::optional<Contract>& contract, BookRow& row);

 private:
  using When = std::variant<double, Date>;  // years, or a date
  using Schedule = std::vector<std::pair<When, double>>;
  struct Dates {
    std::optional<uint32_t> count;  // as in BookRow
    std::vector<When> list;
  };
  using Count = absl::StatusOr<double> (Calendar::*)(const Date&, Date);

  absl::Status StartExpiry();
  bool ValuationHasTime();
  absl::Status TakeFlags();
  absl::Status ReadExpiry(size_t column, BookRow& row);
  absl::Status TakeDays(size_t column, double days);
  absl::Status CheckYears(size_t column, double years);
  absl::Status ReadDividends(BookRow& row);
  absl::Status ReadDates(BookRow& row);

  // `column` is where `when` came from, for messages.
  absl::StatusOr<double> YearsTo(const When& when, Count count, std::optional<size_t> column,
                                 BookRow& row);
  absl::Status FindAsOf(std::optional<size_t> column);
  absl::Status ReadQuoteDate(size_t column, bool first);
  absl::Status CheckBareDates();
  absl::StatusOr<std::optional<Date>> ReadDate(size_t column, Day earliest);

  std::optional<Date> ParseInAnyOrder(std::string_view text) const;
  std::optional<When> ParseWhen(std::string_view text) const;
  std::optional<double> ParseAmount(std::string_view text) const;
  std::optional<Schedule> ParseSchedule(std::string_view text) const;
  std::optional<Dates> ParseDates(std::string_view text) const;

  Sheet& sheet_;
  Cells& cells_;
  const BookSettings& settings_;
  Calendar calendar_;

  std::optional<size_t> expiry_column_;
  std::optional<size_t> symbol_column_;  // if that gives the expiry
  std::optional<size_t> dividends_column_;
  std::optional<size_t> dates_column_;
  std::optional<size_t> quote_date_column_;
  std::vector<std::pair<size_t, std::string>> bare_dates_;  // columns, and their first dates
  std::string_view expiry_field_;

  std::optional<When> expiry_;
  std::string expiry_text_;  // if it is a date, which the next rows of a chain will repeat
  std::string schedule_text_;
  std::optional<Schedule> schedule_ = Schedule();
  std::string dates_text_;
  std::optional<Dates> dates_ = Dates{};
  std::optional<Date> as_of_;  // empty if the row's quote date is no date
  uint64_t as_of_line_ = 0;    // for which it was found
};

}  // namespace warpcalc::cli
