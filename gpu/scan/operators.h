// The scan operators. Each has
//   Value, Item, Total    a user's number, what a place in the input holds, and what accumulates
//   kNeutral, kEmpty      the value that changes nothing, and the result for no items
//   Identity()            the total of no items
//   Take(total, item)     the total through one more
//   Combine(a, b)         the total of two stretches in turn
//   Result(total)         as an Item
//   StartOfRun(total)     the same total, in the form from which a run's results are taken
//   Agree(walked, regrouped)         whether the second total may replace the first; see order.h
//   Overflows(before, item, after)   exact as long as `before` has not overflowed
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "gpu/scan/compensated.h"
#include "gpu/scan/scaled.h"

namespace warpcalc::scan {

template <class T>
inline constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
template <class T>
inline constexpr T kHighest =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                         : std::numeric_limits<T>::max();
template <class T>
inline constexpr T kLowest =
    std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity()
                                         : std::numeric_limits<T>::lowest();

// Processors disagree about which NaN an operation gives, so results have only one.
template <class T, class Total>
WARPCALC_HD T Rounded(Total total) {
  const auto value = static_cast<T>(total);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return kNan<T>;
  }
  return value;
}

// What operators share unless they say otherwise.
template <class Op, class T, class TotalType>
struct Defaults {  // NOLINT(bugprone-crtp-constructor-accessibility): it has no state
  using Value = T;
  using Item = T;
  using Total = TotalType;

  WARPCALC_HD static Total Lift(T value) { return static_cast<Total>(value); }
  WARPCALC_HD static Total Identity() { return Op::Lift(Op::kNeutral); }
  WARPCALC_HD static Total Take(Total total, T item) { return Op::Combine(total, Op::Lift(item)); }
  WARPCALC_HD static T Result(Total total) { return Rounded<T>(total); }
  WARPCALC_HD static Total StartOfRun(Total total) { return total; }
  WARPCALC_HD static bool Agree(Total /*walked*/, Total /*regrouped*/) { return true; }
  template <class AnyItem>
  WARPCALC_HD static bool Overflows(Total /*before*/, AnyItem /*item*/, Total /*after*/) {
    return false;
  }
};

// Two totals agree if they give the same result, and differ by at most half of what rounding the
// walked one to that result loses. So a result never steps back where one replaces the other, and
// a total that a plain loop would hold exactly is only ever replaced by itself.
WARPCALC_HD bool ResultsAgree(double walked, double regrouped, double difference, double lost) {
  if (std::isnan(walked)) return std::isnan(regrouped);
  return walked == regrouped && !(2 * std::fabs(difference) > std::fabs(lost));
}

struct FloatSum : Defaults<FloatSum, float, double> {
  static constexpr float kNeutral = -0.0;
  static constexpr float kEmpty = 0;
  WARPCALC_HD static double Combine(double a, double b) { return a + b; }
  WARPCALC_HD static bool Agree(double walked, double regrouped) {
    const double result = static_cast<float>(walked);
    return ResultsAgree(result, static_cast<float>(regrouped), walked - regrouped, walked - result);
  }
};

struct DoubleSum : Defaults<DoubleSum, double, Compensated> {
  static constexpr double kNeutral = -0.0;
  static constexpr double kEmpty = 0;
  WARPCALC_HD static Compensated Lift(double value) { return {value}; }
  WARPCALC_HD static Compensated Take(Compensated total, double item) { return total + item; }
  WARPCALC_HD static Compensated Combine(Compensated a, Compensated b) { return a + b; }
  WARPCALC_HD static double Result(Compensated total) { return Rounded<double>(total.value()); }
  WARPCALC_HD static Compensated StartOfRun(Compensated total) { return total.Normalised(); }
  WARPCALC_HD static bool Agree(Compensated walked, Compensated regrouped) {
    const Compensated a = walked.Normalised();
    const Compensated b = regrouped.Normalised();
    return ResultsAgree(a.value(), b.value(), a.excess - b.excess, a.excess);
  }
};

// Integers wrap, so totals are exact modulo 2^n in any order.
template <class T, class U = std::make_unsigned_t<T>>
struct IntegerSum : Defaults<IntegerSum<T>, T, U> {
  static constexpr T kNeutral = 0;
  static constexpr T kEmpty = kNeutral;
  WARPCALC_HD static U Combine(U a, U b) { return a + b; }
  WARPCALC_HD static bool Overflows(U before, T item, U after) {
    if constexpr (std::is_signed_v<T>)
      return static_cast<T>((before ^ after) & (item ^ after)) < 0;
    else
      return after < before;
  }
};

template <class T, class U = std::make_unsigned_t<T>>
struct IntegerProduct : Defaults<IntegerProduct<T>, T, U> {
  static constexpr T kNeutral = 1;
  static constexpr T kEmpty = kNeutral;
  WARPCALC_HD static U Combine(U a, U b) { return a * b; }
  WARPCALC_HD static bool Overflows(U before, T item, U after) {
    using SignedWide = std::conditional_t<sizeof(T) == 4, int64_t, __int128_t>;
    using UnsignedWide = std::conditional_t<sizeof(T) == 4, uint64_t, __uint128_t>;
    using Wide = std::conditional_t<std::is_signed_v<T>, SignedWide, UnsignedWide>;
    return Wide{static_cast<T>(before)} * item != static_cast<T>(after);
  }
};

