// The names and values in a book of options. tests/cases/names.json holds them in step with those
// of the Python package.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "client/cli/text/sheet/columns.h"

namespace warpcalc::cli {

// Those of `price`, or if it is `quoted` those of `implied-vol`.
std::vector<Field> BookFields(bool quoted);
// `name` is that of a field of either command.
const Field& BookField(std::string_view name);

// Columns that may hold the day of each quote, or some other day.
const Field& BareDateField();

// Whether a column's name suggests a dividend, a yield or a cost of borrowing.
bool SuggestsCarry(std::string_view name);

std::optional<bool> IsAmerican(std::string_view text);
std::optional<bool> IsCall(std::string_view text);

}  // namespace warpcalc::cli
