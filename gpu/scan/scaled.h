// Doubles whose products neither overflow nor underflow.
#pragma once

#include <cmath>
#include <cstdint>

#include "gpu/core/portable.h"

namespace warpcalc::scan {

// fraction * 2^exponent. Moving a power of two between them is exact, so it is done only when
// needed.
struct Scaled {
  double fraction;
  uint64_t exponent;  // in two's complement

  WARPCALC_HD static Scaled Of(double fraction, uint64_t exponent = 0) {
    const double size = std::fabs(fraction);
    if ((size > 0x1p-500 && size < 0x1p500) || !std::isfinite(size)) return {fraction, exponent};
    int more = 0;
    fraction = std::frexp(fraction, &more);
    return {fraction, exponent + more};
  }

  WARPCALC_HD Scaled operator*(const Scaled& other) const {
    return Of(fraction * other.fraction, exponent + other.exponent);
  }

  WARPCALC_HD double value() const {
    constexpr int kBeyond = 2000;
    const auto power = static_cast<int64_t>(exponent);
    if (power == 0) return fraction;
    return std::ldexp(fraction, static_cast<int>(power < -kBeyond  ? -kBeyond
                                                 : power > kBeyond ? kBeyond
                                                                   : power));
  }
};

}  // namespace warpcalc::scan
