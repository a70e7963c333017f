#include "client/cli/text/risk/names.h"

#include <unicode/normalizer2.h>

namespace warpcalc::cli {

std::optional<std::pair<std::string, std::string>> Names::LookAlikes() const {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* const folder = icu::Normalizer2::getNFKCCasefoldInstance(error);
  if (folder == nullptr) return std::nullopt;
  absl::flat_hash_map<std::string, const std::string*> by_folded;
  for (const std::string& name : names_) {
    std::string folded;
    icu::StringByteSink sink(&folded);
    folder->normalizeUTF8(0, name, sink, nullptr, error);
    if (folded.ends_with('.')) folded.pop_back();
    const auto [earlier, is_new] = by_folded.try_emplace(std::move(folded), &name);
    if (!is_new) return std::pair(*earlier->second, name);
  }
  return std::nullopt;
}

}  // namespace warpcalc::cli
