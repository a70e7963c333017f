// Integers to and from digits.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/bigint/integer.h"
#include "gpu/core/kernel.h"
#include "gpu/core/sizes.h"

namespace warpcalc::bigint {

// In a result. Any operand has fewer. On the CPU device it is the few seconds that one call to GMP,
// which cannot be interrupted, then takes.
constexpr uint64_t MaxDecimalDigits(DeviceKind device) {
  return device == DeviceKind::kCuda ? 330'000'000 : 25'000'000;
}
// The host converts up to so many, in about a millisecond. DecimalJobs takes longer numbers.
inline constexpr uint64_t kMostHostDigits = 30'000;

constexpr uint64_t MostBitsOfDigits(uint64_t digits) {
  return DivideRoundingUp(digits * 3'321'928'095, 1'000'000'000);
}
constexpr uint64_t MostDecimalDigits(uint64_t bytes) { return bytes * 240'824 / 100'000 + 1; }
// The memory that converting a value of `bytes` takes while it lasts, either way.
constexpr uint64_t ConversionBytes(uint64_t bytes, int base) {
  return bytes * (base == 16 ? 5 : 16);
}

// Roughly, either way, on the host.
inline double ConversionSeconds(uint64_t decimal_digits) {
  const auto digits = static_cast<double>(decimal_digits);
  return 2.5e-9 * digits * std::sqrt(std::sqrt(digits));
}

// A checked numeral: an optional sign, then decimal digits, or 0x and hexadecimal ones.
struct Numeral {
  bool negative = false;
  int base = 10;
  std::string_view digits;  // without leading zeros, so empty for 0

  // Close bounds on the value's bit length, found without converting it.
  uint64_t LeastBits() const;
  uint64_t MostBits() const;
  // As Integer::Log2.
  double Log2() const;
};

std::optional<Numeral> ReadNumeral(std::string_view text);

void AppendMagnitude(const Numeral& numeral, std::vector<std::byte>& bytes);
void AppendNumeral(const Integer& value, int base, std::string& text);

}  // namespace warpcalc::bigint
