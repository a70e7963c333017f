#include "tests/reference/pricing.h"

#include <array>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "gpu/pricing/implied/solver.h"
#include "tests/reference/heston.h"
#include "tests/reference/option_maker.h"
#include "tests/reference/pde.h"

namespace warpcalc::bench {
namespace {

using pricing::Option;

constexpr int kSteps = 2048;

// Gives the references by which some options' prices are held to a bound.
using Truth = std::function<decltype(reference::SolveToJudge)>;

std::vector<Option> Ordinary(const Harness& harness, size_t rows, bool american = true) {
  return reference::OrdinaryBook(rows / (harness.on_gpu() ? 1 : 500), american, 1);
}

// Checks that every row has a price, and a sample of them against `truth`. The bound is per 100 of
// strike.
Result Price(Harness& harness, const std::vector<Option>& book,
             const pricing::PricerSettings& settings, double bound, const Truth& truth) {
  const pricing::OwnedBook columns(book);
  pricing::Pricer pricer(columns.book(), settings);
  std::vector<size_t> rows(book.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::shuffle(rows, std::mt19937_64(book.size()));
  rows.resize(std::min<size_t>(rows.size(), harness.on_gpu() ? 1000 : 20));
  std::vector<Option> sample(rows.size());
  std::ranges::transform(rows, sample.begin(), [&](size_t row) { return book[row]; });

  double worst = 0;
  const double seconds = harness.MeasureTasks(
      [&] { return pricer.NextJobs(); },
      [&] {
        const pricing::Results& results = pricer.results();
        Require(std::ranges::count(results.statuses, pricing::RowStatus::kOk) == std::ssize(book),
                "a row's status");
        std::vector<double> prices(rows.size());
        std::ranges::transform(rows, prices.begin(),
                               [&](size_t row) { return results.values[row]; });
        const std::vector<reference::Estimate> expected = truth(sample, prices, bound);
        for (size_t i = 0; i < rows.size(); ++i) {
          const double scale = sample[i].strike / 100;
          const double error = std::fabs(prices[i] - expected[i].value);
          Require(error <= bound * scale + expected[i].uncertainty,
                  "row " + std::to_string(rows[i]));
          worst = std::max(worst, error / scale);
        }
      });
  return {static_cast<double>(book.size()) / seconds, "options/s",
          absl::StrFormat("worst error of %d is %.1e", rows.size(), worst)};
}

Result Crr(Harness& harness, bool american) {
  return Price(harness, Ordinary(harness, american ? 1'000'003 : 4'000'037, american),
               {pricing::TreeSettings{pricing::TreeKind::kCrr, kSteps}}, 1e-9,
               [](const std::vector<Option>& sample, const std::vector<double>& /*prices*/,
                  double /*bound*/) {
                 std::vector<reference::Estimate> prices(sample.size());
                 for (size_t i = 0; i < sample.size(); ++i)
                   prices[i] = {reference::FullTree(sample[i], kSteps), 0};
                 return prices;
               });
}

Result Auto(Harness& harness) {
  return Price(harness, Ordinary(harness, 1'000'003), {}, 1e-5, reference::SolveToJudge);
}

Result Lone(Harness& harness) {
  const Result result = Price(harness, {{true, false, 100, 105, 0.04, 0.02, 0.3, 1}}, {}, 1e-5,
                              reference::SolveToJudge);
  return {1 / result.value, "s"};
}

Result Dividends(Harness& harness) {
  std::vector<Option> book = Ordinary(harness, 200'003);
  std::vector<std::array<pricing::Dividend, 4>> schedules(book.size());
  for (size_t row = 0; row < book.size(); ++row) {
    for (int i = 0; i < 4; ++i) schedules[row][i] = {book[row].expiry_years * (i + 1) / 5, 0.75};
    book[row].dividends = schedules[row];
  }
  return Price(harness, book, {}, 5e-4, reference::SolveToJudge);
}

// The listed market's contracts that have a dividend before their expiry.
Result MarketDividends(Harness& harness) {
  reference::OptionMaker maker(1);
  std::vector<Option> book;
  for (int underlying = 0; underlying < (harness.on_gpu() ? 5000 : 20); ++underlying) {
    std::ranges::copy_if(maker.Chain(), std::back_inserter(book),
                         [](const Option& o) { return !pricing::Trimmed(o).dividends.empty(); });
  }
  return Price(harness, book, {}, 5e-4, reference::SolveToJudge);
}

// Each row has parameters of its own. They are drawn independently, so evenly spaced rows are a
// random sample.
Result Heston(Harness& harness) {
  std::mt19937_64 random(1);
  std::vector<reference::HestonOption> book(harness.on_gpu() ? 1'000'003 : 2'003);
  std::ranges::generate(book, [&] { return reference::OrdinaryHeston(random); });
  const pricing::OwnedBook columns = reference::ColumnsOf(book);
  pricing::Pricer pricer(columns.book(), {});
  const size_t checked = harness.on_gpu() ? 1000 : 20;
  double worst = 0;
  const double seconds = harness.MeasureTasks(
      [&] { return pricer.NextJobs(); },
      [&] {
        const pricing::Results& results = pricer.results();
        Require(std::ranges::count(results.statuses, pricing::RowStatus::kOk) == std::ssize(book),
                "a row's status");
        for (size_t i = 0; i < checked; ++i) {
          const size_t row = i * (book.size() - 1) / (checked - 1);
          const double error = std::fabs(results.values[row] - reference::HestonPrice(book[row])) /
                               book[row].option.strike;
          Require(error <= 1e-8, "row " + std::to_string(row));
          worst = std::max(worst, error);
        }
      });
  return {static_cast<double>(book.size()) / seconds, "options/s",
          absl::StrFormat("worst error of %d is %.1e of the strike", checked, worst)};
}

std::vector<double> PricesOf(Harness& harness, const std::vector<Option>& book) {
  const pricing::OwnedBook columns(book);
  pricing::Pricer pricer(columns.book(), {});
  harness.MeasureTasks([&] { return pricer.NextJobs(); }, [] {});
  return pricer.results().values;
}

// For the first rows that have a volatility. The bound is that of a price and of a round trip.
void RequireQuotes(const std::vector<Option>& book, const std::vector<double>& quotes,
                   size_t count) {
  constexpr double kBound = 2e-5;
  std::vector<Option> sample;
  std::vector<double> wanted;
  for (size_t row = 0; sample.size() < count; ++row) {
    if (book.at(row).volatility == 0) continue;
    sample.push_back(book[row]);
    wanted.push_back(quotes[row]);
  }
  const std::vector<reference::Estimate> got = reference::SolveToJudge(sample, wanted, kBound);
  for (size_t i = 0; i < count; ++i) {
    Require(
        std::fabs(got[i].value - wanted[i]) <= kBound * sample[i].strike / 100 + got[i].uncertainty,
        "the independent price at an implied volatility");
  }
}

// A row that is exercised, or worth less than a double can add to its lower bound, has no
// volatility.
Result ImpliedVolatility(Harness& harness) {
  std::vector<Option> book = Ordinary(harness, 1'000'003);
  const std::vector<double> prices = PricesOf(harness, book);
  const pricing::OwnedBook columns(book);
  pricing::BookView quotes = columns.book();
  quotes.volatility = {prices};
  pricing::ImpliedSolver solver(quotes);
  size_t solved = 0;
  const double seconds = harness.MeasureTasks(
      [&] { return solver.NextJobs(); },
      [&] {
        for (size_t row = 0; row < book.size(); ++row) {
          const bool found = solver.results().statuses[row] == pricing::RowStatus::kOk;
          Require(found || solver.results().statuses[row] == pricing::RowStatus::kNotIdentifiable,
                  "the status of row " + std::to_string(row));
          book[row].volatility = found ? solver.results().values[row] : 0;
          solved += found ? 1 : 0;
        }
        const std::vector<double> again = PricesOf(harness, book);
        for (size_t row = 0; row < book.size(); ++row)
          Require(std::fabs(again[row] - prices[row]) <= 1e-5,
                  "the round trip of row " + std::to_string(row));
        RequireQuotes(book, prices, harness.on_gpu() ? 1000 : 20);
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
          {"price_market_dividends", MarketDividends},
          {"price_heston", Heston},
          {"implied_vol_american", ImpliedVolatility}};
}

void PrintPricingErrors(Harness& harness) {
  const std::vector<Option> book = Ordinary(harness, 50'000);
  const pricing::OwnedBook columns(book);
  const std::vector<reference::Estimate> truth =
      reference::SolveAll({book.begin(), book.begin() + 100});
  const auto print = [&](const char* name, const pricing::PricerSettings& settings) {
    pricing::Pricer pricer(columns.book(), settings);
    double worst = 0;
    const double seconds = harness.MeasureTasks(
        [&] { return pricer.NextJobs(); },
        [&] {
          for (size_t row = 0; row < truth.size(); ++row)
            worst = std::max(worst, std::fabs(pricer.results().values[row] - truth[row].value));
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
