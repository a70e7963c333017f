#pragma once

#include <cstdint>
#include <span>

namespace warpcalc {

// A borrowed column of a batch. A column of one value applies to every row.
template <class T>
class Column {
 public:
  Column() = default;
  explicit Column(std::span<const T> values) : values_(values) {}

  const T& operator[](uint64_t row) const { return values_[values_.size() == 1 ? 0 : row]; }

 private:
  std::span<const T> values_;
};

}  // namespace warpcalc
