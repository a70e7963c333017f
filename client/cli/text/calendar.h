#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/cli/text/dates.h"
#include "client/cli/text/errors.h"

namespace warpcalc::cli {

inline constexpr double kDaysAYear = 365;

// Counts the years from a valuation to a later date, as Actual/365. Where both have a time of day
// it counts to the second, and otherwise in whole days. Its errors name the remedy, but no place.
class Calendar {
 public:
  // `expiry_time` is for expiries that have no time of day, and `zone` for times that have no zone.
  Calendar(std::optional<TimeOfDay> expiry_time, std::string zone);
  ~Calendar();

  absl::StatusOr<double> YearsToExpiry(const Date& as_of, Date expiry);
  // Without a time of day, a share goes ex as that day begins.
  absl::StatusOr<double> YearsToExDate(const Date& as_of, Date ex_date);

 private:
  struct Zones;

  absl::StatusOr<double> YearsBetween(const Date& from, const Date& to);
  absl::StatusOr<double> SecondsAheadOfUtc(Day day, double seconds, const std::string& zone);

  std::optional<TimeOfDay> expiry_time_;
  std::string zone_;
  std::unique_ptr<Zones> zones_;  // those met so far
};

}  // namespace warpcalc::cli
