#pragma once

#include <optional>
#include <string>

#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

// Refuses a column whose name and first rows show that it has a vendor's unit, such as strikes in
// thousandths, and names the flag that converts it. The sheet is at its first row. The spot is in
// `spot_column`, or else is `spot`.
absl::Status CheckUnit(Sheet& sheet, const std::string& field, size_t column,
                       std::optional<size_t> spot_column, double spot);

}  // namespace warpcalc::cli
