// Small operations on UTF-8 text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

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

// A name's words in lower case: "exDivDate" and "EX_DIV date" both give ex, div and date.
std::vector<std::string> Words(std::string_view name);

// The trimmed items of a list such as "100; 105". There is at least one, and a last semicolon adds
// none.
std::vector<std::string> ListItems(std::string_view text);

// Whether a cell is blank, or says NA, - or the like.
bool IsMissing(std::string_view cell);

// Whether `word` is one of `words`, which have a space between them.
bool IsAmong(std::string_view word, std::string_view words);

// Safe to show on a terminal: with a space for each control character that is not `kept`, for each
// one that changes the direction of writing, and for each byte that is not UTF-8.
std::string Printable(std::string_view text, std::string_view kept = "");

// In quotes for a message: printable, and cut short if it is long.
std::string Quote(std::string_view text);

}  // namespace warpcalc::cli
