#include "tests/reference/bigint.h"

#include "bench/harness.h"
#include "gpu/bigint/kernels.h"

namespace warpcalc::bench {
namespace {

constexpr size_t kCheckedRows = 100;

// Every row has its own operands, and a power its own odd modulus and exponent, all of full length.
Result Compute(Harness& harness, bigint::Operation op, int bits, size_t waves) {
  const size_t wave = size_t{harness.device().processors} * bigint::kThreadsPerMultiprocessor /
                      bigint::ClassFor(bits / 32).lanes;
  const size_t rows = waves * (harness.on_gpu() ? wave : 8) - 1;
  gmp_randclass random(gmp_randinit_default);
  const auto draw = [&] { return mpz_class(random.get_z_bits(bits) | mpz_class(1) << (bits - 1)); };
  std::vector<reference::BigintCase> cases(rows);
  for (reference::BigintCase& row : cases) {
    row = {op, draw(), draw(),
           op == bigint::Operation::kModExp ? mpz_class(draw() | 1) : mpz_class(0)};
  }

  const bigint::Calculator calculator(reference::RowsOf(cases));
  const double seconds = harness.Measure(calculator.jobs(), [&] {
    for (size_t row = 0; row < rows; row += rows / kCheckedRows + 1) {
      Require(reference::FromInteger(calculator.result(row)) == cases[row].Answer(),
              "row " + std::to_string(row) + " against GMP");
    }
  });
  return {static_cast<double>(rows) / seconds, "operations/s"};
}

}  // namespace

std::vector<Benchmark> BigintBenchmarks() {
  std::vector<Benchmark> benchmarks;
  for (const int bits : {1024, 2048, 4096}) {
    benchmarks.push_back({"modexp_" + std::to_string(bits), [bits](Harness& harness) {
                            return Compute(harness, bigint::Operation::kModExp, bits, 1);
                          }});
  }
  benchmarks.push_back({"mul_2048", [](Harness& harness) {
                          return Compute(harness, bigint::Operation::kMultiply, 2048, 64);
                        }});
  return benchmarks;
}

}  // namespace warpcalc::bench
