// What the trees do with a row of a batch.
#pragma once

#include "gpu/pricing/row.h"

namespace warpcalc::pricing {

WARPCALC_HD void SetTreePrice(const Row& row, const Option& option, double value) {
  static_assert(static_cast<int>(Method::kSmooth) == static_cast<int>(TreeKind::kSmooth) + 1);
  row.SetPrice(PriceOf(option, value), static_cast<Method>(static_cast<int>(row.tree().kind) + 1));
}

// Checks the row and values it as a European. One that may be exercised early stays open, holding
// that value per unit of the put's strike.
WARPCALC_HD void BeginTree(const Row& row) {
  const Option given = row.given();
  if (row.FailsOn(Check(given)) || row.FailsOn(row.CheckAgainstModel())) return;
  const Option option = Trimmed(given);
  if (!option.dividends.empty()) return row.Clear(RowStatus::kDividendsNeedAuto);
  const Put put = AsPut(option);
  if (!IsSound(put, row.tree())) return row.Clear(RowStatus::kTooFewSteps);
  const double value =
      OnTree(put, row.tree(), [&](const Tree& tree) { return EuropeanOnTree(put, tree); });
  if (IsAsEuropean(option)) return SetTreePrice(row, option, value);
  row.value() = value;
  row.Reopen();
}

// The European is a floor under the American's value.
WARPCALC_HD void FinishTree(const Row& row, double value) {
  SetTreePrice(row, row.given(), value < row.value() ? row.value() : value);
}

}  // namespace warpcalc::pricing
