#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/cli/text/dates.h"

namespace warpcalc::cli {

struct Contract {
  bool call = false;
  Day expiry;
  double strike = 0;
  std::string root;  // which names the underlying
};

// Reads an OCC symbol, padded or not, such as ACME270219C00100000, or a dashed one such as
// XYZ-19FEB27-100-C or XYZ-USD-270219-100-C.
std::optional<Contract> ParseSymbol(std::string_view symbol);

}  // namespace warpcalc::cli
