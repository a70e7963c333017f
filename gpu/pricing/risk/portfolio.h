// Positions and the scenarios to revalue them under, as borrowed columns.
#pragma once

#include <algorithm>

#include "gpu/pricing/model/book_view.h"

namespace warpcalc::pricing::risk {

inline constexpr uint32_t kMaxScenarios = 100'000;

// Each list is empty, which means zeros, or has `count` finite shocks for all underlyings, or that
// many for each underlying. Days are not negative.
struct Scenarios {
  uint32_t count = 0;
  std::span<const double> spot_return;
  std::span<const double> vol_shift;
  std::span<const double> rate_shift;
  std::span<const double> days;

  // 1 if all underlyings have the same shocks.
  uint64_t underlyings() const {
    const size_t longest = std::max(
        {spot_return.size(), vol_shift.size(), rate_shift.size(), days.size(), size_t{count}});
    return count == 0 ? 1 : longest / count;
  }

  double At(std::span<const double> list, uint32_t underlying, uint32_t scenario) const {
    if (list.empty()) return 0;
    return list[list.size() == count ? scenario : uint64_t{underlying} * count + scenario];
  }
};

struct Portfolio {
  BookView book;  // under Black-Scholes
  Column<double> quantity;
  Column<double> multiplier;  // 1 if it is empty
  Column<uint32_t> group;
  Column<uint32_t> underlying;
  Scenarios scenarios;

  // The units of the underlying that a row is on, or NaN if either factor is out of range.
  double Size(uint64_t row) const {
    const double each = multiplier.values.empty() ? 1 : multiplier[row];
    return std::fabs(quantity[row]) <= 1e30 && std::fabs(each) <= 1e30 ? quantity[row] * each : NAN;
  }

  Portfolio Rows(uint64_t first, uint64_t count) const {
    return {book.Rows(first, count),  quantity.Rows(first, count),   multiplier.Rows(first, count),
            group.Rows(first, count), underlying.Rows(first, count), scenarios};
  }
};

}  // namespace warpcalc::pricing::risk
