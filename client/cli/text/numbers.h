// Numbers to and from text, exactly and whatever the locale.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace warpcalc::cli {

// The whole text must be one number that T can hold.
template <class T>
std::optional<T> ParseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// A whole number, also written as 1e12 or 2.5e9.
std::optional<uint64_t> ParseCount(std::string_view text);

// Appends the shortest digits that read back exactly, with an exponent only at extreme sizes.
template <class T>
void AppendNumber(T value, std::string& text) {
  char digits[64];
  std::to_chars_result end{};
  if constexpr (std::is_floating_point_v<T>) {
    const bool plain = value == 0 || (std::fabs(value) >= 1e-5 && std::fabs(value) < 1e16);
    end = std::to_chars(digits, digits + sizeof digits, value,
                        plain ? std::chars_format::fixed : std::chars_format::scientific);
  } else {
    end = std::to_chars(digits, digits + sizeof digits, value);
  }
  text.append(digits, end.ptr);
}

template <class T>
std::string FormatNumber(T value) {
  std::string text;
  AppendNumber(value, text);
  return text;
}

// Rounded for people, as in "-1,234.50", to as many decimals as suit a number of the size `scale`.
// NaN gives "-".
std::string FormatAmount(double amount, double scale);
inline std::string FormatAmount(double amount) { return FormatAmount(amount, amount); }

// Rounded for people, as in "1.5 MiB".
std::string FormatBytes(uint64_t bytes);

}  // namespace warpcalc::cli
