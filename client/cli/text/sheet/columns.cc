#include "client/cli/text/sheet/columns.h"

#include <algorithm>
#include <optional>

#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr std::string_view kPercent[] = {"in%", "%", "pct", "inpercent", "percent"};
constexpr std::string_view kCurrencies[] = {"usd", "eur", "gbp", "chf", "jpy", "€", "£", "¥"};
constexpr std::string_view kPeriods[] = {"annualized", "annualised", "annual", "perannum"};

// Removes the units from a Key. Returns whether one was percent.
bool TakeUnits(std::string_view& key) {
  TakePrefix(key, kPeriods);
  TakeSuffix(key, kPeriods);
  const bool percent = !TakeSuffix(key, kPercent).empty();
  TakeSuffix(key, percent ? std::span<const std::string_view>(kPeriods) : kCurrencies);
  return percent;
}

std::string KeyWithoutUnit(std::string_view name) {
  const std::string key = Key(name);
  std::string_view rest = key;
  TakeUnits(rest);
  return std::string(rest);
}

template <class Cells, class Predicate>
std::vector<size_t> Where(const Cells& cells, Predicate matches) {
  std::vector<size_t> columns;
  for (size_t column = 0; column < cells.size(); ++column) {
    if (matches(cells[column])) columns.push_back(column);
  }
  return columns;
}

}  // namespace

std::vector<size_t> ColumnsNamed(const Record& header, std::string_view name) {
  std::vector<size_t> columns =
      Where(header, [&](const std::string& cell) { return Trim(cell) == Trim(name); });
  if (!columns.empty()) return columns;
  if (name.starts_with('#')) {
    const size_t number = ParseNumber<size_t>(name.substr(1)).value_or(0);
    if (number >= 1 && number <= header.size()) return {number - 1};
  }
  const std::string key = Key(name);
  return Where(header, [&](const std::string& cell) { return !key.empty() && Key(cell) == key; });
}

Candidates FindCandidates(const Record& header, const Field& field, const Dialect& dialect) {
  if (field.named_by_user) return {ColumnsNamed(header, field.name)};
  if (const auto mapped = dialect.columns.find(field.name); mapped != dialect.columns.end())
    return {ColumnsNamed(header, mapped->second)};
  if (field.only_if_mapped) return {};

  Record keys(header.size());
  std::ranges::transform(header, keys.begin(), KeyWithoutUnit);
  const auto leave_out = [&](const std::string& name) {
    for (const size_t column : ColumnsNamed(header, name)) keys[column].clear();
  };
  std::ranges::for_each(dialect.ignored, leave_out);
  for (const auto& mapping : dialect.columns) leave_out(mapping.second);
  for (const auto& [name, column] : dialect.ruled_out) {
    if (name == field.name) leave_out(column);
  }
  const auto among = [&](std::string_view aliases) {
    return Where(keys, [&](const std::string& key) { return IsAmong(key, aliases); });
  };

  Candidates found{among(Key(field.name))};
  if (!found.columns.empty()) return found;
  found = {among(field.aliases), /*by_alias=*/true};
  if (!found.columns.empty() || !field.flag.empty()) return found;
  found.columns = among(field.weak_aliases);
  found.weak = !found.columns.empty();
  return found;
}

bool SaysPercent(std::string_view name) {
  const std::string key = Key(name);
  std::string_view rest = key;
  return TakeUnits(rest);
}

}  // namespace warpcalc::cli
