// How the command line's code reports trouble.
#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"

// Returns from the function if a Status is an error.
#define WARPCALC_TRY(expression)                                      \
  do {                                                                \
    if (absl::Status tried = (expression); !tried.ok()) return tried; \
  } while (false)

namespace warpcalc::cli {

// Tells the user of a choice that was made for them.
using Notify = std::function<void(const std::string&)>;

// Bad usage or input, which ends the program with status 2.
template <class... Arguments>
absl::Status Invalid(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
  return absl::InvalidArgumentError(absl::StrFormat(format, arguments...));
}

}  // namespace warpcalc::cli
