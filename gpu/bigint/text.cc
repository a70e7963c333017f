#include "gpu/bigint/text.h"

#include <gmpxx.h>

#include <algorithm>
#include <thread>

#include "absl/strings/ascii.h"
#include "gpu/core/sizes.h"

namespace warpcalc::bigint {
namespace {

// Fills `digits`, with leading zeros. Printing is twice as slow as reading, so the halves of a long
// number are printed side by side, on at most four threads.
void PrintDecimal(const mpz_class& number, std::span<char> digits, int splits = 2) {
  if (splits == 0 || digits.size() < 1'000'000) {
    const std::string text = number.get_str();
    std::ranges::fill(digits, '0');
    std::ranges::copy(text, digits.last(text.size()).begin());
    return;
  }
  const size_t half = digits.size() / 2;
  mpz_class high;
  mpz_class low;
  mpz_ui_pow_ui(low.get_mpz_t(), 10, half);
  mpz_tdiv_qr(high.get_mpz_t(), low.get_mpz_t(), number.get_mpz_t(), low.get_mpz_t());
  const std::jthread other([&] { PrintDecimal(low, digits.last(half), splits - 1); });
  PrintDecimal(high, digits.first(digits.size() - half), splits - 1);
}

}  // namespace

uint64_t Numeral::LeastBits() const {
  if (digits.empty()) return 0;
  return (digits.size() - 1) * (base == 16 ? 40'000'000 : 33'219'280) / 10'000'000 + 1;
}

uint64_t Numeral::MostBits() const {
  return DivideRoundingUp(digits.size() * (base == 16 ? 40'000'000 : 33'219'281), 10'000'000);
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
  text.resize(start +
              mpz_sizeinbase(number.get_mpz_t(), base));  // in decimal, perhaps one too many
  if (base == 16) {
    mpz_get_str(&text[start], base, number.get_mpz_t());
    return;
  }
  PrintDecimal(number, std::span(text).subspan(start));
  if (count > 0 && text[start] == '0') text.erase(start, 1);
}

}  // namespace warpcalc::bigint
