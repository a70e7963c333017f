#include "client/cli/text/simulation/contracts.h"

#include <cmath>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kSpot = PlaceOf("spot");
constexpr size_t kStrike = PlaceOf("strike");
constexpr size_t kDividendYield = PlaceOf("dividend_yield");
constexpr size_t kBorrow = PlaceOf("borrow");
constexpr size_t kVolatility = PlaceOf("volatility");
constexpr size_t kPastFixings = PlaceOf("past_fixings");
constexpr size_t kWeights = PlaceOf("weights");
constexpr size_t kCorrelation = PlaceOf("correlation");

// The word that the text spells, as "Down-and-Out" does down_out, or else nothing.
std::string_view Match(std::string_view text, const std::vector<std::string>& words) {
  if (const auto same = std::ranges::find(words, text); same != words.end()) return *same;
  std::string key = Key(text);
  if (const size_t at = key.find("and"); at != std::string::npos) key.erase(at, 3);
  const auto found = std::ranges::find(words, key, Key);
  return found == words.end() ? std::string_view() : *found;
}

bool IsTerm(const BookField& field) {
  return field.holds == Holds::kNumber && !field.products.empty();
}

}  // namespace

absl::Status ContractReader::Start() {
  products_ = {"product", absl::StrSplit(std::string(kProducts), ' ')};
  barrier_kinds_ = {"barrier_kind",
                    absl::StrSplit(std::string(kBookFields[PlaceOf("barrier_kind")].shown), '|')};
  WARPCALC_TRY(book_.Start());
  WARPCALC_TRY(StartChoice(products_));
  return StartChoice(barrier_kinds_);
}

absl::Status ContractReader::StartChoice(Choice& choice) {
  const Field field = settings().FieldOf(choice.name);
  WARPCALC_TRY(sheet_.Find(field, choice.column));
  if (field.flag.empty()) return absl::OkStatus();
  const std::string& text = settings().values.at(choice.name);
  choice.for_all = Match(text, choice.words);
  if (!choice.for_all.empty()) return absl::OkStatus();
  return Invalid("%s: got %s, expected one of %s", field.flag, Quote(text),
                 absl::StrJoin(choice.words, ", "));
}

absl::StatusOr<bool> ContractReader::Next() {
  absl::StatusOr<bool> more = book_.Next();
  if (!more.value_or(false)) return more;
  product_ = ReadChoice(products_);
  barrier_kind_ = ReadChoice(barrier_kinds_);
  if (product_.empty()) {
    CheckIsVanilla();
    product_ = "vanilla";
  }
  ReadAssets();
  ReadTerms();
  return true;
}

std::string_view ContractReader::ReadChoice(const Choice& choice) {
  if (!choice.column) return choice.for_all;
  const std::string& cell = sheet_.row()[*choice.column];
  if (IsMissing(cell)) return "";
  const std::string_view word = Match(cell, choice.words);
  if (word.empty())
    book_.row().Fail(choice.name + " must be one of " + absl::StrJoin(choice.words, " "));
  return word;
}

// A row that names no product, but has another product's terms, must not get a vanilla's price.
void ContractReader::CheckIsVanilla() {
  BookRow& row = book_.row();
  const auto fail = [&](std::string_view term) {
    row.Fail("product is missing, and a vanilla has no " + std::string(term));
  };
  if (!barrier_kind_.empty()) fail("barrier_kind");
  for (size_t place = 0; place < std::size(kBookFields); ++place) {
    if (IsTerm(kBookFields[place]) && std::fabs(row.numbers[place]) > 0)
      fail(kBookFields[place].name);
  }
  if (!row.bermudan && (row.date_count > 0U || !row.date_list.empty()))
    fail("dates unless it is bermudan");
}

void ContractReader::ReadAssets() {
  BookRow& row = book_.row();
  assets_ = {};
  if (!IsAmong(product_, kOnSeveralAssets)) {
    for (const size_t place : {kSpot, kDividendYield, kVolatility}) {
      if (row.lists[place].size() < 2) continue;
      row.Fail(absl::StrFormat("%s has several values, but the product is on one asset",
                               std::string(kBookFields[place].name)));
    }
    return;
  }
  const auto list_at = [&](size_t place) {
    const bool is_lone = row.lists[place].empty() && !std::isnan(row.numbers[place]);
    return is_lone ? std::vector{row.numbers[place]} : row.lists[place];
  };
  assets_ = {list_at(kSpot), {}, list_at(kVolatility), list_at(kWeights), list_at(kCorrelation)};
  // A lone yield has the cost of borrowing in it already.
  for (const double yield : row.lists[kDividendYield])
    assets_.dividend_yield.push_back(yield + row.numbers[kBorrow]);
  if (assets_.dividend_yield.empty()) assets_.dividend_yield = {row.numbers[kDividendYield]};

  if (product_ != "spread") return;
  if (assets_.weights.empty()) assets_.weights = {1, -1};
  if (assets_.weights.size() != 2 || assets_.spot.size() > 2)
    row.Fail("a spread has two assets and two weights");
}

void ContractReader::ReadTerms() {
  BookRow& row = book_.row();
  if (product_ == "lookback_floating") row.numbers[kStrike] = 0;
  if (std::isnan(row.numbers[kStrike])) row.Fail("strike is missing");
  if (product_ == "barrier" && barrier_kind_.empty()) row.Fail("barrier_kind is missing");
  if (!row.date_count && (row.bermudan || IsAmong(product_, kAsians))) row.Fail("dates is missing");

  for (size_t place = 0; place < std::size(kBookFields); ++place) {
    const BookField& field = kBookFields[place];
    if (!IsTerm(field) || field.per_asset) continue;
    double& number = row.numbers[place];
    if (!IsAmong(product_, field.products)) number = 0;
    if (!std::isnan(number)) continue;
    if (!field.default_value) row.Fail(std::string(field.name) + " is missing");
    number = field.default_value.value_or(0);
  }
  double& past = row.numbers[kPastFixings];
  if (past >= 0 && past <= UINT32_MAX && past == std::floor(past)) return;
  row.Fail("past_fixings must be a count");
  past = 0;
}

}  // namespace warpcalc::cli
