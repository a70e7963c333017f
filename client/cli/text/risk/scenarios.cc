#include "client/cli/text/risk/scenarios.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "client/cli/text/numbers.h"
#include "client/cli/text/risk/shocks.h"
#include "client/cli/text/sheet/cells.h"

namespace warpcalc::cli {
namespace {

enum Place : uint8_t { kScenario, kUnderlying, kSpot, kVol, kRate, kDays, kWeight, kPlaces };

const std::array<Field, kPlaces>& Fields() {
  static const std::array<Field, kPlaces> fields = {
      {{.name = "scenario",
        .aliases = "scenarioname scenarioid",
        .weak_aliases = "name date",
        .lenient = true},
       {.name = "underlying",
        .aliases =
            "underlyingsymbol underlyingticker underlyingname underlier underlyer root rootsymbol "
            "symbol ticker stock",
        .lenient = true},
       {"spot_return", "spotshock spotmove pricereturn priceshock pricemove return"},
       {"vol_shift", "volshock volchange volatilityshift volatilityshock ivshift ivchange"},
       {"rate_shift", "rateshock ratechange"},
       {"days", "dayspassed daysforward horizondays"},
       {"weight"}}};
  return fields;
}

constexpr std::string_view kRemarks =
    "comment comments description note notes remark remarks reason why date";

// As pandas and spreadsheets name the column of row numbers.
bool NamesIndex(std::string_view key) {
  return key.empty() || key.starts_with("unnamed") || IsAmong(key, "index id");
}

class ScenarioReader {
 public:
  explicit ScenarioReader(Sheet& sheet) : sheet_(sheet) {}

  absl::StatusOr<ScenarioTable> Read(const std::vector<std::string>& ignored) {
    WARPCALC_TRY(Start(ignored));
    absl::StatusOr<bool> more;
    while ((more = sheet_.Next()).value_or(false)) WARPCALC_TRY(AddRow());
    WARPCALC_TRY(more.status());
    if (table_.names.size() == 0) return Invalid("%s has a header but no scenarios", sheet_.name());
    WARPCALC_TRY(CheckOwnRowsDiffer());
    WARPCALC_TRY(CheckNamesDiffer(table_.names, "scenario"));
    WARPCALC_TRY(CheckNamesDiffer(table_.underlyings, "underlying"));
    return std::move(table_);
  }

 private:
  // Of one scenario; 0 for none so far.
  struct Lines {
    uint64_t of_all = 0;
    uint64_t of_weight = 0;
  };

  absl::Status Start(const std::vector<std::string>& ignored) {
    WARPCALC_TRY(sheet_.StartTable(Fields()));
    for (size_t place = 0; place < kPlaces; ++place) {
      std::optional<size_t>& column = columns_[place];
      const std::vector<size_t> found = sheet_.CandidatesFor(Fields()[place]).columns;
      if (found.size() > 1) {
        return sheet_.Error(found[1],
                            absl::StrFormat("this and column %d could both be %s; remove one",
                                            found[0] + 1, Fields()[place].name));
      }
      WARPCALC_TRY(sheet_.Find(Fields()[place], column));
      if (column && place >= kSpot) cells_.AddWitness(*column);
    }
    if (!columns_[kScenario] ||
        !(columns_[kSpot] || columns_[kVol] || columns_[kRate] || columns_[kDays])) {
      return sheet_.Error({},
                          "scenarios need a column named scenario, and at least one of "
                          "spot_return, vol_shift, rate_shift and days");
    }
    for (size_t column = 0; column < sheet_.header().size(); ++column) {
      const auto names_it = [&](const std::string& name) {
        return std::ranges::count(ColumnsNamed(sheet_.header(), name), column) > 0;
      };
      const bool is_remark = IsAmong(Key(sheet_.header()[column]), kRemarks);
      if (!sheet_.IsAccountedFor(column) && !is_remark && std::ranges::none_of(ignored, names_it))
        unknown_columns_.push_back(column);
    }
    return absl::OkStatus();
  }

  // Leaves `number` as it is if the cell or the column is missing.
  absl::Status ReadNumber(Place place, double& number) {
    const std::optional<size_t> column = columns_[place];
    if (!column) return absl::OkStatus();
    const std::string& cell = sheet_.row()[*column];
    if (IsMissing(cell)) {
      if (!IsBlank(cell)) sheet_.Note("missing", column, Quote(cell) + " is read as a blank cell");
      return absl::OkStatus();
    }
    const bool in_percent = SaysPercent(sheet_.header()[*column]);
    const absl::StatusOr<std::string_view> plain =
        cells_.Number(*column, place == kDays ? Cells::Percent::kRefused
                               : in_percent   ? Cells::Percent::kImplied
                                              : Cells::Percent::kAllowed);
    WARPCALC_TRY(plain.status());
    number = ParseNumber<double>(*plain).value_or(NAN);
    if (!std::isfinite(number))
      return sheet_.Error(column, Quote(cell) + " is not a finite number");
    if (place >= kDays)
      return number >= 0 ? absl::OkStatus() : sheet_.Error(column, Quote(cell) + " is below 0");
    if (in_percent) return absl::OkStatus();
    const ShockRange range = place == kSpot  ? kSpotReturns
                             : place == kVol ? kVolShifts
                                             : kRateShifts;
    const absl::Status checked = CheckShock(cell, number, range, [&](const std::string& note) {
      sheet_.Note(Fields()[place].name, column, note);
    });
    if (checked.ok()) return checked;
    return sheet_.Error(
        column, absl::StrFormat("%s, or put (%%) after the column's name", checked.message()));
  }

