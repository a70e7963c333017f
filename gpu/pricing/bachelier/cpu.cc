#include "gpu/pricing/bachelier/rows.h"

namespace warpcalc::pricing {

void AnswerBachelierOnCpu(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) bachelier::AnswerRow(Row(batch, unit));
}

}  // namespace warpcalc::pricing
