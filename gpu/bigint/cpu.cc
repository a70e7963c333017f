// The CPU device hands each row to GMP. Rows have been checked, so nothing here divides by zero.
#include <gmpxx.h>

#include <algorithm>
#include <array>
#include <span>

#include "gpu/bigint/kernels.h"
#include "gpu/bigint/row_class.h"
#include "gpu/bigint/tree/gather.h"
#include "gpu/bigint/warp/table_power.h"

namespace warpcalc::bigint {
namespace {

static_assert(__GNU_MP_RELEASE >= 60200, "older releases do not use Baillie-PSW");
constexpr int kOnlyBailliePsw = 24;  // GMP adds a Miller-Rabin test for each repetition above this

Verdict Sieve(const mpz_class& n, int bits) {
  if (bits <= 32)
    return mpz_probab_prime_p(n.get_mpz_t(), kOnlyBailliePsw) != 0 ? kPrime : kComposite;
  for (uint32_t k = 2; k < SieveLimit(bits); k += 1 + k % 2) {
    if (mpz_divisible_ui_p(n.get_mpz_t(), k) != 0) return kComposite;
  }
  return kOpen;
}

void Print(const mpz_class& number, std::span<char> text) {
  const std::string digits = number.get_str();
  std::ranges::fill(text, '0');
  std::ranges::copy(digits, text.last(digits.size()).begin());
}

// Signs are dropped afterwards.
void Compute(Routine routine, const RowMemory& row, std::array<mpz_class, 3>& operands,
             std::array<mpz_class, 2>& results) {
  auto& [a, b, c] = operands;
  auto& [result, remainder] = results;
  if (row.flipped()) a = -a;
  switch (routine) {
    case Routine::kAdd:
    case Routine::kHugeAdd:
      return mpz_add(result.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    case Routine::kMultiply:
    case Routine::kHugeMultiply:
      return mpz_mul(result.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    case Routine::kDivide:
    case Routine::kHugeDivide:
      return mpz_fdiv_qr(result.get_mpz_t(), remainder.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    case Routine::kModMultiply:
    case Routine::kHugeModMultiply:
      result = a * b;
      return mpz_mod(result.get_mpz_t(), result.get_mpz_t(), c.get_mpz_t());
    case Routine::kPower:
    case Routine::kFloatPower:
    case Routine::kEvenPower:
    case Routine::kHugeModPower:
      return mpz_powm(result.get_mpz_t(), a.get_mpz_t(), c.get_mpz_t(), b.get_mpz_t());
    case Routine::kSquareRoot:
      return mpz_sqrt(result.get_mpz_t(), a.get_mpz_t());
    case Routine::kExactPower:
      return mpz_pow_ui(result.get_mpz_t(), a.get_mpz_t(), b.get_ui());
    case Routine::kToDecimal:
      return Print(a, {reinterpret_cast<char*>(row.output), row.format.results[0] * kWordBytes});
    case Routine::kFromDecimal:
      result.set_str(
          std::string(reinterpret_cast<const char*>(row.operand(0)), row.bits(0) / 8 + 1), 10);
      return;
    case Routine::kGcd:
      return mpz_gcd(result.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
    case Routine::kInvert:
      if (mpz_invert(result.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t()) == 0) result = 0;
      return;
    case Routine::kSieve:
      return mpz_set_ui(result.get_mpz_t(), Sieve(a, row.bits(0)));
    case Routine::kStrongTest:
      // Fermat's test costs the same and rules out nearly as much. GMP's own follows, whole.
      b = 2;
      mpz_powm(c.get_mpz_t(), b.get_mpz_t(), a.get_mpz_t(), a.get_mpz_t());
      return mpz_set_ui(result.get_mpz_t(), c == 2 ? kOpen : kComposite);
    case Routine::kLucasTest:
      return mpz_set_ui(result.get_mpz_t(), mpz_probab_prime_p(a.get_mpz_t(), kOnlyBailliePsw) != 0
                                                ? kPrime
                                                : kComposite);
  }
}

// Numbers start on 64-bit boundaries and are padded to one, so GMP copies them a limb at a time.
void Import(const uint32_t* words, uint64_t bits, mpz_class& x) {
  mpz_import(x.get_mpz_t(), DivideRoundingUp(bits, 64), -1, sizeof(uint64_t), 0, 0, words);
}

// The words are zero beforehand.
void Export(const mpz_class& x, uint32_t* words) {
  mpz_export(words, nullptr, -1, sizeof(uint64_t), 0, 0, x.get_mpz_t());
}

// A launch of a job with a table, whose entries here are plain numbers below the modulus.
struct TableLaunch {
  explicit TableLaunch(const Batch& batch)
      : size(SizeClass::OfVariant(batch.variant)),
        job(*batch.At<const TableJob>(batch.piece(0).input)),
        shared{batch.At<const uint32_t>(batch.piece(0).input + sizeof(TableJob)),
               batch.At<uint32_t>(batch.piece(0).output), nullptr, FormatOf(size)} {
    Import(shared.operand(1), shared.bits(1), modulus);
  }

  SizeClass size;
  TableJob job;
  RowMemory shared;
  mpz_class modulus;
};

}  // namespace

void ComputeWithGmp(const Batch& batch) {
  const RowFormat format = FormatOfVariant(batch.variant);
  std::array<mpz_class, 3> operands;
  std::array<mpz_class, 2> results;
  for (uint64_t unit = 0; unit < batch.units; ++unit) {
    const RowMemory row = RowOf(batch, unit, format);
    for (int i = 0; i < 3 && format.operands[i] > 0; ++i)
      Import(row.operand(i), row.bits(i), operands[i]);
    Compute(RoutineOf(batch.variant), row, operands, results);
    for (int i = 0; i < 2; ++i) Export(results[i], row.result(i));
  }
}

void SquaresWithGmp(const Batch& batch) {
  const auto [size, job, shared, modulus] = TableLaunch(batch);
  const mpz_class one = 1 % modulus;
  mpz_class x;
  Import(shared.operand(0), shared.bits(0), x);
  for (uint64_t place = 0; place < job.places; ++place, x *= x) {
    x %= modulus;
    Export(one, shared.output + 2 * place * size.entry_words());
    Export(x, shared.output + (2 * place + 1) * size.entry_words());
  }
}

void TableProductsWithGmp(const Batch& batch) {
  const auto [size, job, shared, modulus] = TableLaunch(batch);
  const auto* const table = batch.At<const uint32_t>(batch.kept + job.table);
  const uint64_t output_words = job.makes_entries ? size.entry_words() : shared.format.output();
  mpz_class x;
  mpz_class entry;
  for (uint64_t index = 0; index < batch.units; ++index) {
    const uint32_t* const unit = shared.input + shared.format.input() + index * job.unit_words;
    for (uint32_t place = 0; place < job.places; ++place) {
      if (place > 0 && job.Digit(unit, place) == 0) continue;
      Import(table + uint64_t{job.EntryOf(unit, place)} * size.entry_words(), shared.bits(1),
             place == 0 ? x : entry);
      if (place > 0) x = x * entry % modulus;
    }
    Export(x, shared.output + index * output_words);
  }
}

void GatherOnCpu(const Batch& batch) {
  const RowFormat format = FormatOfVariant(batch.variant);
  for (uint64_t word = 0; word < batch.units * format.input(); ++word)
    GatherWord(batch, format, word);
}

}  // namespace warpcalc::bigint