  absl::Status CheckNothingIsOverlooked() {
    for (const size_t column : unknown_columns_) {
      const std::string_view cell = Trim(sheet_.row()[column]);
      if (IsMissing(cell)) continue;
      if (NamesIndex(Key(sheet_.header()[column])) && std::ranges::all_of(cell, IsDigit)) continue;
      return sheet_.Error(column,
                          "this column is not named underlying, spot_return, vol_shift, "
                          "rate_shift, days, weight or comment; rename it, or give --ignore " +
                              Quote(sheet_.header()[column]));
    }
    return absl::OkStatus();
  }

  std::string_view Cell(Place place) {
    const std::optional<size_t> column = columns_[place];
    return column ? Trim(sheet_.row()[*column]) : "";
  }

  absl::Status AddRow() {
    WARPCALC_TRY(CheckNothingIsOverlooked());
    const std::string_view name = Cell(kScenario);
    if (name.empty()) return sheet_.Error(columns_[kScenario], "the scenario's name is missing");
    const uint32_t number = table_.names.NumberOf(name);
    if (number == client::kMostScenarios) {
      return sheet_.Error(
          {}, absl::StrFormat("there may be at most %d scenarios", client::kMostScenarios));
    }
    if (number == lines_.size()) {
      table_.scenarios.list.push_back({std::string(name)});
      lines_.emplace_back();
    }
    if (std::ranges::count_if(sheet_.row(), IsBlank) + 1 == std::ssize(sheet_.row()))
      sheet_.Note("bare", {}, Quote(name) + " is read as a scenario in which nothing changes");

    client::Shock shock;
    WARPCALC_TRY(ReadNumber(kSpot, shock.spot_return));
    WARPCALC_TRY(ReadNumber(kVol, shock.vol_shift));
    WARPCALC_TRY(ReadNumber(kRate, shock.rate_shift));
    WARPCALC_TRY(ReadNumber(kDays, shock.days));
    WARPCALC_TRY(ReadWeight(number));
    WARPCALC_TRY(AddShock(number, shock));
    cells_.Normalise();
    return absl::OkStatus();
  }

  // One row of a scenario may give the weight for all.
  absl::Status ReadWeight(uint32_t number) {
    double weight = -1;
    WARPCALC_TRY(ReadNumber(kWeight, weight));
    if (weight < 0) return absl::OkStatus();
    const uint64_t earlier = std::exchange(lines_[number].of_weight, sheet_.line());
    const double known = std::exchange(table_.scenarios.list[number].weight, weight);
    if (earlier == 0 || known == weight) return absl::OkStatus();
    return sheet_.Error(columns_[kWeight],
                        absl::StrFormat("line %d gives scenario %s another weight, %g", earlier,
                                        Quote(table_.names[number]), known));
  }

  absl::Status AddShock(uint32_t number, const client::Shock& shock) {
    const std::string_view name = UnderlyingIn(Cell(kUnderlying));
    if (name.empty()) {
      table_.shocks_all = true;
      table_.scenarios.list[number].shock = shock;
      const uint64_t earlier = std::exchange(lines_[number].of_all, sheet_.line());
      return earlier == 0 ? absl::OkStatus()
                          : Repeated(earlier, sheet_.line(), number, "every underlying");
    }
    const uint32_t underlying = table_.underlyings.NumberOf(name);
    table_.scenarios.by_underlying.resize(table_.underlyings.size());
    own_lines_.resize(table_.underlyings.size());
    table_.scenarios.by_underlying[underlying].push_back({number, shock});
    own_lines_[underlying].push_back(sheet_.line());
    return absl::OkStatus();
  }

  absl::Status CheckOwnRowsDiffer() const {
    std::vector<uint64_t> seen(table_.names.size());  // lines, for one underlying at a time
    for (size_t underlying = 0; underlying < own_lines_.size(); ++underlying) {
      const std::vector<client::OwnShock>& shocks = table_.scenarios.by_underlying[underlying];
      for (size_t i = 0; i < shocks.size(); ++i) {
        const uint64_t line = own_lines_[underlying][i];
        if (const uint64_t earlier = std::exchange(seen[shocks[i].scenario], line))
          return Repeated(earlier, line, shocks[i].scenario, Quote(table_.underlyings[underlying]));
      }
      for (const client::OwnShock& shock : shocks) seen[shock.scenario] = 0;
    }
    return absl::OkStatus();
  }

  // Two spellings would each get some of the shocks that are meant for one.
  absl::Status CheckNamesDiffer(const Names& names, const char* noun) const {
    const auto pair = names.LookAlikes();
    if (!pair) return absl::OkStatus();
    return Invalid("%s: %s and %s may be one %s; spell them alike, or rename one", sheet_.name(),
                   Quote(pair->first), Quote(pair->second), noun);
  }

  absl::Status Repeated(uint64_t first, uint64_t second, uint32_t number,
                        const std::string& underlying) const {
    return Invalid("%s, lines %d and %d: scenario %s has two rows for %s", sheet_.name(), first,
                   second, Quote(table_.names[number]), underlying);
  }

  Sheet& sheet_;
  Cells cells_{sheet_};
  std::array<std::optional<size_t>, kPlaces> columns_;
  std::vector<size_t> unknown_columns_;
  std::vector<Lines> lines_;
  std::vector<std::vector<uint64_t>> own_lines_;  // beside each of by_underlying
  ScenarioTable table_;
};

}  // namespace

absl::StatusOr<ScenarioTable> ReadScenarios(Sheet& sheet, const std::vector<std::string>& ignored) {
  return ScenarioReader(sheet).Read(ignored);
}

}  // namespace warpcalc::cli
