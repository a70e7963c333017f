#include "client/cli/text/words.h"

#include <algorithm>

namespace warpcalc::cli {
namespace {

constexpr std::string_view kSpaces[] = {" ",      "\t",     "\n",     "\r",     "\u00A0", "\u2007",
                                        "\u2009", "\u200B", "\u202F", "\u3000", "\uFEFF"};

bool IsVisibleAscii(char c) { return c > ' ' && IsAscii(c); }

}  // namespace

bool AllAscii(std::string_view text) {
  char all = 0;
  for (const char c : text) all = static_cast<char>(all | c);
  return IsAscii(all);
}

std::string_view TakePrefix(std::string_view& text, std::span<const std::string_view> options) {
  for (const std::string_view option : options) {
    if (!text.starts_with(option)) continue;
    text.remove_prefix(option.size());
    return option;
  }
  return {};
}

std::string_view TakeSuffix(std::string_view& text, std::span<const std::string_view> options) {
  for (const std::string_view option : options) {
    if (!text.ends_with(option)) continue;
    text.remove_suffix(option.size());
    return option;
  }
  return {};
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && !IsVisibleAscii(text.front()) && !TakePrefix(text, kSpaces).empty()) {
  }
  while (!text.empty() && !IsVisibleAscii(text.back()) && !TakeSuffix(text, kSpaces).empty()) {
  }
  return text;
}

std::string Simplified(std::string_view text) {
  if (AllAscii(text)) return std::string(text);
  std::string simple;
  while (!text.empty()) {
    if (text >= "！" && text.substr(0, 3) <= "～" && text.size() >= 3) {
      simple += static_cast<char>(' ' + (text[1] & 1) * 64 + (text[2] & 63));
      text.remove_prefix(3);
    } else if (!IsAscii(text[0]) && !TakePrefix(text, kSpaces).empty()) {
      simple += ' ';
    } else {
      simple += text[0];
      text.remove_prefix(1);
    }
  }
  return simple;
}

std::string Key(std::string_view name) {
  std::string key = Simplified(name);
  std::erase_if(key, [](char c) { return IsAscii(c) && !IsLetter(c) && !IsDigit(c) && c != '%'; });
  for (char& c : key) c = IsLetter(c) ? static_cast<char>(c | ' ') : c;
  return key;
}

bool IsAmong(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const size_t end = std::min(words.find(' '), words.size());
    if (words.substr(0, end) == word) return true;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return false;
}

std::string Printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](size_t at) { return static_cast<unsigned char>(text[at]); };
    const bool two_byte_control = byte(i) == 0xC2 && i + 1 < text.size() && byte(i + 1) < 0xA0;
    shown += byte(i) < ' ' || byte(i) == 0x7F || two_byte_control ? ' ' : text[i];
    if (two_byte_control) ++i;
  }
  return shown;
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 40;
  text = Trim(text);
  size_t end = std::min(text.size(), kLongest);
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) --end;
  return '"' + Printable(text.substr(0, end)) + (end < text.size() ? "...\"" : "\"");
}

}  // namespace warpcalc::cli
