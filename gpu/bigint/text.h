// Integers to and from digits.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/bigint/integer.h"

namespace warpcalc::bigint {

// A checked numeral: an optional sign, then decimal digits, or 0x and hexadecimal ones.
struct Numeral {
  bool negative = false;
  int base = 10;
  std::string_view digits;  // without leading zeros, so empty for 0

  // Close bounds on the value's bit length, found without converting it.
  uint64_t LeastBits() const;
  uint64_t MostBits() const;
};

std::optional<Numeral> ReadNumeral(std::string_view text);

void AppendMagnitude(const Numeral& numeral, std::vector<std::byte>& bytes);
void AppendDecimal(const Integer& value, std::string& text);

}  // namespace warpcalc::bigint
