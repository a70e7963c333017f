#include "client/cli/commands/risk/flags.h"

#include <cmath>

#include "client/cli/io/input.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/numeral.h"
#include "client/cli/text/risk/shocks.h"

namespace warpcalc::cli {
namespace {

using Preset = RiskFlags::Preset;

struct PresetRanges : client::SpanRanges, client::TimsRanges {};

constexpr ShockRange kAnyNumber{0, 0, INFINITY};
constexpr ShockRange kShare{0, 1, 1};

struct PresetFlag {
  const char* name;
  Preset preset;
  double PresetRanges::* value;
  ShockRange range;
  const char* help;
};

constexpr PresetFlag kPresetFlags[] = {
    {"--price-range", Preset::kSpan, &PresetRanges::price_range, kShare,
     "span: the price scan range, as a share of the spot"},
    {"--vol-range", Preset::kSpan, &PresetRanges::vol_range, kShare,
     "span: the volatility scan range"},
    {"--days", Preset::kSpan, &PresetRanges::days, kAnyNumber, "span: the days that pass"},
    {"--extreme-multiple", Preset::kSpan, &PresetRanges::extreme_multiple, kAnyNumber,
     "span: the price ranges in scenarios 15 and 16"},
    {"--extreme-weight", Preset::kSpan, &PresetRanges::extreme_weight, kShare,
     "span: the weight of those two"},
    {"--range-down", Preset::kTims, &PresetRanges::down, kShare,
     "tims: the largest fall, as a share of the spot"},
    {"--range-up", Preset::kTims, &PresetRanges::up, kShare, "tims: the largest rise"}};

absl::Status TakePreset(const RiskFlags& flags, const Notify& notify, ScenarioSet& set) {
  PresetRanges ranges;
  for (const PresetFlag& flag : kPresetFlags) {
    const std::string& given = flags.preset_values.at(flag.name);
    if (given.empty()) continue;
    if (flags.preset != flag.preset)
      return Invalid("%s is for --preset %s", flag.name,
                     flag.preset == Preset::kSpan ? "span" : "tims");
    if (Trim(given).starts_with('-'))
      return Invalid("%s: got %s, expected 0 or more", flag.name, Quote(given));
    const absl::StatusOr<double> value = ParseShock(flag.name, given, flag.range, notify);
    WARPCALC_TRY(value.status());
    ranges.*flag.value = *value;
  }
  if (!flags.preset) return absl::OkStatus();
  const bool is_span = flags.preset == Preset::kSpan;
  set.scenarios = is_span ? client::Span(ranges) : client::Tims(ranges);
  set.origin =
      std::string(is_span ? "SPAN's" : "TIMS'") + " scanning step, which is not a whole margin";
  return absl::OkStatus();
}

absl::Status TakeGrid(const std::string& spot_shocks, const std::string& vol_shocks,
                      const Notify& notify, ScenarioSet& set) {
  const auto spots = ParseShocks("--spot-shocks", spot_shocks, kSpotReturns, notify);
  WARPCALC_TRY(spots.status());
  const auto vols = ParseShocks("--vol-shocks", vol_shocks, kVolShifts, notify);
  WARPCALC_TRY(vols.status());
  absl::StatusOr<client::Scenarios> grid = client::Grid(*spots, *vols);
  WARPCALC_TRY(grid.status());
  set.scenarios = *std::move(grid);
  set.origin = "a grid of spot by volatility shocks";
  set.ladder = {*spots, *vols};
  return absl::OkStatus();
}

absl::Status TakeFile(const std::string& path, const RiskFlags& flags, Console& console,
                      ScenarioSet& set) {
  if (path == "-" && flags.file == "-")
    return Invalid("the positions and the scenarios cannot both come from standard input");
  Dialect dialect = flags.DialectOfOtherFiles();
  dialect.totals = flags.dialect.totals;
  const auto input = Input::Open(path, dialect, console);
  WARPCALC_TRY(input.status());
  console.ShowProgress(std::nullopt, "reading the scenarios");
  absl::StatusOr<ScenarioTable> table = ReadScenarios((*input)->sheet(), flags.dialect.ignored);
  WARPCALC_TRY(table.status());
  set = {*std::move(table), (*input)->sheet().name()};
  return absl::OkStatus();
}

}  // namespace

void RiskFlags::AddAllTo(Command& command) {
  const auto take_level = [this](const std::string& text) {
    const std::optional<Numeral> numeral = ParseLoneNumeral(text, '.');
    var_level = numeral ? numeral->Value() : std::nullopt;
    return var_level > 0 && var_level < 1 ? "" : "a level above 0 and below 1, such as 0.99 or 99%";
  };
  command.flags = {
      Text("POSITIONS", "FILE",
           "CSV as for price, with quantity, and optionally multiplier and underlying; - for "
           "standard input",
           file),
      Text("--by", "COLUMN", "Add up the rows that have the same text in this column", by),
      Switch("--per-position", "Print each row with its own results", per_position),
      Switch("--summary",
             "Print the value, Greeks, worst case, value at risk and expected shortfall", summary),
      {"--var", "LEVEL", "Report value at risk at this level (default for --summary: 0.99)",
       take_level},
      Text("--html", "FILE", "Also write a page with heat maps and the largest contributors",
           html)};
  AddGroup(
      "Scenarios",
      {Text("--scenarios", "FILE",
            "CSV with scenario, and any of underlying, spot_return, vol_shift, rate_shift, days "
            "and weight",
            scenario_file),
       Text("--spot-shocks", "LIST", "A grid's spot returns, as -0.1,0,0.1 or -10%,0,10%",
            spot_shocks),
       Text("--vol-shocks", "LIST", "Its shifts of volatility, where 0.05 or 5% is five points",
            vol_shocks),
       Choice<Preset>("--preset", "A margin method's scanning step, and not its whole margin",
                      preset, {{"span", Preset::kSpan}, {"tims", Preset::kTims}})},
      command.flags);
  std::vector<Flag> ranges;
  for (const PresetFlag& flag : kPresetFlags) {
    ranges.push_back(Text(
        flag.name, "X", absl::StrFormat("%s (default: %g)", flag.help, PresetRanges().*flag.value),
        preset_values[flag.name]));
  }
  AddGroup("Presets", std::move(ranges), command.flags);
  AddTo(command);
}

absl::StatusOr<ScenarioSet> RiskFlags::Scenarios(Console& console) const {
  if (vol_shocks && !spot_shocks)
    return Invalid("--vol-shocks needs --spot-shocks, which may be just 0");
  if (scenario_file.has_value() + spot_shocks.has_value() + preset.has_value() != 1)
    return Invalid("give one of --scenarios FILE, --spot-shocks LIST and --preset span|tims");
  if (per_position && (by || html))
    return Invalid("--per-position adds nothing up, so it takes no --by or --html");
  if (per_position && var_level && !summary)
    return Invalid("--var with --per-position needs --summary");
  const Notify notify = [&](const std::string& note) { console.Note(note); };
  if (level() < 0.5) {
    notify(absl::StrFormat(
        "--var: %g is read as the level, and not as the tail; give %g if that is meant", level(),
        1 - level()));
  }
  ScenarioSet set;
  WARPCALC_TRY(TakePreset(*this, notify, set));
  if (spot_shocks) WARPCALC_TRY(TakeGrid(*spot_shocks, vol_shocks.value_or("0"), notify, set));
  if (scenario_file) WARPCALC_TRY(TakeFile(*scenario_file, *this, console, set));
  return set;
}

}  // namespace warpcalc::cli
