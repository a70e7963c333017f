#include "gpu/bigint/text.h"

#include <gmpxx.h>

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"

namespace warpcalc::bigint {

uint64_t Numeral::LeastBits() const {
  if (digits.empty()) return 0;
  return (digits.size() - 1) * (base == 16 ? 40'000'000 : 33'219'280) / 10'000'000 + 1;
}

uint64_t Numeral::MostBits() const {
  return base == 16 ? 4 * digits.size() : MostBitsOfDigits(digits.size());
}

double Numeral::Log2() const {
  const std::string_view leading = digits.substr(0, 16);
  uint64_t value = 0;
  std::from_chars(leading.data(), leading.data() + leading.size(), value, base);
  return std::log2(static_cast<double>(value)) +
         static_cast<double>(digits.size() - leading.size()) * std::log2(base);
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

void AppendNumeral(const Integer& value, int base, std::string& text) {
  mpz_class number;
  const auto count =
      static_cast<mp_size_t>(DivideRoundingUp(value.magnitude().size(), sizeof(mp_limb_t)));
  if (count > 0) {
    const std::span limbs(mpz_limbs_write(number.get_mpz_t(), count), count);
    limbs.back() = 0;
    std::ranges::copy(value.magnitude(), std::as_writable_bytes(limbs).begin());
    mpz_limbs_finish(number.get_mpz_t(), count);
  }
  if (value.negative()) text += '-';
  if (base == 16) text += "0x";
  const size_t start = text.size();
  text.resize(start + mpz_sizeinbase(number.get_mpz_t(), base) + 2);
  mpz_get_str(&text[start], base, number.get_mpz_t());
  text.resize(text.find('\0', start));
}

}  // namespace warpcalc::bigint
