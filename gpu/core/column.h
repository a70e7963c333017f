#pragma once

#include <cstdint>
#include <span>

#include "gpu/core/portable.h"

namespace warpcalc {

// A borrowed column of a batch. A column of one value applies to every row, and an empty one is
// zero in every row.
template <class T>
struct Column {
  std::span<const T> values;

  WARPCALC_HD bool varies() const { return values.size() > 1; }
  WARPCALC_HD T operator[](uint64_t row) const {
    return values.empty() ? T{} : values[varies() ? row : 0];
  }
  Column Rows(uint64_t first, uint64_t count) const {
    return {varies() ? values.subspan(first, count) : values};
  }
};

}  // namespace warpcalc
