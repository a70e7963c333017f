// The path along which an option's transform is inverted.
//
// With x = log(forward / strike), the integrand is moment(z) exp(z x) / (z (z - 1)). It is singular
// only on the real axis: at 0, at 1, and where the moments become infinite. So the path may cross
// that axis anywhere between those, and then bend. It crosses near the integrand's least real
// value, where nothing cancels, and leans to where the integrand decays instead of oscillating.
//
// The path is a hyperbola, z(y) = centre + width * i sinh(y - i angle), as in Boyarchenko and
// Levendorskii's sinh acceleration. The integrand stays small on every such hyperbola whose angle
// is within `room` of this one, so the trapezoid rule's error falls as exp(-2 pi room / step).
#pragma once

#include <numbers>

#include "gpu/pricing/heston/moments.h"

namespace warpcalc::pricing::heston {

struct Contour {
  double centre = 0;
  double width = 0;  // 0 if the integral is too small for a double
  double angle = 0;
  double room = 0;
  // It crosses between the poles at 0 and 1. Otherwise it crosses on the side that gives the option
  // that is out of the money: below 0 for the put, or above 1 for the call.
  bool between_poles = false;
};

class ContourFinder {
 public:
  WARPCALC_HD ContourFinder(const Moments& moments, double log_moneyness)
      : moments_(moments), x_(log_moneyness) {}

  WARPCALC_HD Contour Find() {
    // Where the variance is large or the moments soon infinite, there is no room outside the poles.
    between_poles_ = !(Height(OrderAt(kNearest + 0.7)) < Height(OrderAt(kNearest)));
    const auto [order, height] = Lowest();
    if (height < kNegligible) return {.between_poles = between_poles_};
    const double left = order - Reach(order, height, -1);
    const double right = order + Reach(order, height, 1);

    // Beyond 45 degrees a normal distribution's transform grows, and so does Heston's at more than
    // a right angle from its steepest descent.
    constexpr double kPi = std::numbers::pi;
    const double steepest = moments_.SteepestAngle(x_);
    const double least = std::fmax(-kPi / 4, steepest - kPi / 2);
    const double most = std::fmin(kPi / 4, steepest + kPi / 2);
    const double width = (right - left) / (std::sin(most) - std::sin(least));
    return {left - width * std::sin(least), width, (least + most) / 2, (most - least) / 2,
            between_poles_};
  }

 private:
  struct Point {
    double place;
    double height;
  };

  // A *place* is the logarithm of a distance from the nearer pole. Between the poles it is the
  // logarithm of the two distances' ratio.
  static constexpr double kNearest = -2;
  static constexpr double kFarthest = 38;
  static constexpr double kFarthestBetween = 12;
  // Heights are logarithms of the integrand on the real axis.
  static constexpr double kNegligible = -600;
  static constexpr double kMostRise = 2.5;

  WARPCALC_HD double OrderAt(double place) const {
    const double distance = std::exp(place);
    return between_poles_ ? distance / (1 + distance) : x_ > 0 ? -distance : 1 + distance;
  }

  // It is convex on either side of each pole.
  WARPCALC_HD_CALLED double Height(double order) const {
    if (!moments_.IsFinite(order)) return INFINITY;
    return moments_.At({order}).value.re + order * x_ - std::log(std::fabs(order * (order - 1)));
  }

  // The order at which the height is about least, by golden section, and that height.
  WARPCALC_HD Point Lowest() const {
    constexpr double kShare = 2 - std::numbers::phi;
    double low = between_poles_ ? -kFarthestBetween : kNearest;
    double high = between_poles_ ? kFarthestBetween : kFarthest;
    Point best{between_poles_ ? 0 : kNearest + 0.7};
    best.height = Height(OrderAt(best.place));
    WARPCALC_NO_UNROLL
    for (int round = 0; round < 16; ++round) {
      const bool upwards = high - best.place > best.place - low;
      Point probe{best.place + kShare * ((upwards ? high : low) - best.place)};
      probe.height = Height(OrderAt(probe.place));
      if (probe.height < best.height) {
        (upwards ? low : high) = best.place;
        best = probe;
      } else {
        (upwards ? high : low) = probe.place;
      }
    }
    return {OrderAt(best.place), best.height};
  }

  // How far from `order` the real axis can be followed in one direction, to within a half, before
  // the height has risen by kMostRise.
  WARPCALC_HD double Reach(double order, double height, double direction) const {
    const double to_zero = -direction * order;
    const double to_one = direction * (1 - order);
    const double nearer = std::fmin(to_zero, to_one);
    const double farther = std::fmax(to_zero, to_one);
    double reach = nearer > 0 ? 0.8 * nearer : farther > 0 ? 0.8 * farther : -farther;
    WARPCALC_NO_UNROLL
    for (int round = 0; round < 16; ++round, reach /= 2) {
      if (Height(order + direction * reach) <= height + kMostRise) return reach;
    }
    return 0;
  }

  Moments moments_;
  double x_;
  bool between_poles_ = false;
};

}  // namespace warpcalc::pricing::heston
