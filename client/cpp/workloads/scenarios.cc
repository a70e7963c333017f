#include "warpcalc/scenarios.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"

namespace warpcalc::client {

// Twelve digits hide the rounding of the product: 100 * 0.07 is 7.000000000000001.
std::string ShockLabel(double shock) { return absl::StrFormat("%+.12g", 100 * shock + 0.0); }

absl::StatusOr<Scenarios> Grid(std::span<const double> spot_returns,
                               std::span<const double> vol_shifts) {
  constexpr double kUnchanged[] = {0};
  if (vol_shifts.empty()) vol_shifts = kUnchanged;
  if (spot_returns.size() > kMostScenarios / vol_shifts.size()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%d spot shocks by %d volatility shocks are more than the limit of %d scenarios",
        spot_returns.size(), vol_shifts.size(), kMostScenarios));
  }
  Scenarios grid;
  for (const double spot : spot_returns) {
    for (const double vol : vol_shifts)
      grid.list.push_back({"spot " + ShockLabel(spot) + "% vol " + ShockLabel(vol), {spot, vol}});
  }
  return grid;
}

Scenarios Span(const SpanRanges& ranges) {
  Scenarios span;
  const auto add = [&](double spot, double vol, double weight) {
    span.list.push_back(
        {std::to_string(span.list.size() + 1), {spot, vol, 0, ranges.days}, weight});
  };
  for (const int thirds : {0, 1, -1, 2, -2, 3, -3}) {
    for (const int sign : {1, -1})
      add(thirds / 3.0 * ranges.price_range, sign * ranges.vol_range, 1);
  }
  for (const int sign : {1, -1})
    add(sign * ranges.extreme_multiple * ranges.price_range, 0, ranges.extreme_weight);
  return span;
}

Scenarios Tims(const TimsRanges& ranges) {
  std::vector<double> spot_returns;
  for (const int fifths : {-5, -4, -3, -2, -1, 1, 2, 3, 4, 5})
    spot_returns.push_back(fifths / 5.0 * (fifths < 0 ? ranges.down : ranges.up));
  return *Grid(spot_returns);
}

absl::StatusOr<Tail> TailOf(std::span<const double> pnl, const Scenarios& scenarios, double level) {
  if (!(level > 0 && level < 1)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("level: got %g, expected above 0 and below 1, such as 0.99", level));
  }
  if (pnl.size() != scenarios.list.size()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("pnl: got %d values, expected %d, one for each scenario", pnl.size(),
                        scenarios.list.size()));
  }
  std::vector<double> weighted;
  weighted.reserve(pnl.size());
  for (const Scenario& scenario : scenarios.list) {
    if (!(scenario.weight >= 0 && std::isfinite(scenario.weight))) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "weight: got %g in scenario %s, expected 0 or more", scenario.weight, scenario.name));
    }
    weighted.push_back(scenario.weight * pnl[weighted.size()] + 0.0);
  }
  if (weighted.empty() || std::ranges::any_of(weighted, [](double x) { return std::isnan(x); }))
    return Tail{NAN, std::nullopt, NAN, NAN};

  const size_t worst = std::ranges::min_element(weighted) - weighted.begin();
  // 1000 * (1 - 0.99) is a little above 10.
  constexpr double kRounding = 1e-9;
  const double count =
      std::max(1.0, std::ceil(static_cast<double>(pnl.size()) * (1 - level) - kRounding));
  const auto end = weighted.begin() + static_cast<ptrdiff_t>(count);
  std::partial_sort(weighted.begin(), end, weighted.end());
  return Tail{weighted.front(), worst, 0 - end[-1],
              0 - std::accumulate(weighted.begin(), end, 0.0) / count};
}

}  // namespace warpcalc::client
