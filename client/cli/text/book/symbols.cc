#include "client/cli/text/book/symbols.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "client/cli/text/numbers.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

std::optional<Contract> ContractOf(std::string_view root, const std::string& day,
                                   std::optional<double> strike, std::string_view type) {
  const bool numeric = std::ranges::all_of(day, IsDigit);
  const std::optional<Date> expiry =
      ParseDate(numeric && day.size() == 6 ? "20" + day : day, DateOrder::kDayFirst);
  const std::string letter = Key(type);
  if (!expiry || !strike || !IsAmong(letter, "c p")) return std::nullopt;
  return Contract{letter == "c", expiry->day, *strike, std::string(Trim(root))};
}

// After the root come YYMMDD, C or P, and the strike in thousandths.
std::optional<Contract> ParseOcc(std::string_view symbol) {
  constexpr size_t kTail = 15;
  if (symbol.size() <= kTail) return std::nullopt;
  constexpr std::string_view kVendorMarks[] = {"O:", ".", "-"};
  std::string_view root = symbol.substr(0, symbol.size() - kTail);
  symbol.remove_prefix(root.size());
  TakePrefix(root, kVendorMarks);
  const std::optional<uint32_t> thousandths = ParseNumber<uint32_t>(symbol.substr(7));
  if (!thousandths) return std::nullopt;
  return ContractOf(root, std::string(symbol.substr(0, 6)), *thousandths / 1000.0,
                    symbol.substr(6, 1));
}

std::optional<Contract> ParseDashed(std::string_view symbol) {
  const std::vector<std::string> words = absl::StrSplit(std::string(symbol), '-');
  // A currency may come before the date, or after the type.
  for (size_t type = 3; type < words.size(); ++type) {
    if (const auto contract = ContractOf(words[0], words[type - 2],
                                         ParseNumber<double>(words[type - 1]), words[type]))
      return contract;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Contract> ParseSymbol(std::string_view symbol) {
  symbol = Trim(symbol);
  const std::optional<Contract> occ = ParseOcc(symbol);
  return occ ? occ : ParseDashed(symbol);
}

}  // namespace warpcalc::cli
