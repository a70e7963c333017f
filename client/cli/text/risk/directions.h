// Some brokers write every quantity as positive, and say beside it which positions are short.
// tests/cases/risk.toml holds the rules in step with those of the Python package.
#pragma once

#include <cstdint>
#include <vector>

#include "client/cli/text/sheet/sheet.h"

namespace warpcalc::cli {

// A "Side" or a "Position" that says long or short holds no type or quantity. Call this before the
// fields' columns are found.
void RuleOutDirections(Sheet& sheet);

// Watches the columns that hold no field for a sign that a position is short.
class Directions {
 public:
  // The fields' columns have been found.
  explicit Directions(Sheet& sheet);

  // Refuses the current row if it is marked as short, but its quantity does not say so.
  absl::Status Check(double quantity) const;

 private:
  enum class Kind : uint8_t {
    kSide,   // of directions, so that "S" and "YOU SOLD 5 PUTS" count
    kShort,  // named "Short" or the like, so that "yes" and "5" count
    kOther,  // only a cell that says nothing else counts, such as "Sell to Open"
  };

  struct Column {
    size_t place;
    Kind kind;
  };

  Sheet& sheet_;
  std::vector<Column> columns_;
};

}  // namespace warpcalc::cli
