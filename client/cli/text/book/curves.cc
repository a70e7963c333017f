#include "client/cli/text/book/curves.h"

#include <cmath>

#include "client/cli/text/calendar.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/sheet/cells.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr double kLargestRate = 10;
constexpr double kMostYears = 200;

class CurveReader {
 public:
  CurveReader(Sheet& sheet, std::string field, bool in_percent, std::optional<Day> as_of)
      : sheet_(sheet), field_(std::move(field)), in_percent_(in_percent), as_of_(as_of) {}

  absl::StatusOr<Curves> Read() {
    WARPCALC_TRY(Start());
    absl::StatusOr<bool> more;
    while ((more = sheet_.Next()).value_or(false)) WARPCALC_TRY(AddPoint());
    WARPCALC_TRY(more.status());
    if (curves_.by_name.empty()) return Invalid("%s has a header but no points", sheet_.name());
    return std::move(curves_);
  }

 private:
  absl::Status Start() {
    const Field fields[] = {{"years", "t expiryyears tenoryears maturityyears"},
                            {"date", "maturity maturitydate expiry expirydate"},
                            {"rate", "r zero zerorate", "yield dividendyield borrow borrowrate"},
                            {"curve", "curvename"}};
    WARPCALC_TRY(sheet_.StartTable(fields));
    std::optional<size_t> years;
    std::optional<size_t> date;
    std::optional<size_t> rate;
    WARPCALC_TRY(sheet_.Find(fields[0], years));
    if (!years) WARPCALC_TRY(sheet_.Find(fields[1], date));
    WARPCALC_TRY(sheet_.Find(fields[2], rate));
    WARPCALC_TRY(sheet_.Find(fields[3], name_));
    if (!rate || (!years && !date))
      return sheet_.Error({}, "a curve needs the columns years and rate, or date and rate");
    if (date && !as_of_) return sheet_.Error(date, "a curve's dates need --as-of DATE");
    time_ = years ? *years : *date;
    rate_ = *rate;
    in_percent_ |= SaysPercent(sheet_.header()[rate_]);
    curves_ = {.file = sheet_.name(), .dated = date.has_value()};
    cells_.AddWitness(rate_);
    years ? cells_.AddWitness(time_) : cells_.AddDateWitness(time_);
    return absl::OkStatus();
  }

  absl::StatusOr<double> Finite(size_t column, Cells::Percent percent) {
    const absl::StatusOr<std::string_view> plain = cells_.Number(column, percent);
    WARPCALC_TRY(plain.status());
    const double number = ParseNumber<double>(*plain).value_or(NAN);
    if (std::isfinite(number)) return number;
    return sheet_.Error(column, Quote(sheet_.row()[column]) + " is not a finite number");
  }

  absl::StatusOr<double> Years() {
    if (!curves_.dated) return Finite(time_, Cells::Percent::kRefused);
    const absl::StatusOr<std::optional<Date>> read = cells_.ReadDate(time_);
    WARPCALC_TRY(read.status());
    const std::optional<Date>& date = *read;
    if (!date || !as_of_) return sheet_.Error(time_, Quote(sheet_.row()[time_]) + " is not a date");
    return static_cast<double>((date->day - *as_of_).count()) / kDaysAYear;
  }

  absl::StatusOr<double> Rate() {
    absl::StatusOr<double> rate =
        Finite(rate_, in_percent_ ? Cells::Percent::kImplied : Cells::Percent::kAllowed);
    const std::string& cell = sheet_.row()[rate_];
    if (std::fabs(rate.value_or(0)) < 1 || in_percent_ || cell.find('%') != std::string::npos)
      return rate;
    return sheet_.Error(rate_, absl::StrFormat("%s may be in percent; give --percent %s, or write "
                                               "%g%%",
                                               Quote(cell), field_, 100 * *rate));
  }

  absl::Status AddPoint() {
    const absl::StatusOr<double> years = Years();
    WARPCALC_TRY(years.status());
    const absl::StatusOr<double> rate = Rate();
    WARPCALC_TRY(rate.status());
    const std::string name = name_ ? Simplified(Trim(sheet_.row()[*name_])) : "";
    if (name_ && name.empty()) return sheet_.Error(name_, "the curve's name is missing");

    Points& points = curves_.by_name[name];
    const auto [last_years, last_rate] = points.empty() ? std::pair(0.0, 0.0) : points.back();
    const auto misplaced = [&](const char* why) {
      return sheet_.Error(time_, Quote(sheet_.row()[time_]) + why);
    };
    if (*years < 0) return misplaced(" is before the day of the valuation");
    if (*years > kMostYears) return misplaced(" is more than 200 years away; is it in days?");
    if (*years < last_years) return misplaced(" is before the point above it; sort the curve");
    if (*years == last_years && !points.empty())
      return misplaced(" is repeated; a curve has one rate for each time");
    if (points.size() == kMostPoints)
      return sheet_.Error({}, absl::StrFormat("a curve may have at most %d points", kMostPoints));
    const double growth = *rate * *years - last_rate * last_years;
    if (std::fabs(*rate) > kLargestRate || std::fabs(growth) > kLargestRate * (*years - last_years))
      return sheet_.Error(rate_,
                          "this rate, and the forward rate up to it, must be from -10 to 10");
    points.emplace_back(*years, *rate);
    cells_.Normalise();
    return absl::OkStatus();
  }

  Sheet& sheet_;
  const std::string field_;
  bool in_percent_;
  const std::optional<Day> as_of_;
  Cells cells_{sheet_};
  size_t time_ = 0;  // columns
  size_t rate_ = 0;
  std::optional<size_t> name_;
  Curves curves_;
};

}  // namespace

absl::StatusOr<Curves> ReadCurves(Sheet& sheet, const std::string& field, bool in_percent,
                                  std::optional<Day> as_of) {
  return CurveReader(sheet, field, in_percent, as_of).Read();
}

}  // namespace warpcalc::cli
