#include "client/cli/text/dates.h"

#include <algorithm>
#include <array>
#include <string>

#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::string_view kFillers =
    "st nd rd th mon tue wed thu fri sat sun "
    "monday tuesday wednesday thursday friday saturday sunday";
constexpr std::string_view kSeparators[] = {"-", "/", ".", " ", ",", "'", "\u00A0", "’"};

// From 1, or 0 if it names none.
unsigned MonthOf(std::string_view word) {
  if (word.size() < 3 || !IsLetter(word[0])) return 0;
  const std::string key = Key(word);
  for (unsigned month = 0; month < kMonths.size(); ++month) {
    if (kMonths[month].starts_with(key)) return month + 1;
  }
  return 0;
}

std::optional<Day> DayOf(std::string_view year, std::string_view month, std::string_view day) {
  const auto number = [](std::string_view part) { return ParseNumber<uint16_t>(part).value_or(0); };
  if ((year.size() != 2 && year.size() != 4) || !IsDigit(year[0]) || day.size() > 2)
    return std::nullopt;
  const std::chrono::year_month_day date(
      std::chrono::year(number(year) + (year.size() == 2 ? 2000 : 0)),
      std::chrono::month(month.size() <= 2 ? number(month) : MonthOf(month)),
      std::chrono::day(number(day)));
  if (!date.ok() || date.year() < std::chrono::year(1900)) return std::nullopt;
  return Day(date);
}

std::string_view WithoutTime(std::string_view text) {
  size_t end = text.find(':');
  if (end == std::string_view::npos) return text;
  while (end > 0 && IsDigit(text[end - 1])) --end;
  return text.substr(0, end > 0 && text[end - 1] == 'T' ? end - 1 : end);
}

}  // namespace

std::optional<Day> ParseDate(std::string_view text, DateOrder order) {
  text = Trim(WithoutTime(text));
  if (const std::optional<uint32_t> number = ParseNumber<uint32_t>(text)) {
    if (text.size() == 8) return DayOf(text.substr(0, 4), text.substr(4, 2), text.substr(6));
    if (text.size() != 5 || order != DateOrder::kSerial) return std::nullopt;
    return Day(std::chrono::year(1899) / 12 / 30) + std::chrono::days(*number);
  }

  std::array<std::string_view, 3> parts;
  size_t count = 0;
  while (!text.empty()) {
    const auto end = std::ranges::find_if_not(text, IsDigit(text[0]) ? IsDigit : IsLetter);
    const std::string_view part = text.substr(0, end - text.begin());
    text.remove_prefix(part.size());
    if (part.empty()) {
      if (TakePrefix(text, kSeparators).empty()) return std::nullopt;
    } else if (IsDigit(part[0]) || !IsAmong(Key(part), kFillers)) {
      if (count == parts.size()) return std::nullopt;
      parts[count++] = part;
    }
  }
  if (count < parts.size()) return std::nullopt;

  const auto [a, b, c] = parts;
  if (MonthOf(a) != 0) return DayOf(c, a, b);
  if (a.size() == 4 || (order == DateOrder::kYearFirst && c.size() < 4)) return DayOf(a, b, c);
  if (MonthOf(b) != 0 || order == DateOrder::kDayFirst) return DayOf(c, b, a);
  return order == DateOrder::kMonthFirst ? DayOf(c, a, b) : std::nullopt;
}

bool MayHaveYearFirst(std::string_view text, Day read, Day earliest) {
  if (std::ranges::any_of(WithoutTime(text), IsLetter)) return false;
  const std::optional<Day> other = ParseDate(text, DateOrder::kYearFirst);
  return other && other != read && other >= earliest;
}

std::optional<Day> ParseLoneDate(std::string_view text, std::optional<DateOrder> order) {
  if (order) return ParseDate(text, *order);
  const std::optional<Day> day_first = ParseDate(text, DateOrder::kDayFirst);
  const std::optional<Day> month_first = ParseDate(text, DateOrder::kMonthFirst);
  if (day_first && month_first && day_first != month_first) return std::nullopt;
  const std::optional<Day> day = day_first ? day_first : month_first;
  constexpr Day kEarliest(std::chrono::year(2020) / 1 / 1);
  return day && MayHaveYearFirst(text, *day, kEarliest) ? std::nullopt : day;
}

}  // namespace warpcalc::cli
