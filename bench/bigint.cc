#include "tests/reference/bigint.h"

#include <random>

#include "absl/strings/str_format.h"
#include "bench/harness.h"
#include "gpu/bigint/decimal_jobs.h"
#include "gpu/bigint/fold.h"
#include "gpu/core/clock.h"
#include "gpu/core/sizes.h"
#include "gpu/device/cpu_device.h"
#include "gpu/device/cuda_device.h"
#include "gpu/engine/engine.h"
#include "tests/reference/every_core.h"

namespace warpcalc::bench {
namespace {

using bigint::Operation;
using reference::BigintCase;

constexpr size_t kCheckedRows = 1000;

struct Work {
  Operation op;
  uint64_t bits;  // of a; the others have as many unless they are given
  uint64_t b_bits = 0;
  std::function<void(BigintCase&)> adjust;
  bool integer_only = false;  // as on a card with slow fp64
};

// Every row has its own random operands, all of full length. A modulus is odd.
BigintCase Draw(const Work& work, gmp_randclass& random) {
  const auto draw = [&](uint64_t bits) {
    return mpz_class(random.get_z_bits(bits) | mpz_class(1) << (bits - 1));
  };
  BigintCase row{work.op, draw(work.bits), draw(work.b_bits > 0 ? work.b_bits : work.bits)};
  if (bigint::OperandsOf(work.op)[2]) row.m = draw(work.bits) | 1;
  if (work.adjust) work.adjust(row);
  return row;
}

// The rows that fill the card so many times, less one.
size_t RowsFor(const Harness& harness, const BigintCase& row, double waves) {
  const std::vector cases = {row};
  bigint::Calculator calculator(reference::RowsOf(cases), harness.device().fast_fp64);
  const JobShape shape = calculator.NextJobs()[0]->Shape(DeviceKind::kCuda);
  const double rows = waves * shape.units_per_multiprocessor * harness.device().processors;
  return static_cast<size_t>(std::max((harness.on_gpu() ? rows : rows / 32) - 1, 1.0));
}

// Compares evenly spaced rows with GMP, on every core, and returns GMP's seconds for one row.
double CheckSample(const std::vector<BigintCase>& cases, const bigint::Calculator& calculator) {
  const size_t apart = std::max<size_t>(cases.size() / kCheckedRows, 1);
  const auto check = [&](size_t row) {
    const double start = Now();
    const reference::BigintAnswer expected = cases[row].Answer();
    const double seconds = Now() - start;
    Require(reference::FromAnswer(calculator.answer(row)) == expected,
            "row " + std::to_string(row) + " against GMP");
    return seconds;
  };
  // The first rows are timed with the other cores idle.
  double seconds = 0;
  size_t timed = 0;
  while (timed * apart < cases.size() && seconds < 0.1) seconds += check(timed++ * apart);
  reference::OnEveryCore(DivideRoundingUp(cases.size(), apart) - timed,
                         [&](size_t i) { check((timed + i) * apart); });
  return seconds / static_cast<double>(timed);
}

Result Compute(Harness& harness, const Work& work, double waves) {
  gmp_randclass random(gmp_randinit_default);
  std::vector<BigintCase> cases = {Draw(work, random)};
  const size_t rows = waves == 0 ? 1 : RowsFor(harness, cases[0], waves);
  while (cases.size() < rows) cases.push_back(Draw(work, random));

  bigint::Calculator calculator(reference::RowsOf(cases),
                                harness.device().fast_fp64 && !work.integer_only);
  double gmp_seconds = 0;  // for one row
  const double seconds = harness.MeasureTasks(
      [&] { return calculator.NextJobs(); }, [&] { gmp_seconds = CheckSample(cases, calculator); });
  if (waves == 0) return {seconds, "s", absl::StrFormat("GMP on one core %.3g s", gmp_seconds)};
  return {static_cast<double>(rows) / seconds, "operations/s",
          absl::StrFormat("%d rows; GMP on one core %.3g/s", rows, 1 / gmp_seconds)};
}

// The worst rate among batches that leave part of the card idle.
Result RaiseAwkwardBatches(Harness& harness) {
  Result worst{1e18, "operations/s", ""};
  for (const double waves : {0.1, 0.55, 1.05, 2.3}) {
    const Result result = Compute(harness, {Operation::kModExp, 2048}, waves);
    worst.value = std::min(worst.value, result.value);
    absl::StrAppendFormat(&worst.note, "%.3g for %s; ", result.value,
                          result.note.substr(0, result.note.find(';')));
  }
  return worst;
}

// An engine like a server's, for work whose jobs hand their results on.
class ServerEngine {
 public:
  explicit ServerEngine(const Harness& harness)
      : device_(harness.on_gpu() ? OpenCudaDevice(0).value() : std::make_unique<CpuDevice>()),
        engine_(Engine::Start(*device_, kOptions, unheard_).value()) {}

