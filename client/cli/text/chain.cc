#include "client/cli/text/chain.h"

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "client/cli/text/book_names.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// The fields in which a call and a put at one strike differ.
constexpr std::string_view kOwnFields[] = {"price",      "bid",           "ask", "last",
                                           "volatility", "option_symbol", "type"};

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

// For each column, its counterpart on the other side, or else itself.
std::vector<size_t> PairColumns(const std::vector<Heading>& headings, size_t strike) {
  std::vector<size_t> partners(headings.size());
  std::map<std::tuple<std::string, bool, bool>, std::deque<size_t>> unpaired;
  for (size_t column = 0; column < headings.size(); ++column) {
    partners[column] = column;
    const auto& [name, call] = headings[column];
    if (column == strike || Key(name).empty()) continue;
    const bool side = call.value_or(column < strike);
    std::deque<size_t>& others = unpaired[{Key(name), call.has_value(), !side}];
    if (others.empty()) {
      unpaired[{Key(name), call.has_value(), side}].push_back(column);
    } else {
      std::swap(partners[column], partners[others.front()]);
      others.pop_front();
    }
  }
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

bool Holds(const std::string& name, std::string_view field) {
  return !FindCandidates({name}, BookField(field), {}).columns.empty();
}

}  // namespace

absl::StatusOr<bool> UnfoldChain(Sheet& sheet, std::optional<bool> calls_on_left) {
  const std::vector<size_t> strikes = sheet.CandidatesFor(BookField("strike")).columns;
  const size_t types = sheet.CandidatesFor(BookField("type")).columns.size();
  if (strikes.empty() || types == 1) return false;
  const size_t strike = strikes.back();
  const std::vector<Heading> headings(sheet.header().begin(), sheet.header().end());
  const std::vector<size_t> partners = PairColumns(headings, strike);
  if (!calls_on_left) calls_on_left = CallsComeFirst(sheet.title());
  const bool announced = calls_on_left.has_value();

  bool is_chain = false;
  bool typed = false;  // each side has a column for its type
  for (size_t column = 0; column < headings.size(); ++column) {
    if (partners[column] <= column) continue;
    const auto& [name, call] = headings[column];
    const auto holds = [&name = name](std::string_view field) { return Holds(name, field); };
    is_chain |= announced || std::ranges::any_of(kOwnFields, holds);
    typed |= holds("type");
    if (!calls_on_left && column < strike && strike < partners[column]) calls_on_left = call;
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
