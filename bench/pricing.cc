#include "tests/reference/pricing.h"

#include <array>
#include <cmath>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "gpu/pricing/implied/solver.h"
#include "tests/reference/pde.h"

namespace warpcalc::bench {
namespace {

using pricing::Option;

constexpr int kSteps = 2048;

pricing::Book BookOf(const std::vector<Option>& options) {
  return {static_cast<uint32_t>(options.size()), [&options](uint32_t row) { return options[row]; }};
}

std::vector<Option> Ordinary(const Harness& harness, size_t rows, bool american = true) {
  return reference::OrdinaryBook(rows / (harness.on_gpu() ? 1 : 500), american, 1);
}

// Checks `checked` rows, spread over the book, against `truth`, and that every row has a price.
Result Price(Harness& harness, const std::vector<Option>& book,
             const pricing::PricerSettings& settings, size_t checked, double bound,
             const std::function<double(const Option&)>& truth) {
  pricing::Pricer pricer(BookOf(book), settings);
  double worst = 0;
  const double seconds = harness.MeasurePasses(
      [&] { return pricer.NextPass(); },
      [&] {
        Require(std::ranges::count(pricer.statuses(), pricing::RowStatus::kOk) == std::ssize(book),
                "a row's status");
        for (size_t row = 0; row < book.size(); row += book.size() / checked | 1) {
          worst = std::max(worst, std::fabs(pricer.prices()[row] - truth(book[row])) * 100 /
                                      std::max(book[row].strike, 100.0));
          Require(worst <= bound, "row " + std::to_string(row));
        }
      });
  return {static_cast<double>(book.size()) / seconds, "options/s",
          absl::StrFormat("worst error seen %.1e", worst)};
}

double ByPde(const Option& option) { return reference::SolvePde(option).price; }

Result Crr(Harness& harness, bool american) {
  return Price(harness, Ordinary(harness, american ? 1'000'003 : 4'000'037, american),
               {pricing::TreeSettings{pricing::TreeKind::kCrr, kSteps}}, 500, 1e-9,
               [](const Option& option) { return reference::FullTree(option, kSteps); });
}

Result Auto(Harness& harness) {
  return Price(harness, Ordinary(harness, 1'000'003), {}, 20, 1e-5, ByPde);
}

Result Lone(Harness& harness) {
  const Result result =
      Price(harness, {{true, false, 100, 105, 0.04, 0.02, 0.3, 1}}, {}, 1, 1e-5, ByPde);
  return {1 / result.value, "s"};
}

Result Dividends(Harness& harness) {
  std::vector<Option> book = Ordinary(harness, 200'003);
  std::vector<std::array<pricing::Dividend, 4>> schedules(book.size());
  for (size_t row = 0; row < book.size(); ++row) {
    for (int i = 0; i < 4; ++i) schedules[row][i] = {book[row].expiry_years * (i + 1) / 5, 0.75};
    book[row].dividends = schedules[row];
  }
  return Price(harness, book, {}, 20, 5e-4, ByPde);
}

std::vector<double> PricesOf(Harness& harness, const std::vector<Option>& book) {
  pricing::Pricer pricer(BookOf(book), {});
  harness.MeasurePasses([&] { return pricer.NextPass(); }, [] {});
  return pricer.prices();
}

// A row that is exercised, or worth less than a double can add to its lower bound, has no
// volatility.
Result ImpliedVolatility(Harness& harness) {
  std::vector<Option> book = Ordinary(harness, 1'000'003);
  const std::vector<double> prices = PricesOf(harness, book);
  pricing::ImpliedSolver solver(BookOf(book), [&](uint32_t row) { return prices[row]; });
  size_t solved = 0;
  const double seconds = harness.MeasurePasses(
      [&] { return solver.NextPass(); },
      [&] {
        for (size_t row = 0; row < book.size(); ++row) {
          const bool found = solver.statuses()[row] == pricing::RowStatus::kOk;
          Require(found || solver.statuses()[row] == pricing::RowStatus::kNotIdentifiable,
                  "the status of row " + std::to_string(row));
          book[row].volatility = found ? solver.volatilities()[row] : 0;
          solved += found ? 1 : 0;
        }
        const std::vector<double> again = PricesOf(harness, book);
        for (size_t row = 0; row < book.size(); ++row)
          Require(std::fabs(again[row] - prices[row]) <= 1e-5,
                  "the round trip of row " + std::to_string(row));
      });
  return {static_cast<double>(book.size()) / seconds, "options/s",
          absl::StrFormat("%d of %d identifiable", solved, book.size())};
}

}  // namespace

std::vector<Benchmark> PricingBenchmarks() {
  return {{"price_crr_european", [](Harness& harness) { return Crr(harness, false); }},
          {"price_crr_american", [](Harness& harness) { return Crr(harness, true); }},
          {"price_auto_american", Auto},
          {"price_auto_lone", Lone},
          {"price_dividends_american", Dividends},
          {"implied_vol_american", ImpliedVolatility}};
}

void PrintPricingErrors(Harness& harness) {
  const std::vector<Option> book = Ordinary(harness, 50'000);
  std::vector<double> truth(100);
  std::transform(book.begin(), book.begin() + std::ssize(truth), truth.begin(), ByPde);
  const auto print = [&](const char* name, const pricing::PricerSettings& settings) {
    pricing::Pricer pricer(BookOf(book), settings);
    double worst = 0;
    const double seconds = harness.MeasurePasses(
        [&] { return pricer.NextPass(); },
        [&] {
          for (size_t row = 0; row < truth.size(); ++row)
            worst = std::max(worst, std::fabs(pricer.prices()[row] - truth[row]));
        });
    absl::PrintF("%s,%d,%.3g,%.2g\n", name, settings.tree ? settings.tree->steps : 0,
                 static_cast<double>(book.size()) / seconds, worst);
  };
  absl::PrintF("method,steps,options_per_second,worst_error\n");
  print("auto", {});
  for (const int steps : {128, 512, 2048, 8192}) {
    print("crr", {pricing::TreeSettings{pricing::TreeKind::kCrr, steps}});
    print("lr", {pricing::TreeSettings{pricing::TreeKind::kLeisenReimer, steps + 1}});
    print("smooth", {pricing::TreeSettings{pricing::TreeKind::kSmooth, steps}});
  }
}

}  // namespace warpcalc::bench
