#include "client/cli/text/book/units.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "client/cli/text/numeral.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr int kRowsExamined = 1000;
constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// A field is in this unit if most of its values lie from `least` to `most`.
struct VendorUnit {
  std::string_view field;
  const char* name;
  double least;
  double most;
  // For a unit other than percent, the factor that --scale needs. The values are then taken as
  // shares of the spot.
  const char* scale = nullptr;
  // The header must have a column with one of these Keys. If there are none, the field's column
  // must have a vendor's name, and not the field's own.
  std::string_view marks;
};

constexpr VendorUnit kVendorUnits[] = {
    {"strike", "thousandths", 100, kNoLimit, "0.001"},
    {"strike", "thousandths", 100, kNoLimit, "0.001", "cpflag bestoffer symbol contractsymbol"},
    {"price", "units of the underlying", 0, 2e-5, "spot"},
    {"price", "units of the underlying", 0, 1e-3, "spot",
     "markprice markiv instrument instrumentname indexprice"},
    {"rate", "percent", 1, kNoLimit},
    {"dividend_yield", "percent", 0.25, kNoLimit},
    {"volatility", "percent", 3.001, kNoLimit}};

// Its size, or 0 if it has none or is marked as a percentage.
double SizeOf(std::string_view cell, char mark) {
  cell = cell.substr(0, cell.find(';'));  // the first of a list stands for all
  std::optional<Numeral> numeral = ParseNumeral(cell, mark);
  if (!numeral) numeral = ParseNumeral(cell, mark == '.' ? ',' : '.');
  return numeral && !numeral->percent ? std::fabs(numeral->Value().value_or(0)) : 0;
}

absl::Status Check(const VendorUnit& unit, Sheet& sheet, size_t column,
                   std::optional<size_t> spot_column, double spot) {
  const std::string field(unit.field);
  const bool percent = unit.scale == nullptr;
  const auto is_mark = [&](const std::string& name) { return IsAmong(Key(name), unit.marks); };
  const bool stated = Trim(sheet.header()[column]) == field || (percent && sheet.IsMapped(field));
  if (unit.marks.empty() ? stated : std::ranges::none_of(sheet.header(), is_mark))
    return absl::OkStatus();

  const char mark = sheet.dialect().decimal_mark.value_or(sheet.delimiter() == ';' ? ',' : '.');
  int rows = 0;
  int majority = 0;
  sheet.LookAhead([&](const Record& row, uint64_t /*line*/) {
    double size = SizeOf(row[column], mark);
    if (!percent) size /= spot_column ? SizeOf(row[*spot_column], mark) : spot;
    if (std::isnormal(size)) majority += size >= unit.least && size <= unit.most ? 1 : -1;
    return ++rows < kRowsExamined;
  });
  if (majority <= 0) return absl::OkStatus();
  const std::string yes = percent ? "--percent " + field : "--scale " + field + '=' + unit.scale;
  const std::string no =
      percent ? "--map " + field + '=' + Quote(sheet.header()[column]) : "--scale " + field + "=1";
  return sheet.Error(column,
                     absl::StrFormat("this column seems to be in %s; give %s if so, or %s if not",
                                     unit.name, yes, no));
}

}  // namespace

absl::Status CheckUnit(Sheet& sheet, const std::string& field, size_t column,
                       std::optional<size_t> spot_column, double spot) {
  for (const VendorUnit& unit : kVendorUnits) {
    if (unit.field == field) WARPCALC_TRY(Check(unit, sheet, column, spot_column, spot));
  }
  return absl::OkStatus();
}

}  // namespace warpcalc::cli
