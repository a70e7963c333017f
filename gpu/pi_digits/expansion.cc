// Pi in binary, times 10^digits, has the digits before its point. Three kinds of check cover the
// run. A fault in the series, the quotient or the root spoils the last bits, which Bellard's
// formula confirms. One in the last two products or in the conversion need not, so those are
// checked modulo a prime. And the bits after the point show that the binary error cannot reach the
// last digit.
#include "gpu/pi_digits/expansion.h"

#include "gpu/bigint/huge/decimal.h"
#include "gpu/bigint/huge/powers.h"
#include "gpu/bigint/huge/radix.h"
#include "gpu/bigint/huge/words.h"
#include "gpu/core/bytes.h"
#include "gpu/pi_digits/series.h"

namespace warpcalc::pi_digits {
namespace {

using bigint::Number;
using bigint::Plan;

// The plan's first result. Its second is the text, from the 3 on.
struct Evidence {
  uint64_t last_bits;  // of pi, but for one word
  uint64_t fraction;   // the bits after the point, once pi is scaled
  // Residues.
  uint32_t quotient, root, product;
  uint32_t pi, scaled;
  uint32_t whole, text;
};

// The words of pi after its point. Its error of a few in the last place then changes the scaled
// fraction by at most 1.
uint32_t PrecisionFor(uint32_t digits) { return bigint::WordsOfDigits(digits) + 3; }

Plan PlanDigits(uint32_t digits, const bigint::PlanOptions& options) {
  Plan plan({{}, {sizeof(Evidence) / bigint::kWordBytes, digits / 4 + 1}}, options);
  const auto evidence = [&](size_t offset, uint32_t words = 1) {
    return Portion(plan.Result(0), static_cast<uint32_t>(offset / bigint::kWordBytes), words);
  };
  const auto note_residue = [&](const Number& x, size_t offset) {
    plan.Residue(x, bigint::kWordBase, evidence(offset));
  };
  const uint32_t precision = PrecisionFor(digits);
  const Number whole = plan.Temporary(bigint::WordsOfDigits(digits + 1));
  {
    const Plan::Scope in_binary(plan);
    const Number quotient = plan.Temporary(precision + 2);
    const Number root = plan.Temporary(precision + 2);
    FactorsOfPi(plan, quotient, root);
    const Number product = plan.Temporary(2 * precision + 3);
    plan.Multiply(quotient, root, product);
    const Number pi = Top(product, precision + 1);

    const Number scale = plan.Temporary(bigint::WordsOfDigits(digits));
    Raise(plan, plan.Constant(10), plan.Constant(digits), scale);
    const Number scaled = plan.Temporary(precision + whole.count);
    plan.Multiply(pi, scale, scaled);
    note_residue(pi, offsetof(Evidence, pi));
    note_residue(Top(scaled, whole.count), offsetof(Evidence, whole));
    plan.Copy(Top(scaled, whole.count), whole);
    plan.Copy(Portion(scaled, precision - 2), evidence(offsetof(Evidence, fraction), 2));

    // Each number is checked after its last use, so that damage in between is seen too.
    note_residue(scaled, offsetof(Evidence, scaled));
    plan.Copy(Portion(pi, 1), evidence(offsetof(Evidence, last_bits), 2));
    note_residue(product, offsetof(Evidence, product));
    note_residue(quotient, offsetof(Evidence, quotient));
    note_residue(root, offsetof(Evidence, root));
  }
  ToDecimal(plan, whole, digits + 1, plan.Result(1));
  ResidueOfDecimal(plan, plan.Result(1), digits + 1, evidence(offsetof(Evidence, text)));
  return plan;
}

}  // namespace

Expansion::Expansion(uint32_t digits, const bigint::PlanOptions& options)
    : digits_(digits),
      plan_(PlanDigits(digits, options)),
      bellard_(32 * (PrecisionFor(digits) - 1)) {}

absl::StatusOr<std::string_view> Expansion::Decimals() const {
  const auto failed = [](const std::string& check) {
    return absl::InternalError("the digits of pi failed their check: " + check);
  };
  const auto times = [](uint64_t x, uint64_t y) { return x * y % bigint::kCheckPrime; };
  const auto evidence = Load<Evidence>(plan_.Result(0));
  if (!bellard_.Confirms(evidence.last_bits)) return failed("Bellard's formula gives other bits");
  if (times(evidence.quotient, evidence.root) != evidence.product ||
      times(evidence.pi, bigint::PowerModulo(10, digits_, bigint::kCheckPrime)) != evidence.scaled)
    return failed("a product is wrong modulo a prime");
  if (evidence.whole != evidence.text) return failed("the conversion is wrong modulo a prime");
  // That would take some eighteen nines or zeros in a row.
  if (std::min(evidence.fraction, ~evidence.fraction) < 2)
    return failed("the last digit is in doubt");
  return std::string_view(reinterpret_cast<const char*>(plan_.Result(1).data()) + 1, digits_);
}

}  // namespace warpcalc::pi_digits
