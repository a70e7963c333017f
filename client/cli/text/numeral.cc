#include "client/cli/text/numeral.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr std::string_view kSigns[] = {"+", "-", "\u2212", "\u2013"};
constexpr std::string_view kPercent[] = {"%"};
// As each is written, and its code.
constexpr std::pair<std::string_view, std::string_view> kCurrencies[] = {
    {"US$", "USD"}, {"$", "USD"},   {"€", "EUR"},   {"£", "GBP"},   {"¥", "JPY"},
    {"₹", "INR"},   {"USD", "USD"}, {"EUR", "EUR"}, {"GBP", "GBP"}, {"CHF", "CHF"},
    {"JPY", "JPY"}, {"CAD", "CAD"}, {"AUD", "AUD"}};
constexpr std::string_view kSeparators[] = {",", ".", " ", "'", "_", "’"};

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits =
      text.substr(0, std::ranges::find_if_not(text, IsDigit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// Returns its code, or nothing.
std::string_view TakeCurrency(std::string_view& text) {
  for (const auto& [written, code] : kCurrencies) {
    if (!TakePrefix(text, {&written, 1}).empty() || !TakeSuffix(text, {&written, 1}).empty())
      return code;
  }
  return {};
}

// Removes the sign, the currency and the percent sign. Returns false if one comes twice.
bool TakeAffixes(std::string_view& text, Numeral& numeral) {
  int signs = 0;
  int units = 0;
  const auto sign = [&](std::string_view taken) {
    if (!taken.empty() && taken != "+") numeral.digits = "-";
    signs += taken.empty() ? 0 : 1;
    return !taken.empty();
  };
  if (text.starts_with('\'')) text.remove_prefix(1);  // a spreadsheet's mark for text
  for (; !text.empty() && !(IsDigit(text.front()) && IsDigit(text.back())); text = Trim(text)) {
    if (text.starts_with('(') && text.ends_with(')')) {
      text = text.substr(1, text.size() - 2);
      sign("-");
    } else if (!TakeSuffix(text, kPercent).empty()) {
      numeral.percent = true;
      ++units;
    } else if (!sign(TakePrefix(text, kSigns)) &&
               !sign(TakeSuffix(text, std::span(kSigns).subspan(1)))) {
      const std::string_view currency = TakeCurrency(text);
      if (currency.empty()) break;
      numeral.currency = currency;
      ++units;
    }
  }
  return signs <= 1 && units <= 1;
}

// Groups have three digits, or with commas two before the last, as in India.
bool TakeWholeDigits(std::string_view& text, char mark, Numeral& numeral) {
  const std::string_view first = TakeDigits(text);
  numeral.digits += first;
  std::string_view separator;
  size_t inner = 0;  // the size of the groups between the first and the last
  size_t size = 0;
  while (!text.empty() && text.front() != mark) {
    const std::string_view next = TakePrefix(text, kSeparators);
    if (next.empty()) break;
    if (numeral.grouped && (next != separator || (inner != 0 && size != inner))) return false;
    inner = size;
    separator = next;
    numeral.grouped = true;
    const std::string_view group = TakeDigits(text);
    numeral.digits += group;
    size = group.size();
    if (size != 3 && (size != 2 || separator != ",")) return false;
  }
  return !numeral.grouped ||
         (size == 3 && !first.empty() && first.size() <= (inner == 2 ? 2U : 3U) && first[0] != '0');
}

int64_t Decimals(const std::string& digits) {
  const size_t point = digits.find('.');
  return point == std::string::npos ? 0 : static_cast<int64_t>(digits.size() - point - 1);
}

}  // namespace

std::string Numeral::Plain() const {
  const int shift = exponent.value_or(0) - (percent ? 2 : 0);
  return exponent || percent ? digits + 'e' + std::to_string(shift) : digits;
}

std::optional<double> Numeral::Value() const { return ParseNumber<double>(Plain()); }

std::optional<std::string> Numeral::Whole() const {
  if (percent) return std::nullopt;
  std::string whole = digits;
  std::erase(whole, '.');
  int64_t shift = exponent.value_or(0) - Decimals(digits);
  for (; shift < 0 && whole.ends_with('0'); ++shift) whole.pop_back();
  if (whole.empty() || whole == "-") return "0";
  if (shift < 0) return std::nullopt;
  return whole.append(shift, '0');
}

bool Numeral::HidesDigits() const { return exponent.value_or(0) > Decimals(digits); }

std::optional<Numeral> ParseNumeral(std::string_view text, char mark) {
  Numeral numeral;
  std::string simple;
  if (!AllAscii(text)) text = simple = Simplified(text);
  text = Trim(text);
  if (!TakeAffixes(text, numeral) || !TakeWholeDigits(text, mark, numeral)) return std::nullopt;
  if (text.starts_with(mark)) {
    text.remove_prefix(1);
    (numeral.digits += '.') += TakeDigits(text);
  }
  if (std::ranges::none_of(numeral.digits, IsDigit)) return std::nullopt;
  if (text.empty()) return numeral;
  if (numeral.grouped || (text[0] != 'e' && text[0] != 'E')) return std::nullopt;
  numeral.exponent = ParseNumber<int16_t>(text.substr(1));
  if (!numeral.exponent) return std::nullopt;
  return numeral;
}

std::optional<Numeral> ParseLoneNumeral(std::string_view text, char usual) {
  const char unusual = usual == '.' ? ',' : '.';
  std::optional<Numeral> numeral = ParseNumeral(text, usual);
  if (numeral && !numeral->grouped) return numeral;
  std::optional<Numeral> other = ParseNumeral(text, unusual);
  if (numeral && other && numeral->digits != other->digits) return std::nullopt;
  return numeral ? numeral : other;
}

bool IsPlainInteger(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (!text.starts_with("0x") && !text.starts_with("0X"))
    return !text.empty() && std::ranges::all_of(text, IsDigit);
  return text.size() > 2 && std::ranges::all_of(text.substr(2), absl::ascii_isxdigit);
}

bool IsNumber(std::string_view text) {
  text = Trim(text);
  return IsPlainInteger(text) || (ParseNumber<double>(text) && !text.ends_with(')')) ||
         ParseNumeral(text, '.') || ParseNumeral(text, ',');
}

}  // namespace warpcalc::cli
