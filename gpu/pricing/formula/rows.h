// The first step for every row that is not on a tree: check it, choose its method, and answer it if
// there is a formula.
#pragma once

#include "gpu/pricing/implied/search.h"
#include "gpu/pricing/row.h"

namespace warpcalc::pricing {

WARPCALC_HD void AnswerByFormula(const Row& row, const Option& o) {
  const Put put = AsPut(o);
  const Valuation valuation = European(put);
  row.SetPrice(PriceOf(o, valuation.value), Method::kFormula);
  if (row.question() == Question::kPrice) return;
  const double spot_leg = valuation.delta == 0 ? 0 : Moneyness(put) * valuation.delta;
  const double strike_leg = o.call ? spot_leg : valuation.value - spot_leg;
  const double rho = -put.years * (row.on_future() ? valuation.value : strike_leg);
  row.SetGreeks(o, WorthOf(o, valuation, IsCertain(put) ? 0 : EuropeanVega(put, valuation), rho));
}

WARPCALC_HD void AnswerOnCertainPath(const Row& row, const Option& o) {
  Worth worth = OnCertainPath(o);
  row.SetPrice(worth.price, Method::kFormula);
  if (row.question() == Question::kPrice) return;
  // A one-sided difference of the second order.
  constexpr double kBump = 1e-6;
  const auto gain = [&](double by) {
    Option dearer = o;
    dearer.rate += by;
    if (row.on_future()) dearer.dividend_yield += by;
    return OnCertainPath(dearer).price - worth.price;
  };
  worth.rho = (4 * gain(kBump) - gain(2 * kBump)) / (2 * kBump);
  if (IsCallOnEve(o) && OnCertainPath(HeldThroughEve(o)).price <= o.exercise_value())
    row.SetExerciseNow();
  row.SetGreeks(o, worth);
}

WARPCALC_HD void BeginPrice(const Row& row, const Option& o) {
  if (IsAsEuropean(o)) return AnswerByFormula(row, o);
  const Method method = ChooseMethod(o);
  if (FollowsForward(o, method)) return AnswerOnCertainPath(row, o);
  row.Clear(RowStatus::kOpen);
  row.Join(method == Method::kBoundary ? Queue::kBoundary : Queue::kGrid);
}

// A thread begins the search. Left to the boundary's teams, that stalls their valuations: on an
// H100, implied_vol_american takes 129 ms and not 92.
WARPCALC_HD void BeginSearch(const Row& row, Option o, double price) {
  if (!(std::isfinite(price) && price >= 0)) return row.Clear(RowStatus::kInvalidPrice);
  const Put put = AsPut(o);
  if (put.strike == 0)
    return row.Clear(price > 0 ? RowStatus::kAboveUpperBound : RowStatus::kNotIdentifiable);
  if (IsAsEuropean(o)) return row.SetImplied(ImpliedByFormula(put, o.american, price / put.strike));

  const VolatilitySearch search(o, price);
  const bool dips = search.bounds() == RowStatus::kBelowLowerBound && MayDip(o);
  row.Clear(dips ? RowStatus::kOpen : search.bounds());
  if (search.bounds() != RowStatus::kOpen) return;
  row.Scratch<VolatilitySearch>() = search;
  o.volatility = search.probe();
  row.Join(ChooseMethod(o) == Method::kBoundary ? Queue::kBoundary : Queue::kGrid);
}

WARPCALC_HD void BeginRow(const Row& row) {
  Option o = row.given();
  const bool implied = row.question() == Question::kVolatility;
  const double price = o.volatility;
  if (implied) o.volatility = 0;
  if (row.FailsOn(Check(o)) || row.FailsOn(row.CheckAgainstModel())) return;
  implied ? BeginSearch(row, Trimmed(o), price) : BeginPrice(row, Trimmed(o));
}

}  // namespace warpcalc::pricing
