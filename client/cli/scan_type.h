#pragma once

#include <span>
#include <string>
#include <string_view>

#include "warpcalc/v1/scan.pb.h"

namespace warpcalc::cli {

// A scan's items of one dtype, as packed bytes and as text.
struct ScanType {
  v1::DataType dtype;
  std::string_view name;
  std::string_view numpy_name;  // without the byte order
  size_t bytes;
  // Appends the item, or returns false if the text is not one.
  bool (*parse)(std::string_view text, std::string& raw);
  void (*print)(const char* raw, std::string& text);

  static std::span<const ScanType> All();
  static const ScanType& Of(v1::DataType dtype) { return All()[dtype - 1]; }
  const ScanType& Widened() const { return bytes == 8 ? *this : *(this + 1); }
};

}  // namespace warpcalc::cli
