#pragma once

#include <span>
#include <string>
#include <string_view>

namespace warpcalc::cli {

// A scan's items of one dtype, as packed bytes and as text.
struct ScanType {
  std::string_view name;
  std::string_view numpy_name;  // without the byte order
  size_t bytes;
  // Appends the item, or returns false if the text is not one.
  bool (*parse)(std::string_view text, std::string& raw);
  void (*print)(const char* raw, std::string& text);
  bool (*is_nan)(const char* raw);
  // As text. They are infinite for floats.
  std::string (*lowest)();
  std::string (*highest)();

  static std::span<const ScanType> All();
  // `name` is one of theirs.
  static const ScanType& Named(std::string_view name);
  bool is_float() const { return name.starts_with('f'); }
  const ScanType& Widened() const { return bytes == 8 ? *this : *(this + 1); }
};

}  // namespace warpcalc::cli
