// One row of the two engines that are quick enough to answer a whole question in one launch.
#pragma once

#include "gpu/pricing/boundary/boundary.h"
#include "gpu/pricing/kernels.h"

namespace warpcalc::pricing {

// Both engines are smooth to rounding, so a tiny one-sided bump gives a derivative to six digits.
inline constexpr double kTinyBump = 1e-7;

WARPCALC_HD Put WithRateBumped(const Contract& contract, double bump) {
  Put put = contract.put;
  (contract.call ? put.yield : put.rate) += bump;
  return put;
}

WARPCALC_HD Valuation ByFormula(const Put& put, bool american) {
  return american && IsCertain(put) ? CertainAmerican(put) : European(put);
}

WARPCALC_HD Implied ImpliedByFormula(const Quoted& quoted) {
  const Put& put = quoted.contract.put;
  const Finding finding =
      JudgeBounds(quoted.contract, quoted.value, CertainAt(put, put.years).value, 0);
  if (finding != Finding::kOpen) return {finding};
  const double volatility = EuropeanVolatility(put, quoted.value);
  if (volatility > kMaxVolatility * (1 + 1e-9)) return {Finding::kAboveUpperBound};
  return {std::isfinite(volatility) ? Finding::kFound : Finding::kNotConverged,
          std::fmin(volatility, kMaxVolatility)};
}

WARPCALC_HD void ComputeByFormula(const Batch& batch, uint64_t unit) {
  const auto question = static_cast<Question>(batch.variant);
  if (question == Question::kVolatility) {
    const RowAt<Quoted, Implied> row(batch, unit);
    *row.output = ImpliedByFormula(*row.input);
    return;
  }
  const RowAt<Contract, double> row(batch, unit);
  const Contract contract = *row.input;
  const Put& put = contract.put;
  const Valuation valuation = ByFormula(put, contract.american);
  if (question == Question::kValue) {
    *row.output = valuation.value;
    return;
  }
  const double spot_leg = valuation.delta == 0 ? 0 : Moneyness(put) * valuation.delta;
  Sensitivities result{valuation, 0,
                       -put.years * (contract.call ? spot_leg : valuation.value - spot_leg)};
  if (!IsCertain(put)) {
    result.vega = EuropeanVega(put, valuation);
  } else if (contract.american) {
    result.rho =
        (CertainAmerican(WithRateBumped(contract, kTinyBump)).value - valuation.value) / kTinyBump;
  }
  *RowAt<Contract, Sensitivities>(batch, unit).output = result;
}

// A row's scratch, when the boundary method is asked for its volatility.
struct BegunSearch {
  VolatilitySearch search;
  Implied implied;
};

WARPCALC_HD BegunSearch& SearchOf(const Batch& batch, uint64_t unit) {
  const Piece& piece = batch.PieceOf(unit);
  return batch.At<BegunSearch>(piece.scratch)[unit - piece.first_unit];
}

// Comes before ComputeByBoundary for that question.
WARPCALC_HD void BeginSearch(const Batch& batch, uint64_t unit) {
  const auto& [contract, value] = *RowAt<Quoted, Implied>(batch, unit).input;
  const double lowest = CertainAmerican(contract.put).value;
  VolatilitySearch search(contract.put, value, value, lowest);
  search.AvoidBelow(LeastBoundaryVolatility(contract.put) * (1 + 1e-12));
  SearchOf(batch, unit) = {search, {JudgeBounds(contract, value, lowest, 0)}};
}

// All the lanes that share a row come here. A `Team` has
//   Valuation Value(put)  the put's, by its boundary
//   bool Any(bool)        whether it is true for any row that must keep in step with this one
//   bool writes           true in one lane of a row
// Rows in step make the same calls, so one that has its answer values its put again meanwhile.
template <class Team>
WARPCALC_HD void ComputeByBoundary(const Batch& batch, uint64_t unit, const Team& team) {
  const auto question = static_cast<Question>(batch.variant);
  const Contract& contract = *RowAt<Contract, double>(batch, unit).input;
  if (question == Question::kVolatility) {
    const RowAt<Quoted, Implied> row(batch, unit);
    Put put = contract.put;
    auto [search, implied] = SearchOf(batch, unit);
    while (true) {
      put.volatility = search.probe();
      const bool searching = implied.finding == Finding::kOpen && SuitsBoundary(put);
      if (!team.Any(searching)) break;
      const double value = team.Value(put).value;
      if (searching) implied = search.Tell(value);
    }
    if (team.writes) *row.output = implied;
    return;
  }

  Sensitivities result{team.Value(contract.put)};
  if (question == Question::kValue) {
    if (team.writes) *RowAt<Contract, double>(batch, unit).output = result.valuation.value;
    return;
  }
  Put livelier = contract.put;
  const double bump = livelier.volatility * 4 * kTinyBump;
  livelier.volatility += bump;
  result.vega = (team.Value(livelier).value - result.valuation.value) / bump;
  const double rate_bump =
      std::fmin(kTinyBump, 1e-4 * Deviation(contract.put) / contract.put.years);
  result.rho =
      (team.Value(WithRateBumped(contract, rate_bump)).value - result.valuation.value) / rate_bump;
  if (team.writes) *RowAt<Contract, Sensitivities>(batch, unit).output = result;
}

}  // namespace warpcalc::pricing
