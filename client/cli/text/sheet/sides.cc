#include "client/cli/text/sheet/sides.h"

#include "client/cli/text/words.h"

namespace warpcalc::cli {

bool Sides::Pick(const Record& line, size_t side, Record& row) const {
  row.resize(header.size());
  bool any = false;
  for (size_t i = 0; i < columns.size(); ++i) {
    row[i] = line[columns[i][side]];
    any = any || (columns[i][0] != columns[i][1] && !IsBlank(row[i]));
  }
  if (!labels.empty()) row.back() = labels[side];
  return any;
}

}  // namespace warpcalc::cli
