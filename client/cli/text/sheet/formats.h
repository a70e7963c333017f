// Kinds of file that people give to the command line, or ask it for, and that it does not handle.
#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace warpcalc::cli {

// Says what a file is if its first bytes show that it is no delimited text.
absl::Status RefuseOtherFormat(std::string_view start);

// Whether an extension in lower case, such as ".xlsx", promises something other than CSV or JSON.
bool NamesOtherFormat(std::string_view extension);

}  // namespace warpcalc::cli
