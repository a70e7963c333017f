// How the columns and values of a book of options are recognised.
#pragma once

#include <optional>
#include <string_view>

#include "client/cli/text/book/fields.h"
#include "client/cli/text/sheet/columns.h"

namespace warpcalc::cli {

// One of kBookFields, as a sheet looks for it.
Field FieldNamed(std::string_view name);

// Columns that may hold the day of each quote, or some other day.
const Field& BareDateField();

// Whether a column's name suggests a dividend, a yield or a cost of borrowing.
bool SuggestsCarry(std::string_view name);

std::optional<bool> IsAmerican(std::string_view text);
std::optional<bool> IsCall(std::string_view text);
bool IsBermudan(std::string_view text);
// Whether a type is that of a plain holding of the underlying.
bool IsHolding(std::string_view text);

}  // namespace warpcalc::cli
