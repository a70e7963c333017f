// An option whose spot follows its forward, with cash dividends and curves.
#pragma once

#include "gpu/pricing/formula/closed_form.h"
#include "gpu/pricing/method.h"
#include "gpu/pricing/model/worth.h"

namespace warpcalc::pricing {

// The option's life is taken in stretches with no ex-date inside and steady rates. In each, the
// spot moves as if it had started without the dividends paid so far, and the rates had always held.
WARPCALC_HD_CALLED Worth OnCertainPath(const Option& o) {
  const Rates rates = o.rates();
  const Rates yields = o.yields();
  Worth best;
  double paid = 0;  // grown back to today
  size_t next = 0;
  for (double from = 0;;) {
    const bool pays = next < o.dividends.size();
    const double ex_date = pays ? o.dividends[next].years : o.expiry_years;
    const double to = std::fmin(ex_date, o.american ? o.ChangeAfter(from) : ex_date);
    const bool last = !pays && to == o.expiry_years;
    if (o.american || last) {
      const double since = o.american ? from : 0;
      Option flat{o.american, o.call};
      flat.rate = rates.Mean(since, to);
      flat.dividend_yield = yields.Mean(since, to);
      flat.expiry_years = to;
      const double scale = std::exp((flat.dividend_yield - yields.Mean(0, since)) * since);
      flat.spot = std::fmax(o.spot - paid, 0.0) * scale;
      flat.strike = o.strike * std::exp((flat.rate - rates.Mean(0, since)) * since);
      const Put put = AsPut(flat);
      const Valuation v = o.american ? CertainBetween(put, from, to) : CertainAt(put, to);
      flat.american = v.exercised;  // so that only today's exercise is offered its exact value
      Worth worth = WorthOf(flat, v);
      worth.delta *= flat.spot > 0 || paid == 0 ? scale : 0;
      worth.gamma *= scale * scale;
      if (worth.price > best.price) best = worth;
    }
    if (last) return best;
    if (pays && to == ex_date)
      paid += o.dividends[next++].amount * std::exp((yields.Mean(0, to) - rates.Mean(0, to)) * to);
    from = to;
  }
}

// Whether the volatility is too small to carry the spot to any kink of that value, which is then
// right to 1e-8. A grid so narrow would lose gamma in rounding.
WARPCALC_HD bool IsNearlyCertain(const Option& o) {
  const double deviation = o.volatility * std::sqrt(o.expiry_years);
  if (deviation > 1e-3) return false;
  const Worth here = OnCertainPath(o);
  double bend = 0;
  WARPCALC_NO_UNROLL
  for (int deviations = -8; deviations <= 8; deviations += 16) {
    Option moved = o;
    moved.spot *= 1 + deviations * deviation;
    bend += std::fabs(OnCertainPath(moved).price - here.price - here.delta * (moved.spot - o.spot));
  }
  return bend <= 2e-7 * (o.call ? o.spot : o.strike);
}

// Whether an option that is not as a European, and has this method, is priced on a certain path.
WARPCALC_HD bool FollowsForward(const Option& o, Method method) {
  return method == Method::kFormula || (method == Method::kGrid && IsNearlyCertain(o));
}

}  // namespace warpcalc::pricing
