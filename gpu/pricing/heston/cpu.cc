#include "gpu/pricing/heston/rows.h"

namespace warpcalc::pricing {

void AnswerHestonOnCpu(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) heston::AnswerRow(Row(batch, unit));
}

}  // namespace warpcalc::pricing
