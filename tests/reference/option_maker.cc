#include "tests/reference/option_maker.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_split.h"
#include "tests/reference/pricing.h"

namespace warpcalc::reference {
namespace {

using pricing::Option;

template <class Pair>
std::vector<Pair> PairsIn(const std::string& text) {
  const std::vector<std::string> words =
      absl::StrSplit(text, absl::ByAnyChar(":;"), absl::SkipEmpty());
  std::vector<Pair> pairs;
  for (size_t i = 0; i < words.size(); i += 2)
    pairs.push_back({std::stod(words[i]), std::stod(words.at(i + 1))});
  return pairs;
}

}  // namespace

double OptionMaker::Scale(double low, double high) {
  return std::exp(Between(std::log(low), std::log(high)));
}

Option OptionMaker::Hard(bool with_dividends) {
  const auto rate = [&] {
    return OneIn(10)  ? 0
           : OneIn(4) ? Between(-0.1, 0)
           : OneIn(3) ? Between(0, 1)
                      : Scale(1e-3, 0.3);
  };
  const Option option{!with_dividends || !OneIn(4),
                      OneIn(2),
                      OneIn(3) ? Scale(1, 1e4) : Scale(70, 140),
                      100,
                      rate(),
                      rate(),
                      Scale(OneIn(4) ? 0.001 : 0.05, 5),
                      Scale(OneIn(4) ? 1e-4 : 0.1, 50)};
  std::vector<pricing::Dividend> dividends(with_dividends ? 1 + random_() % 6 : 0);
  for (pricing::Dividend& d : dividends)
    d = {Between(0, option.expiry_years), option.spot * Scale(0.002, 0.2)};
  return With(option, dividends);
}

Option OptionMaker::Listed() {
  Option option = OrdinaryBook(2, true, random_())[random_() % 2];
  if (OneIn(3)) option.dividend_yield = 0;
  std::vector<pricing::Dividend> dividends(1 + random_() % 8);
  const double gap = option.expiry_years / static_cast<double>(dividends.size());
  const double amount = Between(0.2, 4.2) / static_cast<double>(dividends.size());
  double date = Between(0, gap);
  for (pricing::Dividend& d : dividends) d = {std::exchange(date, date + gap), amount};
  return With(option, dividends);
}

Option OptionMaker::OnTheVerge() {
  const Option put{true,
                   false,
                   Between(45, 100),
                   100,
                   Between(0.01, 0.1),
                   OneIn(2) ? 0 : Between(0, 0.04),
                   Between(0.08, 0.4),
                   Between(0.5, 4.5)};
  const double gap = std::array{1.0 / 12, 0.25, 0.25, 0.5, 1.0}[random_() % 5];
  const double amount = put.strike * put.rate * gap * Between(0.3, 1.05);
  std::vector<pricing::Dividend> dividends(static_cast<size_t>(put.expiry_years / gap) + 1);
  double date = Between(0, gap);
  for (pricing::Dividend& d : dividends) d = {std::exchange(date, date + gap), amount};
  return With(put, dividends);
}

Option OptionMaker::With(Option option, std::vector<pricing::Dividend> dividends) {
  dividends.resize(pricing::Tidy(dividends));
  option.dividends = schedules_.emplace_back(std::move(dividends));
  return option;
}

Option OptionMaker::Stretched() {
  const auto rate = [&](double most) {
    return OneIn(6) ? 0 : OneIn(5) ? Between(-0.06, 0) : Scale(1e-3, most);
  };
  Option option{!OneIn(4),
                OneIn(2),
                0,
                100,
                rate(0.3),
                rate(0.5),
                Scale(0.025, 3),
                Scale(OneIn(4) ? 1e-4 : 0.05, 6)};
  const double deviation = option.volatility * std::sqrt(option.expiry_years);
  option.spot =
      OneIn(6) ? Scale(1, 1e4) : 100 * std::exp(Between(-2.5, 2.5) * std::min(deviation, 1.0));
  std::vector<pricing::Dividend> dividends(static_cast<size_t>(Scale(1, OneIn(4) ? 80 : 8)));
  const double most = std::min(option.spot, 100.0) *
                      Scale(1e-3, std::min(0.17, 0.6 / static_cast<double>(dividends.size())));
  for (pricing::Dividend& d : dividends) {
    const double share = OneIn(10) ? Scale(1e-6, 1) : OneIn(10) ? 1 : Between(0, 1);
    d = {option.expiry_years * share, most * Between(0.3, 1)};
  }
  return With(option, dividends);
}

std::vector<Option> OptionMaker::Chain() {
  const double spot = Scale(5, 800);
  const double level =
      std::clamp(std::lognormal_distribution(std::log(0.36), 0.4)(random_), 0.1, 1.5);
  const double borrow = OneIn(20) ? Between(0.02, 0.3) : 0.0025;
  const double amount = Between(0, 1) < 0.6 ? spot * Between(0.005, 0.06) / 4 : 0;
  std::vector<pricing::Dividend> dividends(11);
  double day = std::floor(Between(1, 92));
  for (pricing::Dividend& d : dividends) d = {std::exchange(day, day + 91) / 365, amount};
  const pricing::Schedule schedule = With({}, dividends).dividends;

  std::vector<Option> chain;
  for (const double days : {1, 3, 8, 15, 22, 29, 57, 85, 120, 176, 267, 386, 540, 750, 912}) {
    const double years = days / 365;
    const double offset = Between(0, 1);
    for (int i = 0; i < 20; ++i) {
      const double away = (std::floor(i / 2.0) + offset) / 2 - 2.5;
      chain.push_back({true, i % 2 == 1, spot,
                       spot * std::exp(away * std::min(level * std::sqrt(years), 0.35)),
                       0.045 - 0.003 * years, borrow,
                       level * (1 - 0.08 * away + 0.03 * away * away), years, schedule});
    }
  }
  return chain;
}

Option OptionMaker::OfTheMarket() {
  while (true) {
    const std::vector<Option> chain = Chain();
    const Option& o = chain[random_() % chain.size()];
    if (!o.dividends.empty() && o.dividends[0].years <= o.expiry_years) return o;
  }
}

Option OptionMaker::WithCurves(Option option) {
  const auto wander = [&](double& flat, pricing::Curve& curve) {
    const double swing = Scale(0.002, 0.04);
    std::vector<ZeroRate> points(2 + random_() % 12);
    const double gap = 2.5 * option.expiry_years / static_cast<double>(points.size());
    double years = 0;
    double area = 0;
    for (ZeroRate& point : points) {
      const double length = gap * Between(0.02, 1);
      years += length;
      area += length * (flat + Between(-swing, swing));
      point = {years, area / years};
    }
    flat = 0;
    curve = CurveOf(points);
  };
  const bool of_yields = OneIn(2);
  if (of_yields) wander(option.dividend_yield, option.yield_curve);
  if (!of_yields || OneIn(2)) wander(option.rate, option.rate_curve);
  return option;
}

pricing::Curve OptionMaker::CurveOf(const std::vector<ZeroRate>& points) {
  std::vector<pricing::CurvePoint>& curve = curves_.emplace_back();
  for (const auto& [years, rate] : points)
    curve.push_back(
        pricing::NextPoint(curve.empty() ? pricing::CurvePoint{} : curve.back(), years, rate));
  return curve;
}

pricing::Schedule OptionMaker::ReadSchedule(const std::string& text) {
  return With({}, PairsIn<pricing::Dividend>(text)).dividends;
}

pricing::Curve OptionMaker::ReadCurve(const std::string& text) {
  return CurveOf(PairsIn<ZeroRate>(text));
}

}  // namespace warpcalc::reference
