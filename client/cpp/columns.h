// What the functions of warpcalc/arrays.h share.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "warpcalc/client.h"

namespace warpcalc::client {

inline constexpr size_t kBytesPerMessage = size_t{2} << 20;
inline constexpr size_t kRowsPerMessage = 32'768;

struct ColumnSize {
  const char* name = nullptr;
  size_t size = 0;
  bool required = true;
};

// There are no rows only if every required column is empty.
inline absl::StatusOr<size_t> CountRows(std::initializer_list<ColumnSize> columns) {
  const ColumnSize& longest = *std::ranges::max_element(columns, {}, &ColumnSize::size);
  for (const ColumnSize& column : columns) {
    if (column.size == longest.size || column.size == 1 || (column.size == 0 && !column.required))
      continue;
    return absl::InvalidArgumentError(std::string(column.name) + ": got " +
                                      std::to_string(column.size) + " values, expected 1, or " +
                                      std::to_string(longest.size) + " as in " + longest.name);
  }
  return longest.size;
}

// A column's values for some of the rows.
template <class T>
std::span<const T> Cut(std::span<const T> column, size_t first, size_t count) {
  return column.size() <= 1 ? column : column.subspan(first, count);
}

template <class From, class T>
void Append(const From& values, std::vector<T>& to) {
  if constexpr (std::is_enum_v<T>) {
    for (const int value : values) to.push_back(static_cast<T>(value));
  } else {
    to.insert(to.end(), values.begin(), values.end());
  }
}

inline void Append(const v1::Usage& more, v1::Usage& total) {
  total.set_device(more.device());
  total.set_queue_seconds(total.queue_seconds() + more.queue_seconds());
  total.set_kernel_seconds(total.kernel_seconds() + more.kernel_seconds());
  total.set_peak_device_bytes(std::max(total.peak_device_bytes(), more.peak_device_bytes()));
}

}  // namespace warpcalc::client
