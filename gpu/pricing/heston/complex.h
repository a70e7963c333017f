// Complex numbers that both compilers read. Unlike std::complex's, these operations take no care of
// infinities, nor of parts whose squares overflow.
#pragma once

#include <cmath>

#include "gpu/core/portable.h"

namespace warpcalc::pricing::heston {

struct Complex {
  double re = 0;
  double im = 0;
};

WARPCALC_HD Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
WARPCALC_HD Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
WARPCALC_HD Complex operator+(double a, Complex b) { return {a + b.re, b.im}; }
WARPCALC_HD Complex operator-(double a, Complex b) { return {a - b.re, -b.im}; }
WARPCALC_HD Complex operator*(double a, Complex b) { return {a * b.re, a * b.im}; }
WARPCALC_HD Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// The square of the modulus.
WARPCALC_HD double Norm(Complex z) { return z.re * z.re + z.im * z.im; }
// Within a factor of 1.5 of the modulus.
WARPCALC_HD double Size(Complex z) { return std::fabs(z.re) + std::fabs(z.im); }

WARPCALC_HD Complex Inverse(Complex z) { return (1 / Norm(z)) * Complex{z.re, -z.im}; }

// The root whose real part is not negative.
WARPCALC_HD Complex Sqrt(Complex z) {
  const double larger = std::sqrt((std::sqrt(Norm(z)) + std::fabs(z.re)) / 2);
  const double smaller = larger == 0 ? 0 : z.im / (2 * larger);
  if (z.re >= 0) return {larger, smaller};
  return {std::fabs(smaller), std::copysign(larger, z.im)};
}

WARPCALC_HD Complex Exp(Complex z) {
  Complex turn;
  sincos(z.im, &turn.im, &turn.re);
  return std::exp(z.re) * turn;
}

// The principal branch.
WARPCALC_HD Complex Log(Complex z) { return {std::log(Norm(z)) / 2, std::atan2(z.im, z.re)}; }

}  // namespace warpcalc::pricing::heston
