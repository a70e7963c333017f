#include "tests/reference/pricing.h"

#include <cmath>

#include "bench/harness.h"
#include "gpu/pricing/job.h"

namespace warpcalc::bench {
namespace {

constexpr int kSteps = 2048;
constexpr size_t kCheckedRows = 500;

Result PriceOnTree(Harness& harness, bool american) {
  const size_t rows = (american ? 1'000'003 : 4'000'037) / (harness.on_gpu() ? 1 : 500);
  const std::vector<pricing::Option> book = reference::OrdinaryBook(rows, american, 1);
  pricing::Pricer pricer({static_cast<uint32_t>(rows), [&](uint32_t row) { return book[row]; }},
                         kSteps);
  const double seconds = harness.Measure(pricer.jobs(), [&] {
    for (size_t row = 0; row < rows; row += rows / kCheckedRows | 1) {
      Require(std::fabs(pricer.prices()[row] - reference::FullTree(book[row], kSteps)) <= 1e-9,
              "row " + std::to_string(row) + " against the full tree");
    }
  });
  return {static_cast<double>(rows) / seconds, "options/s"};
}

}  // namespace

std::vector<Benchmark> PricingBenchmarks() {
  return {{"price_crr_european", [](Harness& harness) { return PriceOnTree(harness, false); }},
          {"price_crr_american", [](Harness& harness) { return PriceOnTree(harness, true); }}};
}

}  // namespace warpcalc::bench
