#include "tests/workloads/pricing/pricing_cases.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "gpu/pricing/implied/solver.h"
#include "tests/reference/pde.h"

namespace warpcalc::testing {

using pricing::Option;

std::vector<Quote> PricingTest::PriceColumns(const pricing::OwnedBook& columns,
                                             const pricing::PricerSettings& settings) {
  pricing::Pricer pricer(columns.book(), settings);
  RunToEnd(pricer);
  const pricing::Results& results = pricer.results();
  std::vector<Quote> quotes(columns.book().rows);
  for (size_t row = 0; row < quotes.size(); ++row) {
    quotes[row] = {results.values[row], results.statuses[row], results.methods[row]};
    if (!settings.greeks) continue;
    const auto& [delta, gamma, theta, vega, rho] = results.greeks;
    quotes[row].greeks = {delta[row], gamma[row], theta[row], vega[row], rho[row]};
    quotes[row].exercise_now = results.exercise_now[row] != 0;
  }
  return quotes;
}

pricing::Results PricingTest::Imply(const pricing::OwnedBook& columns,
                                    const std::vector<double>& prices) {
  pricing::BookView quotes = columns.book();
  quotes.volatility = {prices};
  pricing::ImpliedSolver solver(quotes);
  RunToEnd(solver);
  return solver.results();
}

void PricingTest::Sweep(const std::function<Option()>& make, double bound) {
  const std::vector<Option> book = SweptBook(40, make);
  const std::vector<Quote> quotes = Price(book);
  std::vector<double> prices(book.size());
  std::ranges::transform(quotes, prices.begin(), &Quote::price);
  const std::vector<reference::Estimate> expected = reference::SolveToJudge(book, prices, bound);
  double worst = 0;
  size_t sharp = 0;
  for (size_t row = 0; row < book.size(); ++row) {
    const double scale = std::max(book[row].strike, expected[row].value) / 100;
    EXPECT_EQ(quotes[row].status, pricing::RowStatus::kOk) << Describe(book[row]);
    EXPECT_NEAR(quotes[row].price, expected[row].value, bound * scale + expected[row].uncertainty)
        << Describe(book[row]);
    if (expected[row].uncertainty > bound * scale / 4) continue;
    worst = std::max(worst, std::fabs(quotes[row].price - expected[row].value) / scale);
    ++sharp;
  }
  EXPECT_GT(sharp, book.size() * 9 / 10);
  absl::PrintF("worst error %.1e over the %d of %d cases with a sharp reference\n", worst, sharp,
               book.size());
}

size_t SweptRows(size_t rows) {
  const char* const wanted = std::getenv("WARPCALC_SWEEP");
  return wanted != nullptr ? std::stoul(wanted) : rows;
}

std::vector<Option> SweptBook(size_t rows, const std::function<Option()>& make) {
  std::vector<Option> book(SweptRows(rows));
  std::ranges::generate(book, make);
  return book;
}

double Slope(const std::function<double(double)>& f, double step) {
  return (8 * (f(step) - f(-step)) - (f(2 * step) - f(-2 * step))) / (12 * step);
}

double Curvature(const std::function<double(double)>& f, double step) {
  return (16 * (f(step) + f(-step)) - (f(2 * step) + f(-2 * step)) - 30 * f(0)) /
         (12 * step * step);
}

std::string Describe(const Option& o) {
  const auto rates = [](double flat, pricing::Curve curve) {
    std::string text = curve.empty() ? absl::StrFormat("%.12g", flat) : "";
    for (const pricing::CurvePoint& point : curve)
      text += absl::StrFormat("%.12g:%.12g;", point.years, flat + point.area / point.years);
    return text;
  };
  std::string text =
      absl::StrFormat("%s %s %.12g %.12g %s %s %.12g %.12g ", o.american ? "american" : "european",
                      o.call ? "call" : "put", o.spot, o.strike, rates(o.rate, o.rate_curve),
                      rates(o.dividend_yield, o.yield_curve), o.volatility, o.expiry_years);
  for (const pricing::Dividend& d : o.dividends)
    text += absl::StrFormat("%.12g:%.12g;", d.years, d.amount);
  return o.dividends.empty() ? text + "-" : text;
}

std::vector<Published> FromReferenceData(const std::string& file, OptionMaker& maker) {
  std::vector<Published> rows;
  for (auto& cells : ReferenceTable("pricing/" + file)) {
    Published& row = rows.emplace_back(Published{.cells = cells});
    row.option = {cells.at("style") == "american",
                  cells.at("type") == "call",
                  row.number("spot"),
                  row.number("strike"),
                  row.number("rate", 0),
                  row.number("dividend_yield", 0),
                  row.number("volatility"),
                  row.number("expiry_years"),
                  maker.ReadSchedule(cells["dividends"]),
                  maker.ReadCurve(cells["curve"])};
  }
  return rows;
}

}  // namespace warpcalc::testing
