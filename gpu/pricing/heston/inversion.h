// Integrals along a contour by the trapezoid rule, whose step is halved until they settle.
#pragma once

#include <array>

#include "gpu/pricing/heston/contour.h"

namespace warpcalc::pricing::heston {

// The most points at which one inversion finds the moments. An ordinary one needs about 50.
inline constexpr int kMostNodes = 4096;

template <size_t kCount>
struct Integrals {
  std::array<double, kCount> values{};
  // The largest change that the last halving made, which far exceeds the error that is left.
  // Infinite if they did not settle.
  double doubt = 0;
};

// Each is the integral of factor * moment(z) * exp(z * log_moneyness) / (z (z - 1)) / (2 pi i), for
// one of the array that factors(z, LogMoment) returns.
template <size_t kCount, class Factors>
WARPCALC_HD Integrals<kCount> Invert(const Moments& moments, double log_moneyness,
                                     const Contour& contour, Factors factors) {
  // Both are shares of the integral of an integrand's size, with a small factor counted as 1.
  constexpr double kTail = 1e-13;
  constexpr double kSettled = 1e-9;
  constexpr double kLastNode = 70;  // beyond it, powers of z would overflow

  if (contour.width == 0) return {};
  const double across = contour.width * std::sin(contour.angle);
  const double up = contour.width * std::cos(contour.angle);
  // The lower half of the contour mirrors the upper. The sums are not yet times the step.
  std::array<double, kCount> sums{};
  std::array<double, kCount> sizes{};
  int nodes = 0;
  double step = contour.room / 4;
  for (bool first = true;; first = false, step /= 2) {
    const std::array<double, kCount> coarser = sums;
    const double stride = first ? step : 2 * step;
    bool in_tail = false;
    for (double y = first ? 0 : step; !in_tail; y += stride) {
      if (++nodes > kMostNodes || y > kLastNode) return {.doubt = INFINITY};
      const double growth = std::exp(y) / 2;
      const double cosh = growth + 0.25 / growth;
      const double sinh = growth - 0.25 / growth;
      const Complex z{contour.centre + across * cosh, up * sinh};
      const Complex dz = (y == 0 ? 0.5 : 1) * Complex{across * sinh, up * cosh};
      const LogMoment log = moments.At(z);
      const Complex common = Exp(log.value + log_moneyness * z) * (dz * Inverse(z * (-1 + z)));
      const std::array<Complex, kCount> each = factors(z, log);
      in_tail = true;
      WARPCALC_UNROLL
      for (size_t i = 0; i < kCount; ++i) {
        const Complex term = each[i] * common;
        sums[i] += term.im;
        const double size = std::fmax(Size(term), Size(common));
        sizes[i] += size;
        in_tail &= size <= kTail * step * sizes[i];
      }
    }
    if (first) continue;

    Integrals<kCount> integrals;
    bool settled = true;
    WARPCALC_UNROLL
    for (size_t i = 0; i < kCount; ++i) {
      const double change = std::fabs(sums[i] - 2 * coarser[i]);
      settled &= change <= kSettled * sizes[i];
      integrals.values[i] = sums[i] * step / std::numbers::pi;
      integrals.doubt = std::fmax(integrals.doubt, change * step / std::numbers::pi);
    }
    if (settled) return integrals;
  }
}

}  // namespace warpcalc::pricing::heston
