#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "bench/peers.h"
#include "gpu/core/bytes.h"
#include "gpu/pricing/paths/simulator.h"
#include "tests/reference/heston.h"

namespace warpcalc::bench {
namespace {

using pricing::paths::Contract;

// By a recursion on the average's density.
constexpr double kAsianPrice = 7.4660216641;
constexpr Contract kAsian{.option = {false, true, 100, 100, 0.04, 0.01, 0.3, 1},
                          .product = pricing::paths::Product::kAsianArithmetic,
                          .date_count = kCurandSteps};
constexpr Contract kHeston{.option = {false, true, 100, 100, 0.05, 0, 0, kCurandHestonYears},
                           .model = pricing::Model::kHeston,
                           .heston = {0.04, 1.5, 0.04, 0.6, -0.7}};

// Both sides price the same option. Ours is charged for its Sobol points, its bridge and its
// control variate, and gets no credit for the error that they save.
Result AgainstCurand(Harness& harness, const Contract& contract, double right,
                     void (*peer)(const Batch&, CudaStreamHandle)) {
  const uint64_t units = uint64_t{harness.device().processors} * 16;
  const uint64_t paths = units * kCurandPathsPerUnit;
  const auto require_right = [&](double price, double error) {
    Require(std::fabs(price - right) < 4 * error, absl::StrFormat("%g for %g", price, right));
  };

  pricing::paths::Plan plan(contract);
  Require(
      plan.Check() == pricing::RowStatus::kOk && plan.PrepareToWalk() == pricing::RowStatus::kOk,
      "the plan");
  const pricing::paths::Estimator estimator(plan, /*greeks=*/false);
  double steps = 0;
  for (int run = 0; run < pricing::paths::Estimator::CountRuns(contract.model, false); ++run)
    steps += estimator.RunAt(run).steps();
  pricing::paths::Simulator simulator({&contract, 1}, {.paths = paths,
                                                       .always_simulate = true,
                                                       .device = DeviceKind::kCuda,
                                                       .processors = harness.device().processors});
  pricing::paths::Value price;
  const double seconds = harness.MeasureTasks([&] { return simulator.NextJobs(); },
                                              [&] {
                                                price = simulator.results()[0].figures[0];
                                                require_right(price.mean, price.error);
                                              });

  const auto n = static_cast<double>(paths);
  double their_error = 0;
  const double their_seconds = harness.MeasurePeer(
      peer, units, {}, 2 * sizeof(double), [&](std::span<const std::byte> memory) {
        const double mean = Load<double>(memory) / n;
        their_error = std::sqrt((Load<double>(memory, sizeof(double)) / n - mean * mean) / n);
        require_right(mean, their_error);
      });
  const double ours = n * steps / seconds;
  const double theirs = n * kCurandSteps / their_seconds;
  return {ours / theirs, "ratio",
          absl::StrFormat("%.0f G steps/s, error %.1e; cuRAND %.0f, error %.1e", ours / 1e9,
                          price.error, theirs / 1e9, their_error)};
}

Result Asian(Harness& harness) { return AgainstCurand(harness, kAsian, kAsianPrice, CurandAsian); }

Result Heston(Harness& harness) {
  return AgainstCurand(harness, kHeston, reference::HestonPrice({kHeston.option, kHeston.heston}),
                       CurandHeston);
}

}  // namespace

std::vector<Benchmark> SimulationBenchmarks() {
  return {{"paths_asian_vs_curand", Asian, /*needs_gpu=*/true},
          {"paths_heston_vs_curand", Heston, /*needs_gpu=*/true}};
}

}  // namespace warpcalc::bench
