#include "client/cli/text/risk/names.h"

#include <unicode/normalizer2.h>

#include <algorithm>

namespace warpcalc::cli {

std::string_view UnderlyingIn(std::string_view cell) {
  cell = Trim(cell);
  return IsMissing(cell) && cell != "NA" ? "" : cell;
}

std::string Folded(std::string_view name) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* const folder = icu::Normalizer2::getNFKCCasefoldInstance(error);
  if (folder == nullptr) return std::string(name);
  std::string folded;
  icu::StringByteSink sink(&folded);
  folder->normalizeUTF8(0, name, sink, nullptr, error);
  if (folded.ends_with('.')) folded.pop_back();
  std::string_view number = folded;
  if (number.ends_with(".0")) number.remove_suffix(2);
  if (number.empty() || !std::ranges::all_of(number, IsDigit)) return folded;
  return std::string(number.substr(std::min(number.find_first_not_of('0'), number.size() - 1)));
}

std::string_view LikelyRoot(std::string_view folded) {
  constexpr size_t kShortestDate = 6;
  if (folded.starts_with('.') || folded.starts_with('-')) folded.remove_prefix(1);
  const size_t letters = std::ranges::find_if_not(folded, IsLetter) - folded.begin();
  std::string_view rest = folded.substr(letters);
  if (rest.starts_with(' ')) rest.remove_prefix(1);
  const bool is_option = rest.find_first_of("cp") != rest.npos &&
                         rest.find_first_not_of("0123456789/-") >= kShortestDate &&
                         IsDigit(rest[0]) && IsDigit(rest[1]);
  return is_option ? folded.substr(0, letters) : "";
}

std::optional<std::pair<std::string, std::string>> Names::LookAlikes() const {
  absl::flat_hash_map<std::string, const std::string*> by_folded;
  for (const std::string& name : names_) {
    const auto [earlier, is_new] = by_folded.try_emplace(Folded(name), &name);
    if (!is_new) return std::pair(*earlier->second, name);
  }
  return std::nullopt;
}

}  // namespace warpcalc::cli
