// An interest rate or a yield over time.
#pragma once

#include <cmath>
#include <span>

#include "gpu/core/portable.h"

namespace warpcalc::pricing {

inline constexpr int kMaxCurvePoints = 256;
inline constexpr double kMaxRate = 10;

struct CurvePoint {
  double years;
  double area;     // the zero rate times the years
  double forward;  // from the point before, or from today; the last point's also holds beyond it
};

using Curve = std::span<const CurvePoint>;

// The point that follows `before` with this zero rate. The first point follows CurvePoint{}.
inline CurvePoint NextPoint(const CurvePoint& before, double years, double zero_rate) {
  const double area = zero_rate * years;
  return {years, area,
          before.years == 0 ? zero_rate : (area - before.area) / (years - before.years)};
}

struct RateRange {
  double least;
  double most;

  WARPCALC_HD double largest() const { return std::fmax(-least, most); }
};

// The forward rate at each time: a flat rate, plus a curve's if there is one.
class Rates {
 public:
  WARPCALC_HD Rates(double flat, Curve curve) : flat_(flat), curve_(curve) {}

  WARPCALC_HD double Today() const { return curve_.empty() ? flat_ : flat_ + curve_[0].forward; }

  WARPCALC_HD double Mean(double from, double to) const {
    if (curve_.empty()) return flat_;
    const CurvePoint& last = curve_[PointFor(to)];
    if (ChangeBefore(to) <= from || from == to) return flat_ + last.forward;
    return flat_ + (Area(last, to) - Area(curve_[PointFor(from)], from)) / (to - from);
  }

  // The last time before `years` at which the forward rate changes, or 0.
  WARPCALC_HD double ChangeBefore(double years) const {
    const int point = PointFor(years);
    return point == 0 ? 0 : curve_[point - 1].years;
  }

  // The first such time after `years`, or infinity.
  WARPCALC_HD double ChangeAfter(double years) const {
    size_t point = PointFor(years);
    if (!curve_.empty() && curve_[point].years <= years) ++point;
    return point + 1 < curve_.size() ? curve_[point].years : INFINITY;
  }

  // Of the forward rates from today until `years`.
  WARPCALC_HD RateRange RangeUntil(double years) const {
    RateRange range{Today(), Today()};
    for (int point = PointFor(years); point > 0; --point) {
      const double rate = flat_ + curve_[point].forward;
      range = {std::fmin(range.least, rate), std::fmax(range.most, rate)};
    }
    return range;
  }

  // The index of the point whose forward rate holds just before `years`.
  WARPCALC_HD int PointFor(double years) const {
    int low = 0;
    for (int high = static_cast<int>(curve_.size()) - 1; low < high;) {
      const int middle = (low + high) / 2;
      if (curve_[middle].years < years) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  WARPCALC_HD static double Area(const CurvePoint& point, double years) {
    return point.area + point.forward * (years - point.years);
  }

  double flat_;
  Curve curve_;
};

}  // namespace warpcalc::pricing
