// Short, branch-free forms of the functions in the pricers' inner loops.
#pragma once

#include <cmath>

#include "gpu/core/portable.h"

namespace warpcalc::pricing {

// For a normal, finite x. A card's own estimate has 20 bits, and one cubic step makes it whole.
WARPCALC_HD double Reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = fma(-x, estimate, 1.0);
  return fma(estimate, fma(error, error, error), estimate);
#else
  return 1 / x;
#endif
}

// For a finite x. Next to nothing for one that is negative.
WARPCALC_HD double RootOrZero(double x) {
#ifdef __CUDA_ARCH__
  x = __hiloint2double(max(__double2hiint(x), 0x01000000), __double2loint(x));
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double root = x * estimate;
  const double error = fma(-root, estimate, 1.0);
  return fma(root * error, fma(error, 0.375, 0.5), root);
#else
  return x > 0 ? std::sqrt(x) : 0;
#endif
}

// The normal distribution less a half, within 5e-11, for |x| under 1e20. The tail is fitted in
// Hastings's form, a polynomial to the power -16, which needs no exponential.
WARPCALC_HD double CentredNormal(double x) {
  const double a = std::fabs(x);
  double p = 3.63474110976375e-09 * a - 7.13208932603078e-08;
  p = p * a + 7.35298503414739e-07;
  p = p * a - 3.64390993890352e-06;
  p = p * a + 1.39438441680566e-05;
  p = p * a + 4.0662577435704e-05;
  p = p * a + 3.73929838073354e-05;
  p = p * a + 0.00328370955574066;
  p = p * a + 0.0211377663911853;
  p = p * a + 0.0498677851740032;
  double power = Reciprocal(p * a + 1);
  power *= power;
  power *= power;
  power *= power;
  return std::copysign(0.5 - 0.5 * power * power, x);
}

}  // namespace warpcalc::pricing
