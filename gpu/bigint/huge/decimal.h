// Exact conversion between binary and decimal text, by a tree whose every level is one batch.
#pragma once

#include "gpu/bigint/huge/plan.h"
#include "gpu/bigint/text.h"

namespace warpcalc::bigint {

// Enough for any number of so many digits.
constexpr uint32_t WordsOfDigits(uint64_t digits) {
  return static_cast<uint32_t>(MostBitsOfDigits(digits) / 32 + 1);
}

// Writes x, which must be less than 10^digits, with leading zeros.
void ToDecimal(Plan& plan, const Number& x, uint32_t digits, const Number& text);

// `bits` holds the length of the text, which has at most so many digits.
void FromDecimal(Plan& plan, const Number& text, const Number& bits, uint32_t digits,
                 const Number& out);

// The number that the text spells, modulo kCheckPrime.
void ResidueOfDecimal(Plan& plan, const Number& text, uint32_t digits, const Number& out);

}  // namespace warpcalc::bigint
