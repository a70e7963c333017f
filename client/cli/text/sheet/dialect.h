#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/text/dates.h"

namespace warpcalc::cli {

enum class Totals : uint8_t { kRefuse, kSkip, kKeep };

// What the user has said about a file. The readers work out the rest, or ask for it.
struct Dialect {
  std::string encoding;
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::optional<DateOrder> date_order;
  std::map<std::string, std::string> columns;  // by the name of the field that each holds
  std::vector<std::string> ignored;            // columns that hold no field, whatever their names
  std::multimap<std::string, std::string> ruled_out;  // by field, columns that do not hold it
  Totals totals = Totals::kRefuse;
  bool exact_exponents = false;  // 1.2E+25 is that very integer
};

}  // namespace warpcalc::cli
