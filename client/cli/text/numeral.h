// Numbers as people write them: 1,234.5 and 1.234,5 and (12) and $3 and 20%.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpcalc::cli {

struct Numeral {
  std::string digits;  // with a minus and a decimal point, if it has them
  std::optional<int> exponent;
  bool percent = false;
  std::string_view currency;  // such as "EUR", if it had one
  bool grouped = false;       // it had thousands separators

  // Its value in the form that ParseNumber reads, in which 20% and 0.2 round alike.
  std::string Plain() const;
  std::optional<double> Value() const;
  // Its digits, if it is a whole number.
  std::optional<std::string> Whole() const;
  // Whether its exponent stands for digits that are not written, as in 1.2E+25.
  bool HidesDigits() const;
};

// Reads the text with '.' or ',' as the decimal mark. Thousands may be set apart by the other one,
// a space, an apostrophe or an underscore.
std::optional<Numeral> ParseNumeral(std::string_view text, char mark);

// For a text with no file around it to show its decimal mark. Where either would do, as in 1,234,
// the one that it has must be `usual`.
std::optional<Numeral> ParseLoneNumeral(std::string_view text, char usual);

// An optional sign, then decimal digits, or 0x and hexadecimal ones.
bool IsPlainInteger(std::string_view text);

// In any of these forms, or nan or inf.
bool IsNumber(std::string_view text);

}  // namespace warpcalc::cli
