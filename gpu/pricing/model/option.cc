#include "gpu/pricing/model/option.h"

#include <algorithm>

namespace warpcalc::pricing {

size_t Tidy(std::span<Dividend> schedule) {
  if (const auto bad = std::ranges::find_if_not(schedule, IsSound); bad != schedule.end()) {
    schedule[0] = *bad;
    return 1;
  }
  std::ranges::stable_sort(schedule, {}, &Dividend::years);
  size_t kept = 0;
  for (const Dividend& dividend : schedule) {
    if (dividend.years <= 0 || dividend.amount == 0) continue;
    if (kept > 0 && schedule[kept - 1].years == dividend.years) {
      schedule[kept - 1].amount += dividend.amount;
    } else {
      schedule[kept++] = dividend;
    }
  }
  return kept;
}

}  // namespace warpcalc::pricing
