#include "client/cli/text/book/names.h"

#include <algorithm>
#include <string>

#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// Looked for in a name's words, each of which has a space on either side.
constexpr std::string_view kCarryHints[] = {
    "div",       "dvd",       " dps ",  " exdate ",   " ex date ", "distribution", "yield",
    "yld",       "foreign",   "borrow", "loan",       "lending",   " htb",         "carry ",
    "carryrate", "carrycost", " repo ", " reporate ", "feerate",   " fee rate ",   "rebate"};
// A word with one of these has "div" in it by chance, as "bidiv" does.
constexpr std::string_view kFalseHints[] = {"idiv", "indiv", "divis", "diver", "dives"};

bool HasAny(std::string_view text, std::span<const std::string_view> hints) {
  return std::ranges::any_of(hints, [&](auto hint) { return text.find(hint) != text.npos; });
}

std::optional<bool> Choose(std::string_view text, std::string_view yes, std::string_view no) {
  const std::string key = Key(text);
  if (IsAmong(key, yes)) return true;
  return IsAmong(key, no) ? std::optional(false) : std::nullopt;
}

}  // namespace

Field FieldNamed(std::string_view name) {
  const BookField& field = kBookFields[PlaceOf(name)];
  return {.name = std::string(name),
          .aliases = field.aliases,
          .weak_aliases = field.weak_aliases,
          .lenient = field.holds == Holds::kSchedule || name == "underlying" ||
                     field.commands == "simulate",
          .only_if_mapped = field.only_if_mapped};
}

const Field& BareDateField() {
  static const Field field = {
      "bare_date",
      "date day dt time ts datetime timestamp tradedate tradingdate tradingday traddt businessdate "
      "bizdt valuedate valdate pricedate closedate eoddate reportdate obsdate observationdate "
      "quotetime quotereadtime asoftime snapshot snapshottime localtimestamp"};
  return field;
}

bool SuggestsCarry(std::string_view name) {
  std::string words = " ";
  for (const std::string& word : Words(name)) {
    if (!HasAny(word, kFalseHints)) words += word + ' ';
  }
  return HasAny(words, kCarryHints);
}

std::optional<bool> IsAmerican(std::string_view text) {
  return Choose(text, "american a am amer", "european e eu eur euro");
}

bool IsBermudan(std::string_view text) { return IsAmong(Key(text), "bermudan bermuda b"); }

std::optional<bool> IsCall(std::string_view text) {
  return Choose(text, "call c calls ce", "put p puts pe");
}

bool IsHolding(std::string_view text) {
  return IsAmong(Key(text), "stock share shares equity underlying spot");
}

}  // namespace warpcalc::cli
