#include "tests/workloads/pricing_cases.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "tests/reference/pricing.h"

namespace warpcalc::testing {

using pricing::Option;

std::vector<Quote> PricingTest::Price(const std::vector<Option>& book,
                                      const pricing::PricerSettings& settings) {
  pricing::Pricer pricer(
      {static_cast<uint32_t>(book.size()), [&](uint32_t row) { return book[row]; }}, settings);
  for (Jobs jobs; !(jobs = pricer.NextPass()).empty();) Run(jobs);
  std::vector<Quote> quotes(book.size());
  for (size_t row = 0; row < book.size(); ++row) {
    quotes[row] = {pricer.prices()[row], pricer.statuses()[row], pricer.methods()[row],
                   settings.greeks ? pricer.greeks()[row] : pricing::Greeks{}};
  }
  return quotes;
}

std::string Describe(const Option& o) {
  std::string text =
      absl::StrFormat("%s %s (%.9g, %.9g, %.9g, %.9g, %.9g, %.9g)",
                      o.american ? "American" : "European", o.call ? "call" : "put", o.spot,
                      o.strike, o.rate, o.dividend_yield, o.volatility, o.expiry_years);
  for (const pricing::Dividend& d : o.dividends)
    text += absl::StrFormat(" %.6g:%.6g", d.years, d.amount);
  return text;
}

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
  Option option = reference::OrdinaryBook(2, true, random_())[random_() % 2];
  if (OneIn(3)) option.dividend_yield = 0;
  std::vector<pricing::Dividend> dividends(1 + random_() % 8);
  const double gap = option.expiry_years / static_cast<double>(dividends.size());
  const double amount = Between(0.2, 4.2) / static_cast<double>(dividends.size());
  double date = Between(0, gap);
  for (pricing::Dividend& d : dividends) d = {std::exchange(date, date + gap), amount};
  return With(option, dividends);
}

Option OptionMaker::With(Option option, std::vector<pricing::Dividend> dividends) {
  dividends.resize(pricing::Tidy(dividends));
  option.dividends = schedules_.emplace_back(std::move(dividends));
  return option;
}

std::vector<OptionMaker::Published> OptionMaker::FromReferenceData(const std::string& file) {
  std::vector<Published> rows;
  for (auto& row : ReferenceTable("pricing/" + file)) {
    const auto number = [&](const char* name) { return std::stod(row.at(name)); };
    const std::vector<std::string> words =
        absl::StrSplit(row["dividends"], absl::ByAnyChar(":;"), absl::SkipEmpty());
    std::vector<pricing::Dividend> dividends;
    for (size_t i = 0; i < words.size(); i += 2)
      dividends.push_back({std::stod(words[i]), std::stod(words.at(i + 1))});
    const Option option{row.at("style") == "american",
                        row.at("type") == "call",
                        number("spot"),
                        number("strike"),
                        number("rate"),
                        number("dividend_yield"),
                        number("volatility"),
                        number("expiry_years")};
    rows.push_back({With(option, dividends), number("reference"),
                    row.contains("tolerance") ? number("tolerance") : 1e-6});
  }
  return rows;
}

}  // namespace warpcalc::testing
