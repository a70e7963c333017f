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
  for (uint32_t index = 0; index < RowsInDoubles(batch); ++index)
    FindGreeksInDoubles(team, batch, index);
}

}  // namespace warpcalc::pricing
