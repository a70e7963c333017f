#include "client/cli/text/numbers.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"

namespace warpcalc::cli {

std::optional<uint64_t> ParseCount(std::string_view text) {
  const size_t e = text.find_first_of("eE");
  if (e == std::string_view::npos) return ParseNumber<uint64_t>(text);

  // Moving the point in the text keeps the value exact beyond 2^53.
  const std::optional<uint8_t> exponent = ParseNumber<uint8_t>(text.substr(e + 1));
  std::string digits(text.substr(0, e));
  size_t decimals = 0;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    decimals = digits.erase(point, 1).size() - point;
  }
  if (digits.empty() || !exponent || *exponent < decimals) return std::nullopt;
  return ParseNumber<uint64_t>(digits.append(*exponent - decimals, '0'));
}

std::string FormatAmount(double amount, double scale) {
  if (std::isnan(amount)) return "-";
  scale = std::fabs(scale);
  if (std::fabs(amount) >= 1e15 || (scale > 0 && scale < 1e-4))
    return absl::StrFormat("%.3g", amount);
  const int decimals = scale >= 1e4 ? 0 : scale >= 1 || scale == 0 ? 2 : scale >= 0.01 ? 4 : 6;
  std::string text = absl::StrFormat("%.*f", decimals, std::fabs(amount));
  for (size_t end = std::min(text.find('.'), text.size()); end > 3;) text.insert(end -= 3, ",");
  return amount < 0 && text.find_first_not_of("0.") != std::string::npos ? '-' + text : text;
}

std::string FormatBytes(uint64_t bytes) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return absl::StrFormat("%.4g %s", size, kUnits[unit]);
}

}  // namespace warpcalc::cli
