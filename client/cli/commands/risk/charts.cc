#include "client/cli/commands/risk/charts.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_replace.h"
#include "client/cli/text/numbers.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kMostSpots = 41;
constexpr size_t kMostVols = 21;
constexpr size_t kMostTiles = 48;
constexpr int kShades = 6;  // of losses, and as many of profits

// Three digits, as in "-12.3k". What is too small to matter beside `scale` is 0.
std::string Compact(double amount, double scale) {
  if (std::isnan(amount)) return "-";
  if (std::fabs(amount) <= 1e-5 * scale) return "0";
  for (const char* const suffix : {"", "k", "M", "B", "T"}) {
    if (std::fabs(amount) < 999.5) return absl::StrFormat("%.3g%s", amount, suffix);
    amount /= 1000;
  }
  return absl::StrFormat("%.3g", amount * 1e15);
}

// A class of page.css: l6 for the largest loss, and p6 for the largest profit.
std::string ShadeOf(double pnl, double scale) {
  if (std::isnan(pnl)) return "gap";
  const double depth = scale > 0 ? std::round(kShades * std::pow(std::fabs(pnl) / scale, 0.7)) : 0;
  return absl::StrFormat("%c%.0f", pnl < 0 ? 'l' : 'p', depth);
}

// The places of up to `most` of the shocks, in rising order of shock and with both ends.
std::vector<size_t> Thinned(const std::vector<double>& shocks, size_t most) {
  std::vector<size_t> all(shocks.size());
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(all, {}, [&](size_t place) { return shocks[place]; });
  if (all.size() <= most) return all;
  std::vector<size_t> kept(most);
  for (size_t i = 0; i < most; ++i) kept[i] = all[i * (all.size() - 1) / (most - 1)];
  return kept;
}

// All scenarios in their order, or if they are too many the worst, after any that have no result.
std::vector<size_t> TilesOf(const client::GroupRisk& sums, const client::Scenarios& scenarios) {
  std::vector<size_t> tiles(sums.pnl.size());
  std::iota(tiles.begin(), tiles.end(), 0);
  if (tiles.size() <= kMostTiles) return tiles;
  std::ranges::partial_sort(tiles, tiles.begin() + kMostTiles, {}, [&](size_t scenario) {
    const double weighted = scenarios.list[scenario].weight * sums.pnl[scenario];
    return std::pair(std::isnan(weighted) ? -HUGE_VAL : weighted, scenario);
  });
  tiles.resize(kMostTiles);
  return tiles;
}

// 1, 2 or 5 times a power of ten, and at least `least`.
double RoundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double step : {power, 2 * power, 5 * power}) {
    if (step >= least) return step;
  }
  return 10 * power;
}

}  // namespace

