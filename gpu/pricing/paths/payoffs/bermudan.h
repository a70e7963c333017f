// The right to take a vanilla's or a basket's payoff on any of its dates, or at expiry.
//
// Each date has a Rule, which fit.h finds by Longstaff and Schwartz's regression. It estimates what
// waiting gains, from the discounted exercise value and the hint. Both the estimate and that value
// are divided by the value plus a scale, so that far paths cannot sway the fit.
#pragma once

#include <array>

#include "gpu/pricing/paths/payoffs/payoff.h"

namespace warpcalc::pricing::paths {

template <class Real>
WARPCALC_HD std::array<Real, Rule::kTerms> TermsOfRule(const Offer<Real>& offer, Real scale) {
  const Real u = (offer.value - scale) * Inverse(offer.value + scale);
  const Real w = offer.hint;
  return {1, u, u * u, w, u * u * u, w * u, w * w, u * u * u * u, w * u * u, w * w * u, w * w * w};
}

template <class Real>
WARPCALC_HD bool SaysExercise(const Rule& rule, const Offer<Real>& offer) {
  if (offer.value <= 0) return false;
  const std::array terms = TermsOfRule<Real>(offer, rule.scale);
  Real gain = 0;
  WARPCALC_UNROLL
  for (int i = 0; i < Rule::kTerms; ++i) gain += rule.weights[i] * terms[i];
  return gain < 0;
}

template <class Underlying>
struct Bermudan : Payoff {
  static constexpr bool kOnSeveralAssets = Underlying::kOnSeveralAssets;
  static constexpr bool kExercisedEarly = true;

  template <class Real>
  using Terms = Underlying::template Terms<Real>;

  static bool IsUnbounded(const Contract& c) {
    return kOnSeveralAssets ? Underlying::IsUnbounded(c) : c.option.call;
  }

  static RowStatus Check(const Contract& c) {
    return c.dates() >= 1 && c.dates() <= kMaxExerciseDates ? RowStatus::kOk
                                                            : RowStatus::kInvalidDates;
  }

  template <class Real>
  class Tally {
   public:
    WARPCALC_HD explicit Tally(const Run& run) : terms_(run), next_(run.rules.data()) {}

    template <class Step, class Path, class Chance>
    WARPCALC_HD void See(const Step& step, const Path& path, Chance /*chance*/) {
      if (step.is_date == 0 || taken_ > 0) return;
      const Rule& rule = *next_++;
      Offer<Real> offer = terms_.OfferOn(path);
      offer.value *= step.discount;
      if (SaysExercise(rule, offer)) taken_ = offer.value;
    }

    template <class Step, class Path>
    WARPCALC_HD Real Paid(const Step& last, const Path& path) const {
      return taken_ > 0 ? taken_ : last.discount * terms_.OfferOn(path).value;
    }

   private:
    Terms<Real> terms_;
    const Rule* next_;
    Real taken_ = 0;
  };
};

}  // namespace warpcalc::pricing::paths
