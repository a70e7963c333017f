#include "client/cli/commands/risk/page.h"

#include <algorithm>

#include "client/cli/commands/risk/charts.h"
#include "client/cli/text/numbers.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kMostGroups = 500;
constexpr size_t kMostMapBytes = size_t{2} << 20;

constexpr const char* kStyle =
#include "risk_page_style.inc"
    ;

// "1 group" or "1,200 groups".
std::string Counted(uint64_t count, const char* noun) {
  constexpr double kWhole = 1e4;  // a scale at which there are no decimals
  return absl::StrFormat("%s %s%s", FormatAmount(static_cast<double>(count), kWhole), noun,
                         count == 1 ? "" : "s");
}

class Page {
 public:
  Page(const RiskResults& results, const client::GroupRisk& total)
      : results_(results), total_(total), tail_(results.TailOf(total)), maps_(results.set) {
    if (results.by) ChooseGroups();
  }

  std::string Write(std::span<const Contributor> largest) && {
    AddHead();
    AddTotals();
    AddMap("Total", "total", total_, tail_, "");
    if (tail_.worst_scenario) {
      html_ += "<div class=\"pair\">\n";
      Add("<section id=\"distribution\"><h2>Distribution of profit and loss <small>the number of "
          "scenarios in each range</small></h2>%s</section>\n",
          Distribution(total_, results_.set.scenarios, tail_));
      AddContributors(largest);
      html_ += "</div>\n";
    }
    if (results_.by) AddGroups();
    AddFooter();
    return std::move(html_);
  }

 private:
  struct Shown {
    size_t group;
    client::Tail tail;
  };

  template <class... Arguments>
  void Add(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
    absl::StrAppendFormat(&html_, format, arguments...);
  }

  // Incomplete groups come first, and then those with the worst cases.
  void ChooseGroups() {
    for (size_t group = 0; group < results_.groups.size(); ++group)
      shown_.push_back({group, results_.TailOf(results_.groups[group])});
    std::ranges::stable_sort(shown_, {}, [&](const Shown& one) {
      const bool is_whole = one.tail.worst_scenario && results_.groups[one.group].failed == 0;
      return is_whole ? one.tail.worst_pnl : -HUGE_VAL;
    });
    shown_.resize(std::min({shown_.size(), kMostGroups, kMostMapBytes / maps_.bytes()}));
  }

  std::string WorstOf(const client::Tail& tail) const {
    return tail.worst_scenario ? Escaped(results_.set.scenarios.list[*tail.worst_scenario].name)
                               : "";
  }

  std::string NameOf(size_t group) const {
    return results_.NameOf(group).empty() ? "<i>blank</i>" : Escaped(results_.NameOf(group));
  }