// A stretch's product may overflow a double though no result does, so it has an exponent of its
// own.
template <class T>
struct FloatProduct : Defaults<FloatProduct<T>, T, Scaled> {
  static constexpr T kNeutral = 1;
  static constexpr T kEmpty = kNeutral;
  WARPCALC_HD static Scaled Lift(T value) { return Scaled::Of(value); }
  WARPCALC_HD static Scaled Combine(Scaled a, Scaled b) { return a * b; }
  WARPCALC_HD static T Result(Scaled total) { return Rounded<T>(total.value()); }
};

// Floats are compared as integers of the same order, in which NaN wins and -0 is below +0.
template <class T>
using Rank = std::conditional_t<std::is_integral_v<T>, T,
                                std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>;

template <class T, bool kIsMax>
struct Extreme : Defaults<Extreme<T, kIsMax>, T, Rank<T>> {
  using R = Rank<T>;
  static constexpr T kNeutral = kIsMax ? kLowest<T> : kHighest<T>;
  static constexpr T kEmpty = kNeutral;

  WARPCALC_HD static R Lift(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value)) return kIsMax ? kHighest<R> : kLowest<R>;
    }
    R bits;
    memcpy(&bits, &value, sizeof bits);
    return Mirrored(bits);
  }
  WARPCALC_HD static R Combine(R a, R b) { return (kIsMax ? a > b : a < b) ? a : b; }
  WARPCALC_HD static T Result(R total) {
    total = Mirrored(total);
    T value;
    memcpy(&value, &total, sizeof value);
    return Rounded<T>(value);
  }

  WARPCALC_HD static R Mirrored(R bits) {
    return std::is_floating_point_v<T> ? bits ^ (bits >> (8 * sizeof bits - 1) & kHighest<R>)
                                       : bits;
  }
};

template <class T, char kSign>
struct Bitwise : Defaults<Bitwise<T, kSign>, T, T> {
  static constexpr T kNeutral = kSign == '&' ? ~T{0} : 0;
  static constexpr T kEmpty = kNeutral;
  WARPCALC_HD static T Combine(T a, T b) {
    return kSign == '&' ? a & b : kSign == '|' ? a | b : a ^ b;
  }
};

// The sum of exponentials is exp(largest) * (1 + rest).
struct Exponentials {
  double largest;
  double rest;
};

template <class T>
struct LogSumExp : Defaults<LogSumExp<T>, T, Exponentials> {
  static constexpr T kNeutral = kLowest<T>;
  static constexpr T kEmpty = kNeutral;
  WARPCALC_HD static Exponentials Lift(T value) { return {value, 0}; }
  WARPCALC_HD static Exponentials Combine(Exponentials a, Exponentials b) {
    const bool keep = a.largest >= b.largest || std::isnan(a.largest);
    const Exponentials high = keep ? a : b;
    const Exponentials low = keep ? b : a;
    if (!std::isfinite(high.largest)) return high;
    return {high.largest, high.rest + (1 + low.rest) * std::exp(low.largest - high.largest)};
  }
  WARPCALC_HD static T Result(Exponentials total) {
    return Rounded<T>(total.largest + std::log1p(total.rest));
  }
};

// The map from x to slope * x + offset. Only the offset matters in a total from a segment's start.
struct Affine {
  Compensated slope;
  Compensated offset;
};

// x[i] = a[i] * x[i-1] + b[i]. A result stands in the place of b, rounded to T.
template <class T>
struct Linear : Defaults<Linear<T>, T, Affine> {
  struct Item {
    double b;
    double a = 1;
  };
  static constexpr T kNeutral = -0.0;
  static constexpr T kEmpty = 0;
  WARPCALC_HD static Affine Lift(T value) { return {{1}, {value}}; }
  WARPCALC_HD static Affine Take(Affine total, Item item) {
    const Compensated x = total.offset;
    Compensated next = x * item.a + item.b;
    // A balance that a plain loop holds steady stays steady, as in 1.05 * 1000 - 50. Compensation
    // would compound the error with which a double represents 1.05.
    if (std::fabs(item.a) > 1 && next.rounded == x.rounded && x.excess == 0) next.excess = 0;
    return {total.slope * item.a, next};
  }
  WARPCALC_HD static Affine Combine(Affine a, Affine b) {
    return {a.slope * b.slope, a.offset * b.slope + b.offset};
  }
  WARPCALC_HD static Item Result(Affine total) { return {Rounded<T>(total.offset.value()), 1}; }
  WARPCALC_HD static Affine StartOfRun(Affine total) { return {{1}, total.offset.Normalised()}; }
  WARPCALC_HD static bool Agree(Affine walked, Affine regrouped) {
    return DoubleSum::Agree(walked.offset, regrouped.offset);
  }
};

}  // namespace warpcalc::scan
