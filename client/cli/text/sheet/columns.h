// Which of a header's columns holds what a command needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/cli/text/sheet/csv.h"
#include "client/cli/text/sheet/dialect.h"

namespace warpcalc::cli {

// Aliases are Keys with a space between them. The field's own name beats them all.
struct Field {
  std::string name;
  std::string_view aliases;
  std::string_view weak_aliases;  // count only if nothing else gives the field
  std::string flag;               // the flag that gave the field's value, if one did
  bool named_by_user = false;     // the name is matched as ColumnsNamed does
  bool lenient = false;           // a blank or a stray word may pass for a value
  bool only_if_mapped = false;
};

struct Candidates {
  std::vector<size_t> columns;
  bool by_alias = false;
  bool weak = false;
};

// The columns spelt exactly so, or else those with the same Key, or else for "#3" the third.
std::vector<size_t> ColumnsNamed(const Record& header, std::string_view name);

// The columns with the best claim to the field. A unit after a name, such as (%), (annual) or USD,
// is allowed.
Candidates FindCandidates(const Record& header, const Field& field, const Dialect& dialect);

// Whether a column's name says that it is in percent.
bool SaysPercent(std::string_view name);

}  // namespace warpcalc::cli
