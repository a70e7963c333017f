// With p(k) = (6k - 5)(2k - 1)(6k - 1), q(k) = k^3 640320^3 / 24 and a(k) = A + B k,
//
//   426880 sqrt(10005) / pi = A - U / Q,
//
// where Q is the product of the q(k) from k = 1 on, and U / Q is the sum of the terms
// (-1)^(k + 1) a(k) p(1)...p(k) / q(1)...q(k). Every run of terms here starts at an odd k, so its
// own U is positive.
#include "gpu/pi_digits/series.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "gpu/bigint/huge/divisor.h"
#include "gpu/bigint/huge/newton.h"
#include "gpu/core/sizes.h"

namespace warpcalc::pi_digits {
namespace {

using bigint::Number;
using bigint::Plan;

constexpr uint64_t kA = 13'591'409;
constexpr uint64_t kB = 545'140'134;
constexpr uint64_t kScaleOfQ = 10'939'058'860'032'000;
constexpr double kBitsPerTerm = 47.11;

// The Q of 32 terms ends in 15 zero words, which longer runs neither store nor multiply.
constexpr uint32_t kTermsWithZeros = 32;
constexpr uint32_t kZeroWords = 15;
static_assert(std::countr_zero(kScaleOfQ) == kZeroWords);
constexpr uint32_t kFewestTerms = 2 * kTermsWithZeros;

// Runs of terms, one for each item. P is the product of their p(k), and is empty if nothing needs
// it.
struct Runs {
  Number p, q, u;

  Runs OfPairs(uint32_t which) const {
    return {bigint::OfPairs(p, which), bigint::OfPairs(q, which), bigint::OfPairs(u, which)};
  }
};

// The words for a run of so many terms that ends before term `end`, or any earlier.
struct Widths {
  Widths(uint32_t terms, uint32_t end) {
    int sign = 0;
    const double cubes =
        3 * (lgamma_r(end, &sign) - lgamma_r(end - terms, &sign)) / std::numbers::ln2;
    const auto words = [&](uint64_t scale, int spare_bits) {
      return static_cast<uint32_t>(
                 (terms * std::log2(static_cast<double>(scale)) + cubes + spare_bits) / 32) +
             1;
    };
    zeros = terms > kTermsWithZeros ? terms / kTermsWithZeros * kZeroWords : 0;
    p = words(72, 1);
    q = words(kScaleOfQ, 1) - zeros;
    u = words(kScaleOfQ, 12);  // a(k) p(k) / q(k) is below 2^11 for any k in use
  }

