#include "client/cli/text/risk/shocks.h"

#include <cmath>
#include <set>

#include "absl/strings/str_split.h"
#include "client/cli/text/numeral.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {

absl::Status CheckShock(std::string_view text, double shock, ShockRange range,
                        const Notify& notify) {
  if (std::fabs(shock) < range.doubtful || Simplified(text).find('%') != std::string::npos)
    return absl::OkStatus();
  if (shock < range.least || shock > range.most)
    return Invalid("%s may be in percent; write %g%% or %g%%", Quote(text), shock, 100 * shock);
  notify(absl::StrFormat("%s is read as %g%%; write %g%% if that is meant", Quote(text),
                         100 * shock, shock));
  return absl::OkStatus();
}

absl::StatusOr<double> ParseShock(const std::string& flag, std::string_view text, ShockRange range,
                                  const Notify& notify) {
  const std::optional<Numeral> numeral = ParseLoneNumeral(text, '.');
  const std::optional<double> shock =
      numeral && numeral->currency.empty() ? numeral->Value() : std::nullopt;
  if (!shock)
    return Invalid("%s: got %s, expected a number such as 0.1 or 10%%", flag, Quote(text));
  const absl::Status checked =
      CheckShock(text, *shock, range, [&](const std::string& note) { notify(flag + ": " + note); });
  if (!checked.ok()) return Invalid("%s: %s", flag, checked.message());
  return *shock;
}

absl::StatusOr<std::vector<double>> ParseShocks(const std::string& flag, const std::string& text,
                                                ShockRange range, const Notify& notify) {
  const char between = text.find(';') == std::string::npos ? ',' : ';';
  const std::vector<std::string> items = absl::StrSplit(text, between);
  std::vector<double> shocks;
  std::set<double> seen;
  for (const std::string& item : items) {
    const absl::StatusOr<double> shock = ParseShock(flag, item, range, notify);
    WARPCALC_TRY(shock.status());
    if (!seen.insert(*shock).second) {
      return Invalid("%s: %s comes twice; shocks with decimal commas need semicolons between them",
                     flag, Quote(item));
    }
    shocks.push_back(*shock);
  }
  return shocks;
}

}  // namespace warpcalc::cli
