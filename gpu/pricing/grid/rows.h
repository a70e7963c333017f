// What the grid does with a row of a batch. The `Team` is solve.h's, which also has
//   Solution Solve<Rule>(option, aim)  runs a Solver in the team's workspace
//   bool writes                        true in one lane
#pragma once

#include "gpu/pricing/grid/solve.h"
#include "gpu/pricing/implied/search.h"
#include "gpu/pricing/row.h"

namespace warpcalc::pricing::grid {

// NaN if the option needs the slow grid.
//
// An American is never below the European. Where the two are within the grid's error of each other,
// that is kept true by lowering the European, so that the commoner style takes a single solve.
template <class Team>
WARPCALC_HD double Price(const Team& team, Option o) {
  double price = std::numeric_limits<double>::infinity();
  for (bool last = false; !last; o.american = true) {
    last = o.american;
    const Solution solution = team.template Solve<PriceRule>(o, Aim::kPrice);
    if (solution.verdict != Verdict::kSolved) return kNan;
    price = std::fmin(price, solution.worth.price);
  }
  return o.dividends.empty() ? std::fmax(price, PriceOf(o, European(AsPut(o)).value)) : price;
}

template <class Team>
WARPCALC_HD void FindPrice(const Team& team, const Row& row) {
  const Option o = row.option();
  const double price = Price(team, o);
  if (std::isnan(price)) return;
  const bool on_eve = row.question() == Question::kGreeks && IsCallOnEve(o);
  const double held = on_eve ? Price(team, HeldThroughEve(o)) : 0;
  if (!team.writes) return;
  row.SetPrice(price, Method::kGrid);
  if (row.question() != Question::kGreeks) return;
  row.Reopen();
  if (std::isnan(held)) return;
  if (on_eve && held <= o.exercise_value()) row.SetExerciseNow();
  // The rho here holds the yield still, so a future's Greeks are left to the slow grid.
  if (!row.on_future()) row.Join(Queue::kGridGreeks);
}

template <class Team>
WARPCALC_HD void FindGreeksInFloats(const Team& team, const Row& row) {
  const auto [verdict, worth] = team.template Solve<GreeksRule<float>>(row.option(), Aim::kGreeks);
  if (!team.writes) return;
  if (verdict == Verdict::kSolved) row.SetGreeks(row.option(), worth);
  if (verdict == Verdict::kNeedsDoubles) row.Join(Queue::kDoubleGreeks);
  if (verdict == Verdict::kNeedsFine) row.Join(Queue::kFineGreeks);
  if (verdict == Verdict::kNeedsSharp) row.Join(Queue::kSharpGreeks);
}

// The rows of the three queues for doubles, with those that take longest first.
WARPCALC_HD uint32_t RowsInDoubles(const Batch& batch) {
  return LengthOf(batch, Queue::kSharpGreeks) + LengthOf(batch, Queue::kFineGreeks) +
         LengthOf(batch, Queue::kDoubleGreeks);
}

template <class Team>
WARPCALC_HD void FindGreeksInDoubles(const Team& team, const Batch& batch, uint32_t index) {
  const uint32_t sharp = LengthOf(batch, Queue::kSharpGreeks);
  const uint32_t fine = sharp + LengthOf(batch, Queue::kFineGreeks);
  const Row row = index < sharp  ? Queued(batch, Queue::kSharpGreeks, index)
                  : index < fine ? Queued(batch, Queue::kFineGreeks, index - sharp)
                                 : Queued(batch, Queue::kDoubleGreeks, index - fine);
  const Option o = row.option();
  const auto solve = [&](Aim aim) { return team.template Solve<GreeksRule<double>>(o, aim); };
  Solution solution = solve(index < sharp  ? Aim::kSharpGreeks
                            : index < fine ? Aim::kFineGreeks
                                           : Aim::kGreeks);
  if (solution.verdict == Verdict::kNeedsFine) solution = solve(Aim::kFineGreeks);
  if (solution.verdict == Verdict::kNeedsSharp) solution = solve(Aim::kSharpGreeks);
  if (team.writes && solution.verdict == Verdict::kSolved) row.SetGreeks(o, solution.worth);
}

// A search that leaves the grid's range stays open.
template <class Team>
WARPCALC_HD void FindVolatility(const Team& team, const Row& row) {
  Option o = row.option();
  VolatilitySearch search = row.Scratch<VolatilitySearch>();
  Implied implied;
  while (implied.status == RowStatus::kOpen) {
    o.volatility = search.probe();
    if (ChooseMethod(o) != Method::kGrid) return;
    const double price = Price(team, o);
    if (std::isnan(price)) return;
    implied = search.Tell(price, {ErrorOf(o), kRounding});
  }
  if (team.writes) row.SetImplied(implied);
}

}  // namespace warpcalc::pricing::grid