  static constexpr SchedulerOptions kOptions{
      .workers = 4, .device_bytes = 8 * kGiB, .staging_bytes = 16 * kMiB};

  // Each returns the seconds of the kernels.
  double Run(const Jobs& jobs) {
    const auto ended = std::make_shared<std::promise<absl::StatusOr<Usage>>>();
    const auto done = [ended](const absl::Status& status, const Usage& usage) {
      ended->set_value(status.ok() ? absl::StatusOr<Usage>(usage) : status);
    };
    Require(engine_->Submit({.jobs = jobs, .done = done}).ok(), "a task");
    return ended->get_future().get().value().kernel_seconds;
  }

  double Finish(bigint::Computation& computation) {
    double seconds = 0;
    for (Jobs jobs; !(jobs = computation.NextJobs()).empty();) seconds += Run(jobs);
    return seconds;
  }

 private:
  std::unique_ptr<Device> device_;
  Observer unheard_;
  std::unique_ptr<Engine> engine_;
};

// The kernels' rate, with the making of the table. The note has the rate from the exponents in the
// host's memory to the powers there.
Result RaiseOneBase(Harness& harness) {
  gmp_randclass random(gmp_randinit_default);
  std::vector<BigintCase> cases(harness.on_gpu() ? 200'000 : 200,
                                Draw({Operation::kModExp, 4096}, random));
  for (BigintCase& row : cases) row.b = random.get_z_bits(1024);
  const auto rows = static_cast<uint32_t>(cases.size());
  const auto row_at = [&](uint32_t row) {
    return bigint::Row{Operation::kModExp, reference::ViewOf(cases[0].a),
                       reference::ViewOf(cases[row].b), reference::ViewOf(cases[0].m)};
  };
  ServerEngine engine(harness);
  const DeviceInfo& device = harness.device();
  struct Seconds {
    double kernels, whole;
  };
  const auto time = [&](uint64_t pool_bytes, bool check) {
    const double start = Now();
    bigint::Calculator calculator(
        {rows, row_at}, device.fast_fp64,
        bigint::TableBudget::ForPool(device.kind, device.processors, pool_bytes));
    const Seconds seconds{engine.Finish(calculator), Now() - start};
    if (check) CheckSample(cases, calculator);
    return seconds;
  };
  constexpr uint64_t kPool = ServerEngine::kOptions.device_bytes;
  time(kPool, /*check=*/true);
  return {rows / Median([&] { return time(kPool, false).kernels; }), "operations/s",
          absl::StrFormat("%d rows; with the host's work %.3g/s; with no table %.3g/s", rows,
                          rows / Median([&] { return time(kPool, false).whole; }),
                          rows / time(0, false).kernels)};
}

// From the factors in the host's memory to their product there.
Result MultiplyAll(Harness& harness, uint32_t count, uint64_t bits) {
  gmp_randclass random(gmp_randinit_default);
  std::vector<mpz_class> factors(harness.on_gpu() ? count : count / 32);
  for (mpz_class& factor : factors) factor = random.get_z_bits(bits) | 1;
  const double gmp_start = Now();
  const mpz_class expected = reference::Product(factors);
  const double gmp_seconds = Now() - gmp_start;

  ServerEngine engine(harness);
  const auto time = [&](uint64_t buffer_bytes) {
    const double start = Now();
    bigint::Fold fold(Operation::kMultiply,
                      {static_cast<uint32_t>(factors.size()),
                       [&](uint32_t i) { return reference::ViewOf(factors[i]); }},
                      std::nullopt, {harness.device().kind, buffer_bytes});
    engine.Finish(fold);
    const double seconds = Now() - start;
    Require(reference::FromInteger(fold.answer(0).result) == expected, "a product against GMP");
    return seconds;
  };
  const double chained =
      Median([&] { return time(ResidentShare(ServerEngine::kOptions.device_bytes)); });
  return {chained, "s",
          absl::StrFormat("%d factors; each level through the host %.3g s; GMP on one core %.3g s",
                          factors.size(), Median([&] { return time(0); }), gmp_seconds)};
}

// The slower of the two directions, from the host's memory and back.
Result ConvertDecimal(Harness& harness) {
  std::mt19937 random(1);
  std::string digits(harness.on_gpu() ? 10'000'000 : 1'000'000, '1');
  for (char& digit : std::span(digits).subspan(1)) digit = static_cast<char>('0' + random() % 10);
  const mpz_class value(digits);
  ServerEngine engine(harness);
  const auto time = [&](bool reads) {
    const double start = Now();
    bigint::DecimalJobs jobs;
    reads ? jobs.Read(digits) : jobs.Print(reference::ViewOf(value));
    engine.Run(jobs.jobs());
    const double seconds = Now() - start;
    Require(reads ? reference::FromInteger({false, jobs.magnitude(0)}) == value
                  : jobs.digits(0) == digits,
            "a conversion against GMP");
    return seconds;
  };
  const double in = Median([&] { return time(true); });
  const double out = Median([&] { return time(false); });
  return {std::max(in, out), "s",
          absl::StrFormat("%d digits; in %.3f s, out %.3f s", digits.size(), in, out)};
}

}  // namespace

std::vector<Benchmark> BigintBenchmarks() {
  std::vector<Benchmark> benchmarks;
  // No waves means the time of a single row.
  const auto add = [&](const std::string& name, const Work& work, double waves) {
    benchmarks.push_back({name, [=](Harness& harness) { return Compute(harness, work, waves); },
                          work.bits > bigint::MaxOperandBits(DeviceKind::kCpu)});
  };
  for (const uint64_t bits : {1024, 2048, 2049, 2100, 3072, 4096})
    add("modexp_" + std::to_string(bits), {Operation::kModExp, bits}, 1);
  add("modexp_2048_integer", {.op = Operation::kModExp, .bits = 2048, .integer_only = true}, 4);
  add("modexp_2048_even", {Operation::kModExp, 2048, 0, [](BigintCase& row) { row.m -= 1; }}, 1);
  add("modexp_2048_65537", {Operation::kModExp, 2048, 0, [](BigintCase& row) { row.b = 65537; }},
      8);
  benchmarks.push_back({"modexp_2048_awkward", RaiseAwkwardBatches});
  benchmarks.push_back({"modexp_4096_fixed_base", RaiseOneBase});
  add("mul_2048", {Operation::kMultiply, 2048}, 64);
  add("divmod_2048", {Operation::kDivMod, 2048, 1024}, 16);
  add("modmul_2048", {Operation::kModMultiply, 2048}, 16);
  add("modinv_2048", {Operation::kModInverse, 2048}, 4);
  add("gcd_2048", {Operation::kGcd, 2048}, 4);
  add("isprime_2048", {Operation::kIsPrime, 2048, 0, [](BigintCase& row) { row.a |= 1; }}, 8);
  for (const int order : {16, 20, 24}) {
    const uint64_t bits = uint64_t{1} << order;
    add(absl::StrFormat("mul_2^%d", order), {Operation::kMultiply, bits}, 4);
    add(absl::StrFormat("divmod_2^%d", order), {Operation::kDivMod, bits, bits / 2}, 4);
  }
  add("add_huge", {Operation::kAdd, 1 << 28}, 0);
  add("mul_huge", {Operation::kMultiply, 1 << 28}, 0);
  add("divmod_huge", {Operation::kDivMod, 1 << 28, 1 << 27}, 0);
  add("isqrt_huge", {Operation::kSquareRoot, 1 << 28}, 0);
  benchmarks.push_back({"product_2048", [](Harness& h) { return MultiplyAll(h, 100'000, 2048); }});
  benchmarks.push_back({"product_32", [](Harness& h) { return MultiplyAll(h, 1'000'000, 32); }});
  benchmarks.push_back({"decimal_1e7", ConvertDecimal});
  return benchmarks;
}

}  // namespace warpcalc::bench
