// Dates as people write them: 2027-03-19, 20270319, 19.03.2027, 3/19/27, 19MAR27, Mar 19, 2027.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace warpcalc::cli {

using Day = std::chrono::sys_days;

// How to read a date that has neither a month's name nor a year of four digits at its front.
// kSerial is a spreadsheet's count of days, in which 2027-01-01 is 46388.
enum class DateOrder : uint8_t { kDayFirst, kMonthFirst, kYearFirst, kSerial };

// A year of two digits is in this century. A weekday and a time of day are passed over.
std::optional<Day> ParseDate(std::string_view text, DateOrder order);

// Whether a date such as 27/03/29 could also be another, with the year first and not before
// `earliest`.
bool MayHaveYearFirst(std::string_view text, Day read, Day earliest);

// With no `order`, only a date that is the same in every likely one.
std::optional<Day> ParseLoneDate(std::string_view text, std::optional<DateOrder> order);

}  // namespace warpcalc::cli
