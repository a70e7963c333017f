// The CPU device hands each row to GMP. Jobs have checked the rows, so no modulus is zero.
#include <gmpxx.h>

#include "gpu/bigint/kernels.h"
#include "gpu/bigint/rows.h"

namespace warpcalc::bigint {
namespace {

// Every width is a whole number of 64-bit words, which GMP copies fastest.
void Import(mpz_class& number, const uint32_t* words, int count) {
  mpz_import(number.get_mpz_t(), count / 2, -1, sizeof(uint64_t), 0, 0, words);
}

struct Operands {
  mpz_class first, second, exponent, result;
};

// `compute` leaves a magnitude in `result`, which is then written over the zeroed output.
template <class Compute>
void ForEachRow(const Batch& batch, Routine routine, Compute compute) {
  const SizeClass size = SizeClass::OfVariant(batch.variant);
  const int width = size.width();
  Operands operands;
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    const RowMemory row = RowOf(batch, unit, WordsOf(routine, size));
    Import(operands.first, row.operand(0, width), width);
    Import(operands.second, row.operand(1, width), width);
    Import(operands.exponent, row.operand(2, width), size.exponent_words);
    compute(row, operands);
    mpz_export(row.output, nullptr, -1, sizeof(uint64_t), 0, 0, operands.result.get_mpz_t());
  }
}

}  // namespace

void AddOnCpu(const Batch& batch) {
  const int width = SizeClass::OfVariant(batch.variant).width();
  ForEachRow(batch, Routine::kAdd, [&](const RowMemory& row, Operands& x) {
    if (row.header().signs_differ != 0) x.second = -x.second;
    x.result = x.first + x.second;
    reinterpret_cast<SumTrailer*>(row.output + width)->sign_flipped = x.result < 0 ? 1 : 0;
  });
}

void MultiplyOnCpu(const Batch& batch) {
  ForEachRow(batch, Routine::kMultiply,
             [](const RowMemory& /*row*/, Operands& x) { x.result = x.first * x.second; });
}

void PowerOnCpu(const Batch& batch) {
  ForEachRow(batch, Routine::kPower, [](const RowMemory& row, Operands& x) {
    mpz_powm(x.result.get_mpz_t(), x.first.get_mpz_t(), x.exponent.get_mpz_t(),
             x.second.get_mpz_t());
    if (row.header().negate != 0 && x.result != 0) x.result = x.second - x.result;
  });
}

}  // namespace warpcalc::bigint
