// Small operations on UTF-8 text.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace warpcalc::cli {

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsLetter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
inline bool IsAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }

bool AllAscii(std::string_view text);

// Each removes the first of `options` that the text starts or ends with, and returns it, or else
// nothing.
std::string_view TakePrefix(std::string_view& text, std::span<const std::string_view> options);
std::string_view TakeSuffix(std::string_view& text, std::span<const std::string_view> options);

// Without the spaces around it, no-break and invisible ones included.
std::string_view Trim(std::string_view text);
inline bool IsBlank(std::string_view text) { return Trim(text).empty(); }

// With a plain space for each of those, and ASCII for the full-width forms of East Asian keyboards.
std::string Simplified(std::string_view text);

// What is left of a name without its letter case, spacing and punctuation: "Div. Yield (%)" gives
// "divyield%".
std::string Key(std::string_view name);

// Whether `word` is one of `words`, which have a space between them.
bool IsAmong(std::string_view word, std::string_view words);

// With a space for each control character, so that it is safe to show on a terminal.
std::string Printable(std::string_view text);

// In quotes for a message: printable, and cut short if it is long.
std::string Quote(std::string_view text);

}  // namespace warpcalc::cli
