// A put whose spot follows its forward, cash dividends included.
#pragma once

#include "gpu/pricing/formula/closed_form.h"

namespace warpcalc::pricing {

// Between two ex-dates the spot moves as if it had started without the dividends paid so far.
WARPCALC_HD Valuation OnCertainPath(const Contract& contract, const Dividend* dividends) {
  const Put& put = contract.put;
  const double growth = contract.call ? put.yield - put.rate : put.rate - put.yield;
  Valuation best;
  double paid = 0;  // grown back to today
  for (int i = 0; i <= contract.dividends; ++i) {
    const double from = i == 0 ? 0 : dividends[i - 1].years;
    const double to = i == contract.dividends ? put.years : dividends[i].years;
    if (i > 0) paid += dividends[i - 1].amount * std::exp(-growth * from);
    if (!contract.american && i < contract.dividends) continue;

    Put net = put;
    double& spot = contract.call ? net.strike : net.spot;
    spot = std::fmax(spot - paid, 0.0);
    if (net.strike == 0) break;
    Valuation v = contract.american ? CertainBetween(net, from, to) : CertainAt(net, to);
    if (contract.call) {
      const double left = net.strike / put.strike;
      v = {left * v.value, v.delta / left - paid / put.spot * v.value,
           v.gamma / (left * left * left), v.exercised};
    } else if (net.spot == 0) {
      v.delta = 0;
    }
    best = Better(best, v);
  }
  return best;
}

// Whether the volatility is too small to carry the spot to any kink of that value, which is then
// right to 1e-8. A grid so narrow would lose gamma in rounding.
inline bool IsNearlyCertain(const Contract& contract, const Dividend* dividends) {
  if (Deviation(contract.put) > 1e-3) return false;
  const Valuation here = OnCertainPath(contract, dividends);
  double bend = 0;
  for (const double deviations : {-8, 8}) {
    Contract moved = contract;
    (contract.call ? moved.put.strike : moved.put.spot) *= 1 + deviations * Deviation(contract.put);
    bend += std::fabs(OnCertainPath(moved, dividends).value - here.value -
                      here.delta * (Moneyness(moved.put) - Moneyness(contract.put)));
  }
  return bend <= 2e-7;
}

}  // namespace warpcalc::pricing