std::string Escaped(std::string_view text) {
  constexpr size_t kLongest = 200;
  const std::string shown =
      Printable(text.substr(0, kLongest)) + (text.size() > kLongest ? "…" : "");
  return absl::StrReplaceAll(
      shown, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

HeatMaps::HeatMaps(const ScenarioSet& set) : set_(set) {
  if (!set.ladder) return;
  spots_ = Thinned(set.ladder->spots, kMostSpots);
  vols_ = Thinned(set.ladder->vols, kMostVols);
  std::ranges::reverse(vols_);
}

size_t HeatMaps::bytes() const {
  constexpr size_t kCellBytes = 24;
  if (set_.ladder) return (spots_.size() + 1) * (vols_.size() + 1) * kCellBytes;
  size_t longest = 0;
  for (const client::Scenario& scenario : set_.scenarios.list)
    longest = std::max(longest, Escaped(scenario.name).size());
  return std::min(set_.scenarios.list.size(), kMostTiles) * 2 * (kCellBytes + longest);
}

std::string HeatMaps::Omissions() const {
  const size_t count = set_.scenarios.list.size();
  if (count <= (set_.ladder ? spots_.size() * vols_.size() : kMostTiles)) return "";
  if (!set_.ladder)
    return absl::StrFormat("Each map shows its %d worst scenarios of %d.", kMostTiles, count);
  return absl::StrFormat("The maps show %d of %d spot shocks and %d of %d volatility shocks.",
                         spots_.size(), set_.ladder->spots.size(), vols_.size(),
                         set_.ladder->vols.size());
}

std::string HeatMaps::Draw(const client::GroupRisk& sums, const client::Tail& tail) const {
  const double scale = ScaleOf(sums);
  const auto classes_of = [&](size_t scenario) {
    return ShadeOf(sums.pnl[scenario], scale) + (scenario == tail.worst_scenario ? " worst" : "");
  };
  std::string html;
  if (!set_.ladder) {
    for (const size_t scenario : TilesOf(sums, set_.scenarios)) {
      const std::string name = Escaped(set_.scenarios.list[scenario].name);
      absl::StrAppendFormat(&html, R"(<li class="%s" title="%s"><small>%s</small>%s)",
                            classes_of(scenario), name, name, Compact(sums.pnl[scenario], scale));
    }
    return "<ul class=\"map\">" + html + "</ul>";
  }
  const Ladder& ladder = *set_.ladder;
  for (const size_t vol : vols_) {
    html += "<tr><th>vol " + client::ShockLabel(ladder.vols[vol]);
    for (const size_t spot : spots_) {
      const size_t scenario = ladder.ScenarioAt(spot, vol);
      absl::StrAppendFormat(&html, R"(<td class="%s">%s)", classes_of(scenario),
                            Compact(sums.pnl[scenario], scale));
    }
  }
  html += "<tr><th>spot";
  for (const size_t spot : spots_) html += "<th>" + client::ShockLabel(ladder.spots[spot]) + '%';
  return R"(<div class="wide"><table class="map">)" + html + "</table></div>";
}

std::string Distribution(const client::GroupRisk& sums, const client::Scenarios& scenarios,
                         const client::Tail& tail) {
  constexpr double kLeft = 36, kRight = 544, kTop = 44, kBottom = 290;  // in a box of 560 by 316
  std::vector<double> weighted = sums.pnl;
  for (size_t i = 0; i < weighted.size(); ++i) weighted[i] *= scenarios.list[i].weight;
  const auto [least, most] = std::ranges::minmax(weighted);
  const double scale = std::max(std::fabs(least), std::fabs(most));
  if (!std::isfinite(most - least)) return "";
  const double wanted = std::clamp(2.5 * std::sqrt(weighted.size()), 12.0, 80.0);
  const double width = RoundStep(std::max({(most - least) / wanted, scale / 1000, 1e-9}));
  const double first = std::floor(least / width);
  std::vector<int> counts(static_cast<size_t>(std::floor(most / width) - first) + 1);
  for (const double pnl : weighted) ++counts[static_cast<size_t>(std::floor(pnl / width) - first)];

  const auto bins = static_cast<double>(counts.size());
  const auto x_of = [&](double pnl) {
    return kLeft + (kRight - kLeft) * (pnl / width - first) / bins;
  };
  const int count_step = static_cast<int>(RoundStep(std::max(std::ranges::max(counts) / 5.0, 1.0)));
  const int top = (std::ranges::max(counts) + count_step - 1) / count_step * count_step;
  const auto y_of = [&](int count) { return kBottom - (kBottom - kTop) * count / top; };

  std::string svg = R"(<svg viewBox="0 0 560 316" role="img" aria-label="Histogram">)";
  for (int count = 0; count <= top; count += count_step) {
    absl::StrAppendFormat(
        &svg, R"(<path d="M%g %.1fH%g"/><text x="%g" y="%.1f" text-anchor="end">%d</text>)", kLeft,
        y_of(count), kRight, kLeft - 6, y_of(count) + 4, count);
  }
  const double tick = RoundStep(width * bins / 8);
  for (auto i = static_cast<int>(std::ceil(first * width / tick));
       i * tick <= (first + bins) * width; ++i) {
    absl::StrAppendFormat(&svg, R"(<text x="%.1f" y="%g" text-anchor="middle">%s</text>)",
                          x_of(i * tick), kBottom + 18, Compact(i * tick, scale));
  }
  for (size_t bin = 0; bin < counts.size(); ++bin) {
    if (counts[bin] == 0) continue;
    const double from = (first + static_cast<double>(bin)) * width;
    absl::StrAppendFormat(
        &svg,
        R"(<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f"><title>%d from %s to %s</title></rect>)",
        from < 0 ? "loss" : "profit", x_of(from) + 0.5, y_of(counts[bin]),
        (kRight - kLeft) / bins - 1, kBottom - y_of(counts[bin]), counts[bin],
        FormatAmount(from, width), FormatAmount(from + width, width));
  }
  const auto mark = [&](const char* name, double loss, double y) {
    const double x = x_of(-loss);
    const bool fits = x < kRight - 170;
    absl::StrAppendFormat(
        &svg,
        R"(<g class="mark"><path d="M%.1f %gV%g"/><text x="%.1f" y="%g" text-anchor="%s">%s %s</text></g>)",
        x, y - 10, kBottom, fits ? x + 5 : x - 5, y, fits ? "start" : "end", name,
        FormatAmount(loss));
  };
  mark("expected shortfall", tail.expected_shortfall, 14);
  mark("value at risk", tail.value_at_risk, 32);
  return svg + "</svg>";
}

}  // namespace warpcalc::cli