  uint32_t p, q, u;
  uint32_t zeros;  // below q
};

Runs NewRuns(Plan& plan, const Widths& widths, uint32_t items, bool with_p = true) {
  return {plan.Temporary(with_p ? widths.p : 0, items),
          Raised(plan.Temporary(widths.q, items), widths.zeros), plan.Temporary(widths.u, items)};
}

void SetSingleTerms(Plan& plan, uint64_t first, const Runs& out) {
  const Plan::Scope scope(plan);
  const uint32_t items = out.q.items;
  const auto linear = [&](uint64_t slope, int64_t offset) {
    const Number line = plan.Temporary(slope == kB ? 2 : 1, items);
    plan.Set(slope * first + offset, line, slope);
    return line;
  };
  const Number two = plan.Temporary(2, items);
  const Number three = plan.Temporary(3, items);
  const Number k = linear(1, 0);
  plan.Multiply(k, k, two);
  plan.Multiply(two, k, three);
  plan.Multiply(three, plan.Constant(kScaleOfQ), out.q);
  const Number low = linear(6, -5);
  plan.Multiply(low, linear(2, -1), two);
  plan.Multiply(two, linear(6, -1), out.p);
  plan.Multiply(out.p, linear(kB, kA), out.u);
}

// The right run's sign is the other one if the left has an odd number of terms.
void Join(Plan& plan, const Runs& left, const Runs& right, bool odd, const Runs& out) {
  const Plan::Scope scope(plan);
  plan.Multiply(left.p, right.p, out.p);
  plan.Multiply(Stored(left.q), Stored(right.q), Stored(out.q));
  const Number early = plan.Temporary(out.u.count - right.q.zeros, out.u.items);
  plan.Multiply(left.u, Stored(right.q), early);
  const Number late = plan.Temporary(left.p.count + right.u.count, out.u.items);
  plan.Multiply(left.p, right.u, late);
  plan.Sum({.x = Raised(early, right.q.zeros), .y = late, .out = out.u, .subtract = odd});
}

// For a power of two of terms. Each level is one batch.
void SumByLevels(Plan& plan, uint32_t first, uint32_t count, const Runs& out) {
  const Plan::Scope scope(plan);
  const Widths single(1, first + count);
  Runs home = NewRuns(plan, single, count);
  Runs runs = home;
  SetSingleTerms(plan, first, runs);
  Runs spare = NewRuns(plan, single, count);
  for (uint32_t terms = 2; terms <= count; terms *= 2) {
    std::swap(home, spare);
    const Widths widths(terms, first + count);
    const uint32_t items = count / terms;
    Runs joined = items == 1 ? out
                             : Runs{Packed(home.p, widths.p, items),
                                    Raised(Packed(home.q, widths.q, items), widths.zeros),
                                    Packed(home.u, widths.u, items)};
    Join(plan, runs.OfPairs(0), runs.OfPairs(1), /*odd=*/terms == 2, joined);
    if (terms == kTermsWithZeros) joined.q = Raised(Portion(joined.q, kZeroWords), kZeroWords);
    runs = joined;
  }
}

// Halves the run until a part's levels just fill the device, which bounds the memory.
void Sum(Plan& plan, uint32_t first, uint32_t count, const Runs& out) {
  const uint32_t most = std::max(plan.options().most_words / 4, 2 * kFewestTerms);
  if (count <= most && std::has_single_bit(count)) return SumByLevels(plan, first, count, out);
  const Plan::Scope scope(plan);
  const auto early =
      count < most ? std::bit_floor(count) : static_cast<uint32_t>(RoundUp(count / 2, most / 2));
  const Runs left = NewRuns(plan, {early, first + early}, 1);
  Sum(plan, first, early, left);
  const Runs right = NewRuns(plan, {count - early, first + count}, 1, /*with_p=*/out.p.count > 0);
  Sum(plan, first + early, count - early, right);
  Join(plan, left, right, /*odd=*/false, out);
}

// Rounded up by at most a sixty-fourth, so that few powers of two add up to it.
uint32_t TermsFor(uint32_t words) {
  const auto terms = static_cast<uint32_t>(32 * (words / kBitsPerTerm)) + 2;
  return static_cast<uint32_t>(RoundUp(terms, std::max(std::bit_floor(terms) / 64, kFewestTerms)));
}

}  // namespace

// The root is 128 / sqrt(10005), and the quotient 426880 * 10005 / 128 * Q / (A Q - U).
void FactorsOfPi(Plan& plan, const Number& quotient, const Number& root) {
  const uint32_t precision = quotient.count - 1;
  const Plan::Scope scope(plan);
  InverseRoot(plan, plan.Constant(10005U << 18), root);

  // Only the leading words of Q matter, and the first two of them may be all but empty.
  const uint32_t kept = precision + 2;
  const Number numerator = plan.Temporary(kept + 1);
  const Number denominator = plan.Temporary(kept + 1);
  {
    const Plan::Scope summing(plan);
    const uint32_t terms = TermsFor(precision);
    const Runs all = NewRuns(plan, {terms, 1 + terms}, 1, /*with_p=*/false);
    Sum(plan, 1, terms, all);
    const uint32_t dropped = all.q.size() - std::min(all.q.size(), kept);
    const Number q = Portion(all.q, dropped);
    plan.Multiply(q, plan.Constant(kA), numerator);
    plan.Sum({.x = numerator, .y = Portion(all.u, dropped), .out = denominator, .subtract = true});
    plan.Multiply(q, plan.Constant(426880 / 128 * 10005), numerator);
  }

  const bigint::HugeDivisor divisor(plan, denominator, plan.BitsOf(denominator), precision - 1);
  const Number aligned = plan.Temporary(kept + 2);
  divisor.Align(numerator, aligned);
  const Number product = plan.Temporary(2 * precision + 1);
  plan.Multiply(Top(aligned, precision + 1), divisor.reciprocal(), product);
  plan.Copy(Top(product, precision + 1), quotient);
}

}  // namespace warpcalc::pi_digits
