#include "client/cli/text/calendar.h"

#include <unicode/timezone.h>

#include <map>
#include <utility>

#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kMostZones = 1000;

// Other abbreviations, such as CST and IST, mean different things in different countries.
constexpr std::pair<std::string_view, const char*> kAbbreviations[] = {
    {"Z", "GMT"},     {"UTC", "GMT"},    {"GMT", "GMT"},   {"ET", "America/New_York"},
    {"EST", "GMT-5"}, {"EDT", "GMT-4"},  {"CDT", "GMT-5"}, {"CT", "America/Chicago"},
    {"CET", "GMT+1"}, {"CEST", "GMT+2"}, {"HKT", "GMT+8"}, {"JST", "GMT+9"}};

// As ICU knows it, or else empty.
std::string NameOfZone(std::string_view zone) {
  for (const auto& [abbreviation, name] : kAbbreviations) {
    if (zone == abbreviation) return name;
  }
  if (zone.find('/') != std::string_view::npos) return std::string(zone);
  constexpr std::string_view kGreenwich[] = {"UTC", "GMT"};
  TakePrefix(zone, kGreenwich);
  return zone.starts_with('+') || zone.starts_with('-') ? "GMT" + std::string(zone) : "";
}

}  // namespace

struct Calendar::Zones : std::map<std::string, std::unique_ptr<icu::TimeZone>> {};

Calendar::Calendar(std::optional<TimeOfDay> expiry_time, std::string zone)
    : expiry_time_(std::move(expiry_time)),
      zone_(std::move(zone)),
      zones_(std::make_unique<Zones>()) {}

Calendar::~Calendar() = default;

absl::StatusOr<double> Calendar::YearsToExpiry(const Date& as_of, Date expiry) {
  // Data tools write a date alone as midnight.
  if (expiry_time_ && (!expiry.time || expiry.time->seconds == 0)) expiry.time = expiry_time_;
  if (expiry.day == as_of.day && as_of.time && !expiry.time) {
    return Invalid(
        "the option expires on the day of the valuation; give the time of day, as in "
        "--expiry-time 16:00");
  }
  return YearsBetween(as_of, expiry);
}

absl::StatusOr<double> Calendar::YearsToExDate(const Date& as_of, Date ex_date) {
  if (as_of.time && !ex_date.time) ex_date.time = {0, as_of.time->zone};
  return YearsBetween(as_of, ex_date);
}

absl::StatusOr<double> Calendar::YearsBetween(const Date& from, const Date& to) {
  const auto days = static_cast<double>((to.day - from.day).count());
  if (days == 0 && to.time && !from.time) {
    return Invalid(
        "this falls on the day of the valuation, so that needs a time of day too, as in --as-of "
        "'2027-01-15 10:00'");
  }
  if (!from.time || !to.time) return days / kDaysAYear;

  double seconds = to.time->seconds - from.time->seconds;
  const std::string& from_zone = from.time->zone.empty() ? zone_ : from.time->zone;
  const std::string& to_zone = to.time->zone.empty() ? zone_ : to.time->zone;
  if (from_zone.empty() != to_zone.empty()) {
    return Invalid(
        "of this time and that of the valuation, only one has a zone; give the other's, as in "
        "--time-zone America/New_York or --time-zone UTC");
  }
  if (!from_zone.empty()) {
    const absl::StatusOr<double> start = SecondsAheadOfUtc(from.day, from.time->seconds, from_zone);
    WARPCALC_TRY(start.status());
    const absl::StatusOr<double> end = SecondsAheadOfUtc(to.day, to.time->seconds, to_zone);
    WARPCALC_TRY(end.status());
    seconds -= *end - *start;
  }
  return (days + seconds / kSecondsADay) / kDaysAYear;
}

absl::StatusOr<double> Calendar::SecondsAheadOfUtc(Day day, double seconds,
                                                   const std::string& zone) {
  if (zones_->size() > kMostZones) zones_->clear();
  std::unique_ptr<icu::TimeZone>& rules = (*zones_)[zone];
  if (rules == nullptr)
    rules.reset(icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(NameOfZone(zone))));
  if (*rules == icu::TimeZone::getUnknown()) {
    return Invalid(
        "the time zone %s is unknown or ambiguous; write one such as -05:00 or "
        "America/New_York",
        Quote(zone));
  }
  const double local = static_cast<double>(day.time_since_epoch().count()) * kSecondsADay + seconds;
  int32_t standard = 0;  // in milliseconds
  int32_t summer = 0;
  UErrorCode error = U_ZERO_ERROR;
  rules->getOffset(1000 * local, /*local=*/1, standard, summer, error);
  return (standard + summer) / 1000.0;
}

}  // namespace warpcalc::cli
