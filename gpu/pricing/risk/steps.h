// The four steps of a launch: begin each cell, solve the ladders by the boundary method and on the
// grid, and add up. A cell that none of them prices is left open, for the host to price as a row.
#pragma once

#include "gpu/core/atomic.h"
#include "gpu/pricing/formula/certain.h"
#include "gpu/pricing/grid/solve.h"
#include "gpu/pricing/method.h"
#include "gpu/pricing/risk/tile.h"

namespace warpcalc::pricing::risk {

// NaN if the option is not valid or has no formula.
WARPCALC_HD double ByFormula(const Option& given) {
  if (Check(given) != RowStatus::kOk) return NAN;
  const Option o = Trimmed(given);
  if (IsAsEuropean(o)) return PriceOf(o, European(AsPut(o)).value);
  return FollowsForward(o, ChooseMethod(o)) ? OnCertainPath(o).price : NAN;
}

WARPCALC_HD void BeginCell(const Batch& batch, const Tile& tile, uint32_t unit, uint32_t index) {
  const Cell cell(tile, index);
  Option o = cell.shifted();
  // The method depends on the spot only where that leaves a formula.
  if (cell.rungs() > 0 && Check(o) == RowStatus::kOk) {
    if (const Method method = ChooseMethod(Trimmed(o)); method != Method::kFormula) {
      const Queue queue = method == Method::kBoundary ? Queue::kBoundary : Queue::kGrid;
      EntryOf(batch, queue, TakePlace(LengthOf(batch, queue))) = unit << batch.variant | index;
    }
  }
  o.spot = cell.spot();
  cell.price() = cell.shock().is_none() ? cell.position().today : ByFormula(o);
}

// The lanes of a `Premium` share a ladder, and have found its boundary. It has
//   int kLanes, rank()
//   int Most(count)                 the largest count of any ladder that keeps in step with this
//   double edge()                   BoundaryPut::Edge
//   double At(moneyness, log, n)    each lane's premium, where only the first n lanes want one
template <class Premium>
WARPCALC_HD void ClimbBoundary(const Premium& premium, const Cell& ladder, int rungs) {
  Put put = AsPut(Trimmed(ladder.shifted()));
  const int most = premium.Most(rungs);
  for (int first = 0; first < most; first += Premium::kLanes) {
    const int rung = first + premium.rank();
    const bool waits = rung < rungs && ladder.Waits(rung);
    const Option o{true, ladder.position().call, waits ? ladder.spot(rung) : ladder.position().spot,
                   ladder.position().strike};
    (o.call ? put.strike : put.spot) = o.spot;
    const double moneyness = Moneyness(put);
    const double log_moneyness = std::log(moneyness);
    const double extra = premium.At(moneyness, log_moneyness, most - first);
    if (!waits || moneyness > PremiumPoint::kMostMoneyness) continue;
    const bool exercised = log_moneyness <= premium.edge();
    ladder.price(rung) =
        PriceOf(o, (exercised ? ExerciseNow(put) : WithPremium(put, {extra})).value);
  }
}

// One grid serves the spots within this logarithm of each other. More would overflow its nodes.
WARPCALC_HD double GridWidth(const Option& o) {
  return std::fmin(16 * o.volatility * std::sqrt(o.expiry_years), 0.7);
}

// Works outwards from the rung that is deepest in the money, a grid's width at a time. If the grid
// cannot take some rungs together, it tries each alone. The `Team` is the grid's.
template <class Team>
WARPCALC_HD void ClimbGrid(const Team& team, grid::Workspace<grid::PriceRule>& memory,
                           const Cell& ladder) {
  Option o = Trimmed(ladder.shifted());
  const double sign = o.call ? -1 : 1;
  const double reach = std::exp(sign * GridWidth(o));
  // A rung's height is its spot times the sign.
  double done = -HUGE_VAL;
  double alone_until = -HUGE_VAL;
  while (true) {
    double low = HUGE_VAL;
    for (int rung = 0; rung < ladder.rungs(); ++rung) {
      const double height = sign * ladder.spot(rung);
      if (height > done && height < low && ladder.Waits(rung)) low = height;
    }
    if (std::isinf(low)) return;
    double high = low;
    for (int rung = 0; low > alone_until && rung < ladder.rungs(); ++rung) {
      const double height = sign * ladder.spot(rung);
      if (height > high && height <= low * reach && ladder.Waits(rung)) high = height;
    }

    o.spot = sign * high;
    bool solved = high == low || grid::Suits(o, grid::Outlook(o));
    o.spot = sign * low;
    grid::Solver<grid::PriceRule, Team> solver(team, memory);
    const auto width = static_cast<float>(sign * std::log(high / low));
    solved = solved && solver.Solve(o, grid::Aim::kPrice, width).verdict == grid::Verdict::kSolved;
    if (solved) {
      team.ForEach(ladder.rungs(), [&](int rung) {
        const double height = sign * ladder.spot(rung);
        if (height >= low && height <= high && ladder.Waits(rung))
          ladder.price(rung) = solver.PriceAt(ladder.spot(rung));
      });
    }
    (solved || high == low ? done : alone_until) = high;
  }
}

// The order of the terms is fixed, so the sum's bits are too.
WARPCALC_HD void AddUp(const Tile& tile, uint32_t scenario) {
  double sum = 0;
  uint32_t open = 0;
  for (uint32_t i = 0; i < tile.positions(); ++i) {
    const double price = tile.cells()[i * tile.scenarios() + scenario];
    if (std::isfinite(price)) {
      sum += tile.position(i).size * (price - tile.position(i).today);
    } else {
      open |= 1U << i;
    }
  }
  tile.sums()[scenario] = sum;
  tile.open()[scenario] = open;
}

}  // namespace warpcalc::pricing::risk
