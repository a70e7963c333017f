// A file of zero rates, as --rate-curve and --dividend-yield-curve read it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

// A curve's years and zero rates, or a schedule's years and dividends.
using Points = std::vector<std::pair<double, double>>;

// The most that the server takes in one curve or schedule.
inline constexpr size_t kMostPoints = 256;

struct Curves {
  std::string file;
  std::map<std::string, Points, std::less<>> by_name;  // one, named "", without a curve column
  bool dated = false;                                  // its years count from --as-of

  bool named() const { return !by_name.contains(""); }
};

// Reads `years,rate`, with `date` for `years` and with `curve` to name several. `field` is what the
// rates stand for, and `in_percent` whether the user said that 5 means 5%.
absl::StatusOr<Curves> ReadCurves(Sheet& sheet, const std::string& field, bool in_percent,
                                  std::optional<Day> as_of);

}  // namespace warpcalc::cli
