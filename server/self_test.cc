#include "server/self_test.h"

#include <cmath>
#include <future>

#include "gpu/bigint/calculator.h"
#include "gpu/core/error.h"
#include "gpu/pi/run.h"
#include "gpu/pricing/implied/solver.h"
#include "gpu/scan/job.h"

namespace warpcalc::server {
namespace {

absl::Status Run(Engine& engine, const Jobs& jobs) {
  const auto promise = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> outcome = promise->get_future();
  const absl::StatusOr<TaskId> task =
      engine.Submit({.jobs = jobs, .done = [promise](const absl::Status& status, const Usage&) {
                       promise->set_value(status);
                     }});
  return task.ok() ? outcome.get() : task.status();
}

template <class Passes>
absl::Status Finish(Engine& engine, Passes& passes) {
  for (Jobs jobs; !(jobs = passes.NextPass()).empty();) WARPCALC_RETURN_IF_ERROR(Run(engine, jobs));
  return absl::OkStatus();
}

absl::Status Expect(bool right, const std::string& what) {
  return right ? absl::OkStatus() : absl::InternalError("the self-test got a wrong " + what);
}

absl::Status TestPricing(Engine& engine) {
  static constexpr pricing::Dividend kDividend{27.0 / 365, 40};
  // For the formula, the boundary, the grid and, with so low a volatility, the slow grid.
  const std::vector<pricing::Option> options = {
      {false, false, 100, 100, 0.05, 0, 0.2, 1},
      {true, false, 100, 100, 0.05, 0, 0.2, 1},
      {true, true, 2900, 2800, 0, 0, 0.2, 28.0 / 365, {&kDividend, 1}},
      {false, false, 140, 100, 0, 0, 0.01, 27.0 / 365, {&kDividend, 1}}};
  const std::vector<double> prices = {5.573526, 6.090371, 124.3031, 0.151905};
  const pricing::OwnedBook all(options);
  pricing::Book plain = all.book().Rows(0, 2);

  pricing::Pricer by_auto(all.book(), {.greeks = true});
  pricing::Pricer by_tree(plain, {pricing::TreeSettings{pricing::TreeKind::kSmooth, 512}});
  for (pricing::Pricer* pricer : {&by_auto, &by_tree}) {
    WARPCALC_RETURN_IF_ERROR(Finish(engine, *pricer));
    const std::vector<double>& got = pricer->results().values;
    for (size_t row = 0; row < got.size(); ++row)
      WARPCALC_RETURN_IF_ERROR(Expect(std::fabs(got[row] - prices[row]) < 1e-3, "price"));
  }
  plain.volatility = {prices};
  pricing::ImpliedSolver solver(plain);
  WARPCALC_RETURN_IF_ERROR(Finish(engine, solver));
  return Expect(std::ranges::all_of(solver.results().values,
                                    [](double v) { return std::fabs(v - 0.2) < 1e-5; }),
                "implied volatility");
}

absl::Status TestPi(Engine& engine) {
  for (const auto& [method, hits] :
       {std::pair(pi::Method::kPlain, 78696U), {pi::Method::kSobol, 78499U}}) {
    pi::Run run(method, {.seed = 1, .first = 0, .last = 99'999}, std::nullopt);
    WARPCALC_RETURN_IF_ERROR(Finish(engine, run));
    WARPCALC_RETURN_IF_ERROR(Expect(run.total().hits == hits, "count of hits"));
  }
  return absl::OkStatus();
}

absl::Status TestScan(Engine& engine) {
  const std::vector<double> items(10'000, 0.5);
  std::vector<double> sums(items.size());
  scan::Scanner scanner({.type = scan::ItemType::kF64});
  scanner.Begin({.items = std::as_bytes(std::span(items)),
                 .results = std::as_writable_bytes(std::span(sums))});
  WARPCALC_RETURN_IF_ERROR(Run(engine, {&scanner}));
  return Expect(
      std::ranges::all_of(sums, [sum = 0.0](double got) mutable { return got == (sum += 0.5); }),
      "sum");
}

// 2^127 - 1 is prime, so by Fermat every number is its own power.
absl::Status TestBigint(Engine& engine, const DeviceInfo& device) {
  using bigint::Operation;
  const std::array<__uint128_t, 2> values = {~__uint128_t{0} / 2, ~__uint128_t{0} / 7};
  const bigint::Integer prime(false, std::as_bytes(std::span(values).first(1)));
  const bigint::Integer x(false, std::as_bytes(std::span(values).last(1)));
  const bigint::Integer one = bigint::Integer::One();
  const std::vector<std::pair<bigint::Row, bigint::Integer>> cases = {
      {{Operation::kModExp, x, prime, prime}, x},
      {{Operation::kIsPrime, prime}, one},
      {{Operation::kGcd, x, prime}, one},
      {{Operation::kDivMod, prime, prime}, one},
      {{Operation::kMultiply, one, x}, x}};
  bigint::Calculator calculator(
      {static_cast<uint32_t>(cases.size()), [&](uint32_t row) { return cases[row].first; }},
      device.fast_fp64);
  WARPCALC_RETURN_IF_ERROR(Finish(engine, calculator));
  for (uint32_t row = 0; row < cases.size(); ++row) {
    WARPCALC_RETURN_IF_ERROR(Expect(std::ranges::equal(calculator.answer(row).result.magnitude(),
                                                       cases[row].second.magnitude()),
                                    "big integer"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunSelfTest(Engine& engine, const DeviceInfo& device) {
  WARPCALC_RETURN_IF_ERROR(TestPricing(engine));
  WARPCALC_RETURN_IF_ERROR(TestPi(engine));
  WARPCALC_RETURN_IF_ERROR(TestScan(engine));
  return TestBigint(engine, device);
}

}  // namespace warpcalc::server
