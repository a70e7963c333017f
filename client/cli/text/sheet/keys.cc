#include "client/cli/text/sheet/keys.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

// Accents stored apart from their letters begin with this byte.
bool HasLooseAccent(const std::string& key) { return key.find('\xCC') != std::string::npos; }

}  // namespace

bool Keys::StartsRun() {
  std::string key = Simplified(Trim(sheet_.row()[column_]));
  const bool is_first = !std::exchange(has_rows_, true);
  if (key_ == key) return false;
  if (!is_first &&
      (absl::EqualsIgnoreCase(key_, key) || HasLooseAccent(key_) || HasLooseAccent(key)))
    NoteLookAlike();
  key_ = std::move(key);
  return true;
}

uint64_t Keys::Group() {
  StartsRun();
  const auto [group, is_new] = groups_.try_emplace(key_, groups_.size());
  if (is_new && !lower_case_.insert(absl::AsciiStrToLower(group->first)).second) NoteLookAlike();
  return group->second;
}

void Keys::NoteLookAlike() {
  sheet_.Note("alike", column_,
              "this is another group, though its text may only be spelt another way");
}

}  // namespace warpcalc::cli
