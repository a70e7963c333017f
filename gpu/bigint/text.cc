#include "gpu/bigint/text.h"

#include <gmpxx.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "gpu/core/sizes.h"

namespace warpcalc::bigint {

uint64_t Numeral::LeastBits() const {
  if (digits.empty()) return 0;
  const uint64_t millibits_per_digit = base == 16 ? 4000 : 3321;
  return (digits.size() - 1) * millibits_per_digit / 1000 + 1;
}

uint64_t Numeral::MostBits() const {
  return DivideRoundingUp(digits.size() * (base == 16 ? 4000 : 3322), 1000);
}

std::optional<Numeral> ReadNumeral(std::string_view text) {
  Numeral numeral{.negative = text.starts_with('-')};
  if (numeral.negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) {
    numeral.base = 16;
    text.remove_prefix(2);
  }
  // GMP would skip spaces, and so read "1 2" as 12.
  const auto is_digit = [&](char c) {
    return numeral.base == 16 ? absl::ascii_isxdigit(c) : absl::ascii_isdigit(c);
  };
  if (text.empty() || !std::ranges::all_of(text, is_digit)) return std::nullopt;
  numeral.digits = text.substr(std::min(text.find_first_not_of('0'), text.size()));
  return numeral;
}

void AppendMagnitude(const Numeral& numeral, std::vector<std::byte>& bytes) {
  if (numeral.digits.empty()) return;
  const mpz_class value(std::string(numeral.digits), numeral.base);
  const auto limbs =
      std::as_bytes(std::span(mpz_limbs_read(value.get_mpz_t()), mpz_size(value.get_mpz_t())));
  const std::span<const std::byte> magnitude = Integer(false, limbs).magnitude();
  bytes.insert(bytes.end(), magnitude.begin(), magnitude.end());
}

void AppendDecimal(const Integer& value, std::string& text) {
  mpz_class number;
  const auto count =
      static_cast<mp_size_t>(DivideRoundingUp(value.magnitude().size(), sizeof(mp_limb_t)));
  if (count > 0) {
    const std::span limbs(mpz_limbs_write(number.get_mpz_t(), count), count);
    limbs.back() = 0;
    std::ranges::copy(value.magnitude(), std::as_writable_bytes(limbs).begin());
    mpz_limbs_finish(number.get_mpz_t(), value.negative() ? -count : count);
  }
  text += number.get_str();
}

}  // namespace warpcalc::bigint
