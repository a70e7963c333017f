#include "client/cli/text/book_units.h"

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
struct Unit {
  std::string_view field;
  const char* name;
  double least;
  double most;
  // For a unit other than percent: the values are taken as shares of the spot, the header must have
  // a column with one of these Keys, and this is the factor that --scale needs.
  std::string_view marks;
  const char* scale = nullptr;
};

constexpr Unit kUnits[] = {
    {"strike", "thousandths", 100, kNoLimit, "strikeprice cpflag bestoffer symbol contractsymbol",
     "0.001"},
    {"price", "units of the underlying", 0, 1e-3, "markprice markiv instrumentname", "spot"},
    {"rate", "percent", 1, kNoLimit},
    {"dividend_yield", "percent", 1, kNoLimit},
    {"volatility", "percent", 3.001, kNoLimit}};

// Its size, or 0 if it has none or is marked as a percentage.
double SizeOf(std::string_view cell, char mark) {
  std::optional<Numeral> numeral = ParseNumeral(cell, mark);
  if (!numeral) numeral = ParseNumeral(cell, mark == '.' ? ',' : '.');
  return numeral && !numeral->percent ? std::fabs(numeral->Value().value_or(0)) : 0;
}

}  // namespace

absl::Status CheckUnit(Sheet& sheet, const std::string& field, size_t column,
                       std::optional<size_t> spot_column, double spot) {
  const Unit* const unit = std::ranges::find(kUnits, field, &Unit::field);
  if (unit == std::end(kUnits)) return absl::OkStatus();
  const bool percent = unit->scale == nullptr;
  const auto is_mark = [&](const std::string& name) { return IsAmong(Key(name), unit->marks); };
  // A column with the field's very name, or one that --map chose, has the field's own unit.
  if (percent ? Trim(sheet.header()[column]) == field || sheet.IsMapped(field)
              : std::ranges::none_of(sheet.header(), is_mark))
    return absl::OkStatus();

  const char mark = sheet.dialect().decimal_mark.value_or(sheet.delimiter() == ';' ? ',' : '.');
  int rows = 0;
  int majority = 0;
  sheet.LookAhead([&](const Record& row, uint64_t /*line*/) {
    double size = SizeOf(row[column], mark);
    if (!percent) size /= spot_column ? SizeOf(row[*spot_column], mark) : spot;
    if (std::isnormal(size)) majority += size >= unit->least && size <= unit->most ? 1 : -1;
    return ++rows < kRowsExamined;
  });
  if (majority <= 0) return absl::OkStatus();
  const std::string yes = percent ? "--percent " + field : "--scale " + field + '=' + unit->scale;
  const std::string no =
      percent ? "--map " + field + '=' + Quote(sheet.header()[column]) : "--scale " + field + "=1";
  return sheet.Error(column,
                     absl::StrFormat("this column seems to be in %s; give %s if so, or %s if not",
                                     unit->name, yes, no));
}

}  // namespace warpcalc::cli
