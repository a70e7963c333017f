#pragma once

#include <array>
#include <string>
#include <vector>

#include "client/cli/text/sheet/csv.h"

namespace warpcalc::cli {

// How each line of a table holds two rows, which share some of their cells.
struct Sides {
  // Fills in the row of side 0 or 1, or returns false if that side's own cells are all blank.
  bool Pick(const Record& line, size_t side, Record& row) const;

  Record header;                               // of the rows
  std::vector<std::array<size_t, 2>> columns;  // where each of their cells is in the line
  std::vector<std::string> labels;             // if any, each side's text for one more cell
};

}  // namespace warpcalc::cli
