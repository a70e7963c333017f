// What the slow grid does with a row of a batch: one solve in each round, and then the answer. It
// is asked for the price alone, or for the Greeks alone.
#pragma once

#include "gpu/pricing/formula/certain.h"
#include "gpu/pricing/row.h"
#include "gpu/pricing/slow_grid/grid.h"

namespace warpcalc::pricing::slow_grid {

// The finer grid's nodes. A price that has not settled on the first stays open for the large one.
inline constexpr int kFirstGrid = 512;
inline constexpr int kLargeGrid = 1024;

enum PriceRound : uint8_t { kAsAmerican, kAsEuropean, kPriceRounds };
enum GreeksRound : uint8_t { kUnbumped, kLivelier, kOtherRate, kHeldThroughEve, kGreeksRounds };

// A smaller bump of the volatility would be lost in the rounding of the steps' weights.
WARPCALC_HD double VolatilityBump(const Option& o) { return 3e-5 * o.volatility; }
// At a rate of zero, rho is for the side on which interest gives no reason to exercise.
WARPCALC_HD double RateBump(const Row& row, const Option& o) {
  return o.call && !row.on_future() ? 1e-6 : -1e-6;
}

struct Solves {
  GridResult of[kGreeksRounds];
};

// The nodes are placed by spot / strike, so a call with no strike gets one too small to matter.
WARPCALC_HD Option WithStrike(Option o) {
  if (o.call) o.strike = std::fmax(o.strike, 1e-10 * o.spot);
  return o;
}

// In sweeps the error that is left stays under a tenth of the correction.
WARPCALC_HD bool IsSettled(const Option& o, int nodes, const GridResult& result) {
  const double scale = std::fmax(o.call ? o.strike / o.spot : 1, result.valuation.value);
  const double correction = std::fabs(result.correction) / scale;
  return correction <= (nodes == kLargeGrid ? 4e-5 : o.dividends.empty() ? 1e-5 : 1.5e-5);
}

// Both styles of an option leave the first grid together, so that the European under an American is
// the very one that the other row would get.
WARPCALC_HD void FinishPrice(const Row& row, const Option& o, int nodes, const Solves& solves) {
  const GridResult& american = solves.of[kAsAmerican];
  const GridResult& european = solves.of[kAsEuropean];
  if (nodes == kFirstGrid && !(IsSettled(o, nodes, american) && IsSettled(o, nodes, european)))
    return row.Clear(RowStatus::kOpen);
  const GridResult& own = o.american ? american : european;
  if (!IsSettled(o, nodes, own)) return row.Clear(RowStatus::kNotConverged);
  row.SetPrice(
      std::fmax(PriceOf(WithStrike(o), std::fmax(own.valuation.value, european.valuation.value)),
                o.american ? o.exercise_value() : 0),
      Method::kGrid);
}

WARPCALC_HD void FinishGreeks(const Row& row, const Option& o, const Solves& solves) {
  const Valuation& valuation = solves.of[kUnbumped].valuation;
  const auto change = [&](GreeksRound round) {
    return solves.of[round].valuation.value - valuation.value;
  };
  if (IsCallOnEve(o) &&
      HeldThroughEve(o).spot * solves.of[kHeldThroughEve].valuation.value <= o.exercise_value())
    row.SetExerciseNow();
  const double vega = o.volatility > 0 ? change(kLivelier) / VolatilityBump(o) : 0;
  row.SetGreeks(o, WorthOf(WithStrike(o), valuation, vega, change(kOtherRate) / RateBump(row, o)));
}

// `solve(plan)` gives a GridResult. It is called by all the lanes that share the row.
template <class Solve>
WARPCALC_HD void RunRounds(const Batch& batch, uint64_t unit, bool writes, Solve solve) {
  const Row row(batch, unit);
  const bool greeks = row.question() == Question::kGreeks;
  Solves& solves = row.Scratch<Solves>();
  for (uint32_t round = batch.first_round; round < batch.end_round; ++round) {
    Option o = row.option();
    Variation variation;
    bool needed = true;
    if (!greeks) {
      o.american = round == kAsAmerican;
      needed = o.american || !o.dividends.empty();
    } else if (round == kHeldThroughEve) {
      needed = IsCallOnEve(o) && HeldThroughEve(o).spot > 0;
      o = HeldThroughEve(o);
    } else {
      variation = {true, round == kLivelier ? VolatilityBump(o) : 0,
                   round == kOtherRate ? RateBump(row, o) : 0};
      if (row.on_future()) variation.yield = variation.rate;
    }
    o = WithStrike(o);
    const GridResult result =
        needed ? solve(GridPlan(o, variation)) : GridResult{European(AsPut(o))};
    if (writes) solves.of[round] = result;
  }
  if (!writes) return;
  if (greeks && batch.end_round == kGreeksRounds) FinishGreeks(row, row.option(), solves);
  if (!greeks && batch.end_round == kPriceRounds)
    FinishPrice(row, row.option(), SizeOf(batch), solves);
}

}  // namespace warpcalc::pricing::slow_grid
