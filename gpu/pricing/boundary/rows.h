// What the boundary method does with a row of a batch.
#pragma once

#include "gpu/pricing/implied/search.h"
#include "gpu/pricing/row.h"

namespace warpcalc::pricing {

// All the lanes that share a row come here. A `Team` has
//   Valuation Value(put)  the put's, by its boundary
//   bool Any(bool)        whether it is true for any row that must keep in step with this one
//   bool writes           true in one lane of a row
// Rows in step make the same calls, so one that has its answer values its put again meanwhile.
template <class Team>
WARPCALC_HD void SearchByBoundary(const Team& team, const Row& row) {
  Put put = AsPut(row.option());
  VolatilitySearch search = row.Scratch<VolatilitySearch>();
  Implied implied;
  while (true) {
    put.volatility = search.probe();
    const bool searching = implied.status == RowStatus::kOpen && SuitsBoundary(put);
    if (!team.Any(searching)) break;
    const double value = team.Value(put).value;
    if (searching) implied = search.Tell(value * put.strike);
  }
  if (!team.writes) return;
  row.SetImplied(implied);
  if (implied.status != RowStatus::kOpen) return;
  row.Scratch<VolatilitySearch>() = search;
  row.Join(Queue::kGrid);
}

// The option is read again afterwards, to leave the card's registers to the valuation.
template <class Team>
WARPCALC_HD void PriceByBoundary(const Team& team, const Row& row) {
  const double value = team.Value(AsPut(row.option())).value;
  if (team.writes) row.SetPrice(PriceOf(row.option(), value), Method::kBoundary);
}

template <class Team>
WARPCALC_HD void GreeksByBoundary(const Team& team, const Row& row) {
  const Put put = AsPut(row.option());
  const Valuation valuation = team.Value(put);
  Put livelier = put;
  const double bump = put.volatility * 4 * kTinyBump;
  livelier.volatility += bump;
  const double vega = (team.Value(livelier).value - valuation.value) / bump;
  Put dearer = put;
  const double rate_bump = std::fmin(kTinyBump, 1e-4 * Deviation(put) / put.years);
  if (row.on_future() || !row.given().call) dearer.rate += rate_bump;
  if (row.on_future() || row.given().call) dearer.yield += rate_bump;
  const double rho = (team.Value(dearer).value - valuation.value) / rate_bump;
  if (!team.writes) return;
  const Option o = row.option();
  row.SetPrice(PriceOf(o, valuation.value), Method::kBoundary);
  row.SetGreeks(o, WorthOf(o, valuation, vega, rho));
}

template <class Team>
WARPCALC_HD void AnswerByBoundary(const Team& team, const Row& row, Question question) {
  if (question == Question::kPrice) PriceByBoundary(team, row);
  if (question == Question::kGreeks) GreeksByBoundary(team, row);
  if (question == Question::kVolatility) SearchByBoundary(team, row);
}

}  // namespace warpcalc::pricing
