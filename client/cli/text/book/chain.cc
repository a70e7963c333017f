#include "client/cli/text/book/chain.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "client/cli/text/book/names.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// "Call Bid" and "bid_c" are a call's "bid", and "Calls" alone is the column of its symbols.
struct Heading {
  explicit Heading(std::string_view text) : name(Trim(text)) {
    if (name.ends_with(".1")) name.resize(name.size() - 2);  // as pandas marks a repeated name
    Record words = Words(name);
    if (words.empty()) return;
    const auto label = IsCall(words.front()).has_value() ? words.begin() : words.end() - 1;
    call = IsCall(*label);
    if (!call) return;
    words.erase(label);
    name = words.empty() ? "contract" : absl::StrJoin(words, "_");
  }

  std::string name;
  std::optional<bool> call;
};

// A repeated name as programs make it unique: "Bid.1", "Bid_1", "Bid2" or "Bid_duplicated_0".
std::string KeyWithoutCount(std::string_view name) {
  std::string key = Key(name);
  key.erase(key.find_last_not_of("0123456789") + 1);
  return key.substr(0, key.rfind("duplicated"));
}

// For each column, its counterpart on the other side, or else itself. That is the column with the
// other label, or else a namesake across the strike, or else any namesake.
std::vector<size_t> PairColumns(const std::vector<Heading>& headings, size_t strike) {
  std::vector<size_t> partners(headings.size());
  std::iota(partners.begin(), partners.end(), 0);
  // Pairs the columns that are still alone and have the same key, on opposite sides.
  const auto pair_by = [&](const auto& key_and_side) {
    std::map<std::pair<std::string, bool>, std::deque<size_t>> waiting;
    for (size_t column = 0; column < headings.size(); ++column) {
      const auto [key, side] = key_and_side(column, headings[column]);
      if (partners[column] != column || key.empty()) continue;
      std::deque<size_t>& others = waiting[{key, !side}];
      if (others.empty()) {
        waiting[{key, side}].push_back(column);
      } else {
        std::swap(partners[column], partners[others.front()]);
        others.pop_front();
      }
    }
  };
  pair_by([](size_t /*column*/, const Heading& heading) {
    return std::pair(heading.call ? Key(heading.name) : "", heading.call == true);
  });
  for (const auto key_of : {Key, KeyWithoutCount}) {
    pair_by([&](size_t column, const Heading& heading) {
      return std::pair(heading.call || column == strike ? "" : key_of(heading.name),
                       column < strike);
    });
  }
  std::set<std::string> seen;
  pair_by([&](size_t /*column*/, const Heading& heading) {
    const std::string key = heading.call ? "" : Key(heading.name);
    return std::pair(key, seen.insert(key).second);
  });
  return partners;
}

// Whether the calls come first, if a line of the title is a banner such as "Calls,,Put Options".
std::optional<bool> CallsComeFirst(const std::vector<Record>& title) {
  for (auto line = title.rbegin(); line != title.rend(); ++line) {
    std::vector<bool> sides;
    for (const std::string& cell : *line) {
      const auto [name, call] = Heading(cell);
      if (call && IsAmong(name, "contract option options side")) sides.push_back(*call);
    }
    if (!sides.empty() && sides.front() != sides.back()) return sides.front();
  }
  return std::nullopt;
}

bool Names(const std::string& name, std::string_view field) {
  return !FindCandidates({name}, FieldNamed(field), {}).columns.empty();
}

bool NamesFieldPerSide(const std::string& name) {
  return std::ranges::any_of(kBookFields, [&](const BookField& field) {
    return field.per_side && Names(name, field.name);
  });
}

}  // namespace

absl::StatusOr<bool> UnfoldChain(Sheet& sheet, std::optional<bool> calls_on_left) {
  const std::vector<size_t> strikes = sheet.CandidatesFor(FieldNamed("strike")).columns;
  const size_t types = sheet.CandidatesFor(FieldNamed("type")).columns.size();
  if (strikes.empty() || types == 1) return false;
  const size_t strike = strikes.back();
  const std::vector<Heading> headings(sheet.header().begin(), sheet.header().end());
  const std::vector<size_t> partners = PairColumns(headings, strike);
  if (!calls_on_left) calls_on_left = CallsComeFirst(sheet.title());
  const bool announced = calls_on_left.has_value();

  bool is_chain = false;
  bool typed = false;  // each side has a column for its type
  int own_fields = 0;
  for (size_t column = 0; column < headings.size(); ++column) {
    if (partners[column] <= column) continue;
    const auto& [name, call] = headings[column];
    const bool across = column < strike && strike < partners[column];
    // One name that is repeated on one side of the strike may be an accident.
    if (NamesFieldPerSide(name)) is_chain |= call || across || ++own_fields > 1;
    is_chain |= announced;
    typed |= Names(name, "type");
    if (!calls_on_left && (across || name == "contract")) calls_on_left = call;
  }
  if (!is_chain) return false;

  Sides sides;
  for (size_t column = 0; column < headings.size(); ++column) {
    const size_t partner = partners[column];
    if (partner < column) continue;
    const auto& [name, call] = headings[column];
    if (partner != column && !call && !calls_on_left && !typed) {
      return sheet.Error(
          column,
          "calls and puts seem to be side by side, and nothing says which are which; "
          "give --calls left or --calls right");
    }
    sides.header.push_back(partner == column ? sheet.header()[column] : name);
    const bool call_first = call.value_or(calls_on_left.value_or(true));
    sides.columns.push_back({call_first ? column : partner, call_first ? partner : column});
  }
  if (!typed) {
    sides.header.emplace_back("type");
    sides.labels = {"call", "put"};
  }
  sheet.Note("sides", {}, "calls and puts are side by side; each gets a row of its own");
  sheet.Unfold(std::move(sides));
  return true;
}

}  // namespace warpcalc::cli
