// The ways to price an option, and the choice among them when no tree is asked for.
#pragma once

#include "gpu/pricing/boundary/boundary.h"
#include "gpu/pricing/model/option.h"

namespace warpcalc::pricing {

enum class Method : uint8_t {
  kNone,
  kCrr,
  kLeisenReimer,
  kSmooth,
  kFormula,
  kBoundary,
  kGrid,
  kFourier,
  kSimulation
};

// Whether a trimmed option is worth what Black and Scholes's formula gives.
WARPCALC_HD bool IsAsEuropean(const Option& o) {
  if (!o.dividends.empty()) return false;
  if (!o.american) return true;
  const RateRange rates = o.rates().RangeUntil(o.expiry_years);
  const RateRange yields = o.yields().RangeUntil(o.expiry_years);
  return IsNeverExercisedEarly(o.call ? Put{.rate = yields.most, .yield = rates.least}
                                      : Put{.rate = rates.most, .yield = yields.least});
}

WARPCALC_HD Method ChooseMethod(const Option& o) {
  if (IsAsEuropean(o)) return Method::kFormula;
  if (!o.dividends.empty()) return Method::kGrid;
  const Put put = AsPut(o);
  if (IsCertain(put)) return Method::kFormula;
  return !o.has_curve() && SuitsBoundary(put) ? Method::kBoundary : Method::kGrid;
}

}  // namespace warpcalc::pricing
