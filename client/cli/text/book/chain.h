// Option chains that have a call and a put side by side on each line.
#pragma once

#include <optional>

#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

// If the sheet's header is that of such a chain, makes it give a row for each contract, with a
// column for its type, and returns true. A column is a side's own if its name says so, as in
// "Call Bid", or if it has a namesake across the strike. Which side has the calls is then shown by
// the named columns or by a banner above the header, or else must be given.
absl::StatusOr<bool> UnfoldChain(Sheet& sheet, std::optional<bool> calls_on_left);

}  // namespace warpcalc::cli