  void AddHead() {
    Add(R"page(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>Risk of %s</title>
<style>
%s</style>
<header><h1>Risk of %s</h1><p>%s%s, under %s from %s</p></header>
)page",
        Escaped(results_.file), kStyle, Escaped(results_.file),
        Counted(results_.feed.positions(), "position"),
        results_.by ? " in " + Counted(results_.groups.size(), "group") : "",
        Counted(total_.pnl.size(), "scenario"), Escaped(results_.set.origin));
    const auto failed = std::ranges::find_if(results_.groups, &client::GroupRisk::failed);
    if (failed == results_.groups.end()) return;
    Add("<p id=\"failed\" role=\"alert\"><b>%s could not be valued, and every sum that lacks one "
        "is left "
        "out.</b> See %s</p>\n",
        Counted(total_.failed, "position"),
        Escaped(results_.StatusOf(failed - results_.groups.begin())));
  }

  void AddTotals() {
    const auto add = [&](const char* name, double amount, const std::string& remark) {
      Add("<div><dt>%s<dd>%s<dd><small>%s</small></div>", name, FormatAmount(amount), remark);
    };
    const std::string level = absl::StrFormat("a loss, at %g%%", 100 * results_.level);
    html_ += "<dl id=\"totals\">";
    add("Value", total_.value, "today");
    add("Worst case", tail_.worst_pnl, WorstOf(tail_));
    add("Value at risk", tail_.value_at_risk, level);
    add("Expected shortfall", tail_.expected_shortfall, level);
    add("Cash delta", total_.cash_delta, "delta × spot");
    add("Gamma", total_.gamma_1pct(), "for 1% of spot");
    add("Vega", total_.vega_point(), "for a point");
    add("Theta", total_.theta_day(), "for a day");
    html_ += "</dl>\n";
  }

  // `title` and `failure` are HTML.
  void AddMap(const std::string& title, const std::string& id, const client::GroupRisk& sums,
              const client::Tail& tail, const std::string& failure) {
    std::string remark = failure;
    if (remark.empty() && tail.worst_scenario) remark = Escaped(results_.WorstCaseOf(tail));
    Add("<section id=\"%s\"><h2>%s <small%s>%s</small></h2>%s</section>\n", id, title,
        failure.empty() ? "" : " class=\"bad\"", remark, maps_.Draw(sums, tail));
  }

  void AddContributors(std::span<const Contributor> largest) {
    Add("<section id=\"contributors\"><h2>Largest contributors <small>in scenario %s</small></h2>"
        "<div class=\"wide\"><table class=\"list\"><tr><th>Line%s<th "
        "class=\"text\">Position<th>Quantity"
        "<th>Profit<th>",
        WorstOf(tail_), results_.by ? "<th class=\"text\">" + Escaped(*results_.by) : "");
    for (const Contributor& one : largest) {
      Add("\n<tr><td>%d%s<td class=\"text\">%s %s<td>%.10g<td>%s<td class=\"bar\"><i class=\"%s\" "
          "style=\"width:%.0f%%\"></i>",
          one.line, results_.by ? "<td class=\"text\">" + NameOf(one.group) : "",
          Escaped(results_.feed.underlyings()[one.underlying]), one.contract, one.quantity,
          FormatAmount(one.pnl, largest[0].pnl), one.pnl < 0 ? "loss" : "profit",
          50 * std::fabs(one.pnl / largest[0].pnl));
    }
    html_ += "</table></div></section>\n";
  }

  void AddGroups() {
    std::string remark = "the worst first";
    if (shown_.size() < results_.groups.size()) {
      remark = absl::StrFormat("the worst %d of %s; <code>--summary</code> prints them all",
                               shown_.size(), Counted(results_.groups.size(), "group"));
    }
    Add("<section id=\"groups\"><h2>By %s <small>%s</small></h2><div class=\"wide tall\"><table "
        "class=\"list\"><tr><th><th>Value<th>Worst case<th class=\"text\">Scenario<th>Value at risk"
        "<th>Expected shortfall<th>Cash delta<th>Gamma<th>Vega<th>Theta",
        Escaped(results_.by.value_or("")), remark);
    double scale = 0;
    for (const Shown& one : shown_) scale = std::max(scale, ScaleOf(results_.groups[one.group]));
    const auto cell = [&](double amount) { return FormatAmount(amount, scale); };
    for (const auto& [group, tail] : shown_) {
      const client::GroupRisk& sums = results_.groups[group];
      Add("\n<tr><td class=\"text\"><a href=\"#group%d\">%s</a><td>%s<td>%s<td class=\"text\">%s",
          group, NameOf(group), cell(sums.value), cell(tail.worst_pnl),
          sums.failed > 0 ? "<span class=\"bad\">incomplete</span>" : WorstOf(tail));
      for (const double amount : {tail.value_at_risk, tail.expected_shortfall, sums.cash_delta,
                                  sums.gamma_1pct(), sums.vega_point(), sums.theta_day()})
        html_ += "<td>" + cell(amount);
    }
    html_ += "</table></div></section>\n<div id=\"maps\">\n";
    for (const auto& [group, tail] : shown_) {
      const client::GroupRisk& sums = results_.groups[group];
      AddMap(NameOf(group), "group" + std::to_string(group), sums, tail,
             sums.failed > 0 ? Escaped(results_.StatusOf(group)) : "");
    }
    html_ += "</div>\n";
  }

  void AddFooter() {
    const auto has_weight = [](const client::Scenario& scenario) { return scenario.weight != 1; };
    Add("<footer id=\"notes\">Every position is valued afresh in every scenario. A map has losses "
        "in red and "
        "profits "
        "in blue, on a scale of its own, with the worst case framed. %s The value at risk takes "
        "the "
        "scenarios as equally likely, with no interpolation. %s Written by warpcalc %s.</footer>\n",
        maps_.Omissions(),
        std::ranges::any_of(results_.set.scenarios.list, has_weight)
            ? "The worst case, the value at risk, the shortfall and the distribution are weighted, "
              "while the maps and the contributors are not."
            : "",
        WARPCALC_VERSION);
  }

  const RiskResults& results_;
  const client::GroupRisk& total_;
  const client::Tail tail_;  // of the total
  const HeatMaps maps_;
  std::vector<Shown> shown_;
  std::string html_;
};

}  // namespace

std::string RiskPage(const RiskResults& results, const client::GroupRisk& total,
                     std::span<const Contributor> largest) {
  return Page(results, total).Write(largest);
}

}  // namespace warpcalc::cli
