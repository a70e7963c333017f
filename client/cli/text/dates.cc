#include "client/cli/text/dates.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "absl/strings/str_split.h"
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
  const auto number = [](std::string_view word) { return ParseNumber<uint16_t>(word).value_or(0); };
  if ((year.size() != 2 && year.size() != 4) || !IsDigit(year[0]) || day.size() > 2)
    return std::nullopt;
  const std::chrono::year_month_day date(
      std::chrono::year(number(year) + (year.size() == 2 ? 2000 : 0)),
      std::chrono::month(month.size() <= 2 ? number(month) : MonthOf(month)),
      std::chrono::day(number(day)));
  if (!date.ok() || date.year() < std::chrono::year(1900)) return std::nullopt;
  return Day(date);
}

// Where the time of day starts, or else the text's size.
size_t StartOfTime(std::string_view text) {
  size_t start = text.find(':');
  if (start == std::string_view::npos) return text.size();
  while (start > 0 && IsDigit(text[start - 1])) --start;
  return start;
}

Date DateAfter(Day epoch, double seconds, const char* zone) {
  const double days = std::floor(seconds / kSecondsADay);
  return {epoch + std::chrono::days(static_cast<int64_t>(days)),
          TimeOfDay{seconds - days * kSecondsADay, zone}};
}

// A spreadsheet's serial, or a Unix time from 2001 on: in seconds, or with 3, 6 or 9 more digits.
std::optional<Date> ParseCountedDate(std::string_view text, DateOrder order) {
  const size_t digits = std::ranges::find_if_not(text, IsDigit) - text.begin();
  const bool serial = digits == 5 && order == DateOrder::kSerial;
  if (!serial && (digits < 10 || digits > 19 || digits % 3 != 1)) return std::nullopt;
  std::string plain(text);
  std::ranges::replace(plain, ',', '.');
  const std::optional<double> count = ParseNumber<double>(plain);
  if (!count || std::ranges::any_of(text, IsLetter)) return std::nullopt;
  if (!serial) return DateAfter(Day(), *count / std::pow(10.0, digits - 10), "UTC");
  Date date = DateAfter(std::chrono::year(1899) / 12 / 30, std::round(*count * kSecondsADay), "");
  if (*count == std::floor(*count)) date.time.reset();
  return date;
}

std::optional<Day> ParseDay(std::string_view text, DateOrder order) {
  if (text.size() == 8 && std::ranges::all_of(text, IsDigit))
    return DayOf(text.substr(0, 4), text.substr(4, 2), text.substr(6));

  std::array<std::string_view, 3> words;
  size_t count = 0;
  while (!text.empty()) {
    const auto end = std::ranges::find_if_not(text, IsDigit(text[0]) ? IsDigit : IsLetter);
    const std::string_view word = text.substr(0, end - text.begin());
    text.remove_prefix(word.size());
    if (word.empty()) {
      if (TakePrefix(text, kSeparators).empty()) return std::nullopt;
    } else if (IsDigit(word[0]) || !IsAmong(Key(word), kFillers)) {
      if (count == words.size()) return std::nullopt;
      words[count++] = word;
    }
  }
  if (count < words.size()) return std::nullopt;

  const auto [a, b, c] = words;
  if (MonthOf(a) != 0) return DayOf(c, a, b);
  if (a.size() == 4 || (order == DateOrder::kYearFirst && c.size() < 4)) return DayOf(a, b, c);
  if (MonthOf(b) != 0 || order == DateOrder::kDayFirst) return DayOf(c, b, a);
  return order == DateOrder::kMonthFirst ? DayOf(c, a, b) : std::nullopt;
}

}  // namespace

std::optional<TimeOfDay> ParseTimeOfDay(std::string_view text) {
  const std::string simple = Simplified(Trim(text));
  const size_t end = std::min(simple.find_first_not_of("0123456789:."), simple.size());
  const std::vector<std::string> numbers = absl::StrSplit(simple.substr(0, end), ':');
  if (numbers.size() < 2 || numbers.size() > 3) return std::nullopt;
  int hours = ParseNumber<uint8_t>(numbers[0]).value_or(UINT8_MAX);
  const int minutes = ParseNumber<uint8_t>(numbers[1]).value_or(UINT8_MAX);
  const double seconds =
      numbers.size() < 3 ? 0 : ParseNumber<double>(numbers[2]).value_or(UINT8_MAX);

  std::string_view zone = Trim(std::string_view(simple).substr(end));
  const std::string_view word = zone.substr(0, zone.find(' '));
  if (const std::string half = Key(word); IsAmong(half, "am pm")) {
    if (hours > 12) return std::nullopt;
    hours = hours % 12 + (half == "pm" ? 12 : 0);
    zone = Trim(zone.substr(word.size()));
  }
  TimeOfDay time{(hours * 60 + minutes) * 60 + seconds, std::string(zone)};
  if (minutes >= 60 || seconds >= 61 || time.seconds > kSecondsADay) return std::nullopt;
  return time;
}

std::optional<Date> ParseDate(std::string_view text, DateOrder order) {
  text = Trim(text);
  if (std::optional<Date> counted = ParseCountedDate(text, order)) return counted;
  const size_t start = StartOfTime(text);
  std::optional<TimeOfDay> time;
  if (start < text.size()) {
    time = ParseTimeOfDay(text.substr(start));
    if (!time) return std::nullopt;
    text = text.substr(0, start > 0 && text[start - 1] == 'T' ? start - 1 : start);
  }
  const std::optional<Day> day = ParseDay(Trim(text), order);
  return day ? std::optional(Date{*day, std::move(time)}) : std::nullopt;
}

bool MayHaveYearFirst(std::string_view text, Day read, Day earliest) {
  if (std::ranges::any_of(text.substr(0, StartOfTime(text)), IsLetter)) return false;
  const std::optional<Date> other = ParseDate(text, DateOrder::kYearFirst);
  return other && other->day != read && other->day >= earliest;
}

std::optional<Date> ParseLoneDate(std::string_view text, std::optional<DateOrder> order) {
  if (order) return ParseDate(text, *order);
  const std::optional<Date> day_first = ParseDate(text, DateOrder::kDayFirst);
  const std::optional<Date> month_first = ParseDate(text, DateOrder::kMonthFirst);
  if (day_first && month_first && day_first != month_first) return std::nullopt;
  const std::optional<Date>& date = day_first ? day_first : month_first;
  return date && MayHaveYearFirst(text, date->day, kEarliestLikelyDay) ? std::nullopt : date;
}

}  // namespace warpcalc::cli
