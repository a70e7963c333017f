// warpcalc-reference [--greeks]: prices options with the tests' independent solver, for jobs.py.
//
// Each line of input is `style type spot strike rate dividend_yield volatility expiry_years
// dividends`. A rate may be a curve, `years:rate;years:rate`, and dividends are `years:amount;...`
// or `-`. Each line of output has the price, then any Greeks, each followed by its uncertainty.
#include <iostream>

#include "absl/strings/str_format.h"
#include "tests/reference/option_maker.h"
#include "tests/reference/pde.h"

namespace warpcalc::reference {
namespace {

std::vector<pricing::Option> ReadOptions(std::istream& input, OptionMaker& maker) {
  const auto read_rate = [&](const std::string& text, double& flat, pricing::Curve& curve) {
    if (text.find(':') == std::string::npos) {
      flat = std::stod(text);
    } else {
      curve = maker.ReadCurve(text);
    }
  };
  std::vector<pricing::Option> options;
  for (std::string style; input >> style;) {
    pricing::Option& o = options.emplace_back();
    std::string type;
    std::string rate;
    std::string yield;
    std::string dividends;
    if (!(input >> type >> o.spot >> o.strike >> rate >> yield >> o.volatility >> o.expiry_years >>
          dividends))
      throw std::runtime_error(absl::StrFormat("option %d is incomplete", options.size()));
    o.american = style == "american";
    o.call = type == "call";
    read_rate(rate, o.rate, o.rate_curve);
    read_rate(yield, o.dividend_yield, o.yield_curve);
    if (dividends != "-") o.dividends = maker.ReadSchedule(dividends);
  }
  return options;
}

void PrintReferences(bool with_greeks) {
  OptionMaker maker;
  const std::vector<pricing::Option> options = ReadOptions(std::cin, maker);
  const std::vector<Estimate> prices = SolveAll(options);
  const auto greeks = with_greeks ? SolveAllForGreeks(options) : std::vector<GreekEstimates>();
  for (size_t row = 0; row < options.size(); ++row) {
    absl::PrintF("%.12g %.2g", prices[row].value, prices[row].uncertainty);
    if (with_greeks) {
      for (const Estimate& greek : greeks[row])
        absl::PrintF(" %.12g %.2g", greek.value, greek.uncertainty);
    }
    absl::PrintF("\n");
  }
}

}  // namespace
}  // namespace warpcalc::reference

int main(int argc, char** argv) try {
  warpcalc::reference::PrintReferences(argc > 1 && std::string_view(argv[1]) == "--greeks");
} catch (const std::exception& error) {
  std::cerr << "warpcalc-reference: " << error.what() << '\n';
  return 1;
}
