#include "gpu/pricing/formula/rows.h"

namespace warpcalc::pricing {

void BeginRowsOnCpu(const Batch& batch) {
  for (uint64_t unit = 0; unit < batch.units; ++unit) BeginRow(Row(batch, unit));
}

}  // namespace warpcalc::pricing
