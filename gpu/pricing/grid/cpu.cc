#include "gpu/pricing/grid/one_core.h"
#include "gpu/pricing/grid/rows.h"

namespace warpcalc::pricing {

using namespace grid;

void SolveGridsOnCpu(const Batch& batch) {
  const OneCore team;
  const bool implied = QuestionOf(batch) == Question::kVolatility;
  ForEachQueued(batch, Queue::kGrid, [&](const Row& row) {
    implied ? FindVolatility(team, row) : FindPrice(team, row);
  });
  ForEachQueued(batch, Queue::kGridGreeks, [&](const Row& row) { FindGreeksInFloats(team, row); });
  ForEachQueued(batch, Queue::kDoubleGreeks,
                [&](const Row& row) { FindGreeksInDoubles(team, row, Aim::kGreeks); });
  ForEachQueued(batch, Queue::kSharpGreeks,
                [&](const Row& row) { FindGreeksInDoubles(team, row, Aim::kSharpGreeks); });
}

}  // namespace warpcalc::pricing
