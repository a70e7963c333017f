// Powers and square roots of single numbers.
#pragma once

#include "gpu/bigint/huge/divisor.h"

namespace warpcalc::bigint {

inline constexpr uint32_t kHugeWindowBits = 4;

// The power must fit `out`, and the exponent must be less than out's width in bits.
void Raise(Plan& plan, const Number& base, const Number& exponent, const Number& out);

// For an exponent of at most so many windows. The base, `out` and the modulus's part are as wide as
// the modulus.
void RaiseModulo(Plan& plan, const Number& base, const Number& exponent, uint32_t windows,
                 const HugeDivisor& modulus, const Number& out);

// Rounds down. x is positive and twice as wide as `out`, and `bits` holds its exact length.
void SquareRoot(Plan& plan, const Number& x, const Number& bits, const Number& out);

}  // namespace warpcalc::bigint
