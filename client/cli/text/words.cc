#include "client/cli/text/words.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "absl/strings/ascii.h"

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
  if (std::ranges::all_of(name, [](char c) { return c >= 'a' && c <= 'z'; }))
    return std::string(name);
  std::string key = Simplified(name);
  std::erase_if(key, [](char c) { return IsAscii(c) && !IsLetter(c) && !IsDigit(c) && c != '%'; });
  for (char& c : key) c = IsLetter(c) ? static_cast<char>(c | ' ') : c;
  return key;
}

std::vector<std::string> Words(std::string_view name) {
  std::vector<std::string> words;
  char last = ' ';
  const auto in_word = [](char c) { return !IsAscii(c) || IsLetter(c) || IsDigit(c) || c == '%'; };
  for (const char c : Simplified(name)) {
    if (in_word(c)) {
      if (!in_word(last) || (absl::ascii_islower(last) && absl::ascii_isupper(c)))
        words.emplace_back();
      words.back() += absl::ascii_tolower(c);
    }
    last = c;
  }
  return words;
}

std::vector<std::string> ListItems(std::string_view text) {
  std::vector<std::string> items;
  text = Trim(text);
  do {
    const size_t end = std::min(text.find(';'), text.size());
    items.emplace_back(Trim(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  } while (!text.empty());
  return items;
}

bool IsMissing(std::string_view cell) {
  cell = Trim(cell);
  if (!cell.empty() && IsDigit(cell.back())) return false;
  return cell.empty() || IsAmong(absl::AsciiStrToLower(std::string(cell)),
                                 "- -- \u2013 \u2014 na n/a #n/a <na> null none");
}

bool IsAmong(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const size_t end = std::min(words.find(' '), words.size());
    if (words.substr(0, end) == word) return true;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return false;
}

std::string Printable(std::string_view text, std::string_view kept) {
  std::string shown;
  for (size_t end = 0; end < text.size();) {
    const size_t start = end;
    UChar32 character = 0;
    U8_NEXT(text, end, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
    const bool unsafe = character < 0 || u_charType(character) == U_CONTROL_CHAR ||
                        u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL) != 0;
    const bool hidden = unsafe && kept.find(text[start]) == std::string_view::npos;
    shown += hidden ? " " : text.substr(start, end - start);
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
