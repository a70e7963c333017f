// Dates as people write them: 2027-03-19, 20270319, 19.03.2027, 3/19/27, 19MAR27, Mar 19, 2027,
// each with or without a time of day, and Unix times in seconds or thousandths of them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpcalc::cli {

using Day = std::chrono::sys_days;

inline constexpr double kSecondsADay = 86400;

struct TimeOfDay {
  double seconds = 0;
  std::string zone;  // as it was written; empty for none

  bool operator==(const TimeOfDay&) const = default;
};

struct Date {
  Day day;
  std::optional<TimeOfDay> time;

  bool operator==(const Date&) const = default;
};

// How to read a date that has neither a month's name nor a year of four digits at its front.
// kSerial is a spreadsheet's count of days, in which noon on 2027-01-01 is 46388.5.
enum class DateOrder : uint8_t { kDayFirst, kMonthFirst, kYearFirst, kSerial };

// 16:00, 4:00 PM or 16:00:00.5. Whatever follows is its zone.
std::optional<TimeOfDay> ParseTimeOfDay(std::string_view text);

// A year of two digits is in this century. A weekday is passed over.
std::optional<Date> ParseDate(std::string_view text, DateOrder order);

inline constexpr Day kEarliestLikelyDay(std::chrono::year(2020) / 1 / 1);

// Whether a date such as 27/03/29 could also be another, with the year first and not before
// `earliest`.
bool MayHaveYearFirst(std::string_view text, Day read, Day earliest);

// With no `order`, only a date that is the same in every likely one.
std::optional<Date> ParseLoneDate(std::string_view text, std::optional<DateOrder> order);

}  // namespace warpcalc::cli
