// Doubles that carry their own rounding error, for about twice the precision.
#pragma once

#include <cmath>

#include "gpu/core/portable.h"

namespace warpcalc::scan {

// A product that is rounded even if a sum follows. Host code is compiled with contraction off.
WARPCALC_HD double Unfused(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

// The number `rounded - excess`. Subtracting the error, instead of adding it, preserves -0.
//
// `rounded` is what plain arithmetic gives and never waits for `excess`, so a chain of operations
// has the latency of a plain one. After an overflow `excess` is NaN, and `rounded` alone counts.
struct Compensated {
  double rounded;
  double excess = 0;

  // Exact, by Knuth's two-sum.
  WARPCALC_HD static Compensated Sum(double a, double b) {
    const double sum = a + b;
    const double b_part = sum - a;
    return {sum, ((sum - b_part) - a) + (b_part - b)};
  }

  // Exact unless it underflows.
  WARPCALC_HD static Compensated Product(double a, double b) {
    const double product = Unfused(a, b);
    return {product, std::fma(-a, b, product)};
  }

  // Adding a positive number never lowers value(): the error moved into `excess` is at most that
  // number, and the rounding of `excess` is at most that error.
  WARPCALC_HD Compensated operator+(double other) const {
    const Compensated sum = Sum(rounded, other);
    return {sum.rounded, excess + sum.excess};
  }

  WARPCALC_HD Compensated operator+(const Compensated& other) const {
    const Compensated sum = Sum(rounded, other.rounded);
    return {sum.rounded, excess + (other.excess + sum.excess)};
  }

  WARPCALC_HD Compensated operator*(double other) const {
    const Compensated product = Product(rounded, other);
    return {product.rounded, Unfused(excess, other) + product.excess};
  }

  WARPCALC_HD Compensated operator*(const Compensated& other) const {
    const Compensated product = Product(rounded, other.rounded);
    return {product.rounded, Unfused(excess, other.rounded - other.excess) +
                                 (Unfused(rounded, other.excess) + product.excess)};
  }

  WARPCALC_HD double value() const { return std::isnan(excess) ? rounded : rounded - excess; }

  // The same number with the least excess, which leaves room for small terms after a cancellation.
  WARPCALC_HD Compensated Normalised() const {
    if (std::isnan(excess)) return {rounded};
    const Compensated sum = Sum(rounded, -excess);
    return std::isnan(sum.excess) ? *this : sum;
  }
};

}  // namespace warpcalc::scan
